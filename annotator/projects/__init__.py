"""Projects, their labels, and the people who work in them."""
