"""Registers this app's kinds of job."""

from annotator.relabelling import merging, splitting

__all__ = ["merging", "splitting"]
