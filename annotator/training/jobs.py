"""Registers this app's kinds of job."""

from annotator.training import publishing, run

__all__ = ["publishing", "run"]
