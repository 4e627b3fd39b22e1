"""The audit log stores a change as ``field: old → new``. This gives it in the pages' own words."""

import re

from django import template
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.common.messages import localised
from annotator.projects.models import Project, Role
from frontend.templatetags.rules import RULE_TYPES
from models_engine.messages import Message

register = template.Library()

FIELD_TITLES: dict[str, Promise | str] = {
    "name": _("Name"),
    "auto_train_characters": _("Train by itself after this many corrected characters"),
    "live_policy": _("The live model is"),
    "lease_minutes": _("Minutes until abandoned sentences go to someone else"),
    "overlap_share": _("Share that goes to two students"),
    "check_share": _("Share of check items"),
    "target_f": _("Target F"),
    "nested": _("Nested names"),
    "archived": _("Archived"),
    "title": _("Shown as"),
    "description": _("Description"),
    "colour": _("Colour"),
    "key": _("Key"),
    "role": _("Role"),
    "active": _("In the project"),
    "left_out": _("Left out"),
    "quota": _("Quota (characters)"),
    "deadline": _("Deadline"),
    "kept": _("Kept"),
    "encoder": _("Encoder"),
    "minutes": _("Minutes for each round"),
} | {name: title for name, (title, _example) in RULE_TYPES.items()}

_SHARES = ("overlap_share", "check_share", "target_f")
_SWITCHES = ("nested", "archived", "active", "left_out", "kept")
_FIELD = re.compile(rf"(?:^|, )({'|'.join(FIELD_TITLES)}): ")
_OF_METADATA = "Changed the metadata"


@register.filter
def worded(event: Message) -> str:
    changes, role = event.values.get("changes"), event.values.get("role")
    if isinstance(role, str):  # As release 0.1.0 stored it.
        return localised(Message(event.template, **event.values | {"role": _value("role", role)}))
    # A document's metadata has its owner's keys, which may be spelled like our fields.
    if not isinstance(changes, str) or event.template.startswith(_OF_METADATA):
        return localised(event)
    unknown, *parts = _FIELD.split(changes)
    told = [_change(field, values) for field, values in zip(parts[::2], parts[1::2], strict=True)]
    changes = gettext("; ").join(filter(None, [unknown, *told]))
    return localised(Message(event.template, **event.values | {"changes": changes}))


def _change(field: str, values: str) -> str:
    change = " → ".join(_value(field, value) for value in values.split(" → "))
    return gettext("%(field)s: %(change)s") % {"field": FIELD_TITLES[field], "change": change}


def _value(field: str, stored: str) -> str:
    if stored in ("", "None"):
        return "–"
    if field in _SHARES and re.fullmatch(r"[\d.]+", stored):
        return f"{100 * float(stored):g}%"
    if field in _SWITCHES:
        return gettext("yes") if stored == "True" else gettext("no")
    choices = {"role": dict(Role.choices), "live_policy": dict(Project.LivePolicy.choices)}
    return str(choices.get(field, {}).get(stored, stored))
