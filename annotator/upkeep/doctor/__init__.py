"""Looks for what stops an installation from working, or soon will."""
