"""Registers this app's kinds of job."""

from annotator.training import adopting, desk_training, publishing, run, surveying

__all__ = ["adopting", "desk_training", "publishing", "run", "surveying"]
