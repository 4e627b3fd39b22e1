"""A corpus of 80M characters, and the searches and fixes that are timed on it."""
