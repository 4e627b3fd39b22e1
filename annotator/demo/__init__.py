"""A small ready project on which to try the whole loop."""
