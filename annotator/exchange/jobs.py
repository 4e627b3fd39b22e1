"""Registers this app's kinds of job."""

from annotator.exchange import exporting, importing

__all__ = ["exporting", "importing"]
