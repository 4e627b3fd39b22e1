"""What every app needs and none owns: messages, the API's conventions, bulk writing."""
