"""Registers this app's kind of job."""

from annotator.entities import importing

__all__ = ["importing"]
