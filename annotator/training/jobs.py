"""Registers this app's kinds of job."""

from annotator.training import desk_training, publishing, run, surveying

__all__ = ["desk_training", "publishing", "run", "surveying"]
