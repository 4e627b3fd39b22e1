"""The supervisor's patterns, and the labels that the rules' types get."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.annotation.raw_text import raw_sample
from annotator.common.bulk import chunks
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.tagging.models import NamePattern
from annotator.tagging.rule_settings import label_titles, rule_mapping, settings_of
from annotator.training.services import follow_rules
from models_engine.lexicon.patterns import Pattern, check_pattern, match, useful_patterns
from models_engine.lexicon.rules_types import TYPES
from models_engine.messages import Message, Refusal
from models_engine.text.spans import unknown_label

MAX_PATTERNS = 50
_PREVIEWED_CHARACTERS, _PREVIEW_SECONDS = 500_000, 3.0
_NAMES_SHOWN, _CONTEXT = 30, 12


@transaction.atomic
def choose_labels(*, project: Project, user: User, labels: Mapping[str, str | None]) -> None:
    """By type. An empty label means none."""
    project.lock()
    for name, label in labels.items():
        if name not in TYPES:
            raise Refusal(
                "The rules have no type “%(type)s”, only %(types)s.",
                type=name,
                types=", ".join(TYPES),
            )
        if label:
            _check_label(project, label)
    chosen = settings_of(project).chosen | {name: label or None for name, label in labels.items()}
    _store_choices(project, user, chosen)


@transaction.atomic
def forget_choices(*, project: Project, user: User) -> None:
    project.lock()
    _store_choices(project, user, {})


def _store_choices(project: Project, user: User, chosen: dict[str, str | None]) -> None:
    before, settings = rule_mapping(project), settings_of(project)
    settings.chosen = chosen
    settings.save()
    after = rule_mapping(project)
    if changes := [
        f"{name}: {after[name] or '–'}" for name in TYPES if after[name] != before[name]
    ]:
        what = Message("Changed the rules' labels (%(changes)s).", changes=", ".join(changes))
        audit.record(project, user, what)
        follow_rules(project=project)


def add_pattern(*, project: Project, user: User, pattern: Pattern) -> NamePattern:
    """Refuses one that is too slow on the project's text."""
    _check_label(project, pattern.label)
    preview_pattern(project, pattern)
    with transaction.atomic():
        project.lock()
        if project.patterns.count() >= MAX_PATTERNS:
            raise Refusal("A project can have at most %(limit)s patterns.", limit=MAX_PATTERNS)
        if project.patterns.filter(text=pattern.text, is_regex=pattern.is_regex).exists():
            raise Refusal(
                "The project already has the pattern %(pattern)s. Remove that one first.",
                pattern=pattern.text,
            )
        row = project.patterns.create(**asdict(pattern))
        audit.record(project, user, Message("Added the pattern %(pattern)s.", pattern=row.text))
        follow_rules(project=project)
    return row


@transaction.atomic
def remove_pattern(*, pattern: NamePattern, user: User) -> None:
    project = pattern.project
    project.lock()
    pattern.delete()
    audit.record(project, user, Message("Removed the pattern %(pattern)s.", pattern=pattern.text))
    follow_rules(project=project)


def offered_patterns(project: Project) -> list[Pattern]:
    """Those that suit the project's labels, and that it does not have."""
    titles, taken = label_titles(project), set(project.patterns.values_list("text", flat=True))
    return [each for each in useful_patterns(list(titles), titles) if each.text not in taken]


def preview_pattern(project: Project, pattern: Pattern) -> dict[str, Any]:
    """What it finds in a sample of the corpus, or in as much of that as there was time for."""
    check_pattern(pattern)
    places: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    searched, sample = 0, raw_sample(project, _PREVIEWED_CHARACTERS)
    deadline = None
    for texts in chunks(sample, 500):
        found = match(pattern, texts)
        if not found.is_whole:
            raise Refusal("The pattern takes too long on this project's text. Make it simpler.")
        for text, spans in zip(texts, found.spans, strict=True):
            for start, end, *_ in spans:
                places[text[start:end]].append((text, start, end))
        searched += sum(map(len, texts))
        # Counted from here, since the first texts may have had to load the dictionary.
        deadline = deadline or time.monotonic() + _PREVIEW_SECONDS
        if time.monotonic() > deadline:
            break
    commonest = sorted(places.values(), key=len, reverse=True)[:_NAMES_SHOWN]
    return {
        "characters": searched,
        "matches": sum(map(len, places.values())),
        "distinct": len(places),
        "names": list(map(_example, commonest)),
    }


def _example(places: Sequence[tuple[str, int, int]]) -> dict[str, Any]:
    text, start, end = places[0]
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    return {"text": text[start:end], "count": len(places), "before": before, "after": after}


def _check_label(project: Project, label: str) -> None:
    if label not in (labels := project.label_names()):
        raise Refusal(unknown_label(label, labels))
