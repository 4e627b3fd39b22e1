"""Registers this app's kinds of job."""

from annotator.quality import consistency, sending_back

__all__ = ["consistency", "sending_back"]
