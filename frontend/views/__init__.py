"""Page views. They only read: whatever a page changes, it changes through the REST API."""
