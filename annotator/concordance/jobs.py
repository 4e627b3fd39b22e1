"""Registers this app's kind of job."""

from annotator.concordance import queuing

__all__ = ["queuing"]
