"""Registers this app's kinds of job."""

from annotator.names import following, proposing

__all__ = ["following", "proposing"]
