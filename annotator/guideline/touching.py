"""Finds the earlier work that a ruling touches."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.annotation.models import Purpose, Revision
from annotator.concordance.query import Hit, Query, Source
from annotator.concordance.queuing import MOST_QUEUED
from annotator.concordance.searching import all_hits
from annotator.guideline.examples import read_example
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.text.spans import Span, span_problem

Tags = set[tuple[int, int, str]]


class Touched(NamedTuple):
    """One hit for each sentence. Each list ends one past the number that can be queued."""

    text: str
    seed: list[Hit]
    evaluation: list[Hit]


def touched_by(project: Project, *, text: str, example: str, version: int | None = None) -> Touched:
    """Sentences with human tags that hold the string, unless they tag it as the example does.

    Where the example does not show the string, work made under `version` or later is left out.
    """
    shown = read_example(example, project.label_names(with_archived=True))
    if problem := span_problem(shown.text, shown.spans, nested=project.nested):
        raise Refusal(problem)
    text = text or shown.text
    if not text:
        return Touched("", [], [])
    at = shown.text.find(text)
    wanted = _around(shown.spans, at, at + len(text)) if at >= 0 else None

    def differs(spans: list[Span], hit: Hit) -> bool:
        if project.nested and wanted:
            # The example says nothing of a name around it, and a model's guess settles nothing.
            whole = Span(0, len(shown.text), "").shifted(hit.start - at)
            checked = (span for span in spans if span in hit.line.by_people)
            spans = [span for span in checked if whole.covers(span) or not span.covers(whole)]
        return _around(spans, hit.start, hit.end) != wanted

    def is_touched(hit: Hit) -> bool:
        if wanted is not None:
            return any(differs(o.spans, hit) for o in hit.line.opinions)
        current = hit.line.item and hit.line.item.current
        was_read = current and current.kind != Revision.Kind.EDIT
        return not (version and current and was_read and current.guideline_version >= version)

    def in_set(purpose: str) -> list[Hit]:
        hits = all_hits(project, Query(text=text, source=Source.PERSON, set=purpose))
        return _one_a_sentence(filter(is_touched, hits))

    return Touched(text, in_set(Purpose.SEED), in_set(Purpose.DEV) + in_set(Purpose.TEST))


def _around(spans: list[Span], start: int, end: int) -> Tags:
    """The tags on a range, counted from its start."""
    return {span.shifted(-start).key for span in spans if span.start < end and start < span.end}


def _one_a_sentence(hits: Iterator[Hit]) -> list[Hit]:
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit.line.sentence_id, hit)
        if len(first) > MOST_QUEUED:
            break
    return list(first.values())
