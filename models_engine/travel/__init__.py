"""A model as one zip file, which may come from anywhere."""
