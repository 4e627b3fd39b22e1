"""Searching the whole corpus, and acting on many occurrences at once."""
