"""Sentences, the opinions on them and their flags, as the API and the pages show them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.annotation import hints
from annotator.annotation.models import Flag, Item, Revision
from annotator.annotation.neighbours import neighbours
from annotator.annotation.opinions import is_valid, lineage
from annotator.annotation.settling import History, history_of
from annotator.annotation.splits import EVALUATION
from annotator.annotation.tags import PERSON, Place, Reading, TagReader, Tags
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.projects.shown_names import shown_name
from annotator.quality.feedback import reasons
from annotator.quality.models import Feedback
from annotator.quality.selectors import open_flags
from models_engine.scoring.differences import differences
from models_engine.text.spans import INNER, Span, spans_to_json

_CONTEXT = 12


def find_sentence(project: Project, sentence_id: int) -> Sentence:
    """Also one that a mend has replaced, so that old links lead somewhere."""
    stored = Sentence.objects.filter(block__upload__project=project, block__upload__published=True)
    return stored.get(pk=sentence_id)


def successors(sentence: Sentence) -> QuerySet[Sentence]:
    """The sentences that hold its text today."""
    live = Sentence.objects.filter(document=sentence.document_id, retired=False)
    first = live.filter(start__lte=sentence.start).order_by("start").last() or sentence
    return live.filter(start__gte=first.start, start__lt=sentence.end).order_by("start")


def base_revision(revisions: Iterable[Revision]) -> int | None:
    """The newest revision that could change a reviewer's mind."""
    return max((revision.pk for revision in revisions if is_valid(revision)), default=None)


def tags_of(project: Project, sentence: Sentence, item: Item | None) -> Tags:
    reading = Reading.of(item.current, item) if item and item.current else None
    return TagReader(project).read([(Place.of(sentence), reading)])[0]


def _to_compare(history: History) -> list[Revision]:
    """Under an adjudication that nobody contests, the answers on which it was made."""
    decision, others = history.opinions
    if decision and not others:
        made = lineage(decision, history.revisions)[0]
        earlier = [r for r in history.revisions if r.pk < made.pk and r.kind != made.kind]
        others = history._replace(revisions=earlier).opinions.others
    return [*others, decision] if decision else others


def case(project: Project, sentence: Sentence) -> dict[str, Any]:
    item = Item.objects.select_related("batch", "current").filter(sentence=sentence).first()
    history = history_of(project, item) if item else History([], [], ())
    revisions, standing = history.revisions, _to_compare(history)
    # A model's opinion must not sway the answers by which models are judged.
    unaided = item is not None and item.batch.purpose in EVALUATION
    tags = tags_of(project, sentence, item)
    spans = [] if unaided and tags.source != PERSON else tags.spans
    [(before, after)] = neighbours([sentence])
    flags = open_flags(project).filter(assignment__item__sentence=sentence)
    return {
        "sentence": sentence.pk,
        "item": item and item.pk,
        "text": sentence.text,
        "spans": spans_to_json(spans),
        **(hints.blind_hints() if unaided else _hints(project, sentence, spans)),
        "before": before,
        "after": after,
        "set": item and item.batch.purpose,
        "status": item and item.status,
        "unchecked_labels": sorted(tags.unchecked_labels),
        "nested": project.nested,
        "unchecked_inner": INNER in tags.unchecked,
        "base_revision": base_revision(revisions),
        "versions": [_described(lineage(r, revisions)) for r in standing],
        "differences": compared(sentence.text, [revision.tags for revision in standing]),
        "history": [_described([r]) for r in revisions if r.kind != Revision.Kind.CHECK],
        "flags": list(map(flag, with_flag_details(flags))),
        "replaced_by": [new.pk for new in successors(sentence)] if sentence.retired else [],
    }


def _hints(project: Project, sentence: Sentence, spans: Sequence[Span]) -> dict[str, Any]:
    [analysis] = hints.analyses(project, [sentence])
    return hints.hints_from(analysis, spans, project.label_names())


def _described(line: list[Revision]) -> dict[str, Any]:
    """An opinion under its holder's name, as bulk fixes have left it."""
    origin, revision = line[0], line[-1]
    return {
        "revision": revision.pk,
        "author": shown_name(origin.author),
        "kind": origin.kind if origin.kind == Revision.Kind.ADJUDICATION else revision.kind,
        "spans": revision.spans,
        "labels": sorted(revision.labels - {INNER}),
        "nested": INNER in revision.labels,
        "note": reasons(line),
        "conflict": revision.conflict,
        "withdrawn": revision.withdrawn,
        "created_at": revision.created_at,
    }


def compared(text: str, taggings: Sequence[Sequence[Span]]) -> list[dict[str, Any]]:
    return [
        {
            "start": start,
            "end": end,
            "versions": [excerpt(text, spans, start, end, context=4) for spans in versions],
        }
        for start, end, versions in differences(taggings)
    ]


def excerpt(
    text: str, spans: Sequence[Span], start: int, end: int, context: int = _CONTEXT
) -> dict[str, Any]:
    """A stretch with a little text around it. Its spans count from `offset`."""
    touched = [span for span in spans if span.start < end and start < span.end]
    first = max(min([start, *(span.start for span in touched)]) - context, 0)
    last = max([end, *(span.end for span in touched)]) + context
    shifted = spans_to_json(span.shifted(-first) for span in touched)
    return {"offset": first, "text": text[first:last], "spans": shifted}


def summary(item: Item) -> dict[str, Any]:
    return {
        "sentence": item.sentence_id,
        "text": item.sentence.text,
        "set": item.batch.purpose,
        "status": item.status,
    }


def with_flag_details(flags: QuerySet[Flag]) -> QuerySet[Flag]:
    return flags.select_related("assignment__user", "assignment__item__sentence")


def flag(raised: Flag) -> dict[str, Any]:
    item = raised.assignment.item
    return {
        "id": raised.pk,
        "sentence": item.sentence_id,
        "text": item.sentence.text,
        "status": item.status,
        "student": shown_name(raised.assignment.user),
        "reason": raised.reason,
        "note": raised.note,
        "answer": raised.answer,
        "holds_answer": raised.holds_answer_back and raised.assignment.latest_id is not None,
        "created_at": raised.created_at,
    }


def own_flag(raised: Any) -> dict[str, Any]:
    """One of `selectors.own_flags`, as its student sees it."""
    sentence = raised.assignment.item.sentence
    return {
        "id": raised.pk,
        "assignment": raised.assignment_id,
        "text": sentence.text,
        "reason": raised.reason,
        "note": raised.note,
        "waiting": raised.is_waiting,
        "closed": raised.closed,
        "mended": sentence.retired,
        "answer": raised.answer,
        "answered_by": raised.answered_by and shown_name(raised.answered_by),
        "created_at": raised.created_at,
    }


def feedback(change: Feedback) -> dict[str, Any]:
    text, answer, final = change.item.sentence.text, change.answer, change.final
    shared = [answer.tagging.beside(final.tagging), final.tagging.beside(answer.tagging)]
    return {
        "text": text,
        "own_spans": answer.spans,
        "spans": final.spans,
        "differences": compared(text, shared),
        "reviewer": shown_name(change.reviewer),
        "reason": change.reason,
        "created_at": final.created_at,
    }
