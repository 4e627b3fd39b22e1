"""Registers the brought models with the platform."""

from annotator.brought.bringing import Bring
from annotator.brought.drivers import CLASSIFIER, LANGUAGE_MODEL
from annotator.slow.services import register

register(CLASSIFIER, Bring)
register(LANGUAGE_MODEL, Bring)
