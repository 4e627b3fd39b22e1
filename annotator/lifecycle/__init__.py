"""A project as a whole: archiving, copying, moving and deleting it."""
