"""Starts Django in a command that needs it."""

import os

import django


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
