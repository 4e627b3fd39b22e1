"""Registers this app's kinds of job."""

from annotator.neural import reading_ahead, scoring, tagging, training

__all__ = ["reading_ahead", "scoring", "tagging", "training"]
