"""The kinds of job, for workers to find."""

from annotator.lifecycle import deleting, exporting, importing

__all__ = ["deleting", "exporting", "importing"]
