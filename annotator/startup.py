"""Starts Django in a command that needs it."""

import gc
import os

import django


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    # Bulk work makes millions of small objects. By default the collector takes a fifth of its time.
    gc.freeze()
    gc.set_threshold(20_000)
