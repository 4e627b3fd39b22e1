"""Registers this app's kinds of job."""

from annotator.exchange import exporting, importing, missing_rows, recovering

__all__ = ["exporting", "importing", "missing_rows", "recovering"]
