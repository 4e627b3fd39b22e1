"""The seeds that people read last, with what the highlighters had made of them."""

from functools import lru_cache
from typing import Any, NamedTuple

from annotator.annotation.models import Assignment, Item
from annotator.annotation.splits import teaching_items
from annotator.annotation.tags import as_record
from annotator.corpus.selectors import whole_id
from annotator.projects import naming
from annotator.projects.models import Project
from models_engine.lexicon.name_memory import Lesson, NameMemory
from models_engine.method.track_record import TrackRecord, Trial
from models_engine.scoring.checked import checked_spans
from models_engine.text.spans import Span, spans_from_json

LESSONS = 2_000
"""The newest seeds. The model has learnt the older ones."""


class Experience(NamedTuple):
    memory: NameMemory
    record: TrackRecord


class _Read(NamedTuple):
    lesson: Lesson
    trials: dict[str, Trial]


def experience_of(project: Project, in_force: frozenset[str]) -> Experience:
    newest = teaching_items(project).order_by("-current_id").values_list("current", flat=True)
    wanted, shelf = (
        list(newest[:LESSONS]),
        _shelf(project.pk, project.created_at, in_force, naming.active().version),
    )
    [known] = shelf
    known = known | _read([pk for pk in wanted if pk not in known], in_force)
    shelf[0] = read = {pk: known[pk] for pk in reversed(wanted) if pk in known}
    return Experience(
        NameMemory([each.lesson for each in read.values()], nested=project.nested),
        TrackRecord(each.trials for each in read.values()),
    )


@lru_cache(maxsize=16)
def _shelf(*project_and_labels: Any) -> list[dict[int, _Read]]:
    """Holds this process's last lessons, by revision. A revision never changes."""
    return [{}]


def _read(revision_ids: list[int], in_force: frozenset[str]) -> dict[int, _Read]:
    items = Item.objects.filter(current__in=revision_ids)
    answered = Assignment.objects.filter(
        item__in=items, guessed__isnull=False, latest__isnull=False, is_check=False
    )
    # The first reader's: later highlighters may have learnt the sentence.
    rows = answered.order_by("-id").values_list("item", "guessed", "guesses")
    guesses = {item_id: (guessed, by_name) for item_id, guessed, by_name in rows}

    def known(stored: list[dict[str, Any]]) -> list[Span]:
        return [span for span in spans_from_json(stored) if span.label in in_force]

    found = {}
    for item_id, pk, text, document, spans, read in items.values_list(
        "pk", "current", "sentence__text", whole_id("sentence__document"),
        "current__spans", "current__labels",
    ):  # fmt: skip
        record = as_record(text, spans_from_json(spans), read, in_force)
        guessed, by_name = guesses.get(item_id, (None, {}))
        if guessed is not None:
            guessed = checked_spans(known(guessed), record.unchecked)
        found[pk] = _Read(
            Lesson(text, record.spans, guessed, document, record.unchecked),
            {name: Trial.of(known(stored), record) for name, stored in by_name.items()},
        )
    return found
