"""Sentences, their versions and their flags, as the API and the pages show them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.annotation import highlights
from annotator.annotation.models import Assignment, Item, Purpose, Revision
from annotator.annotation.neighbours import neighbours
from annotator.annotation.settling import counting_revisions, latest_answers, left_out_users
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.quality.selectors import open_flags
from models_engine.scoring.differences import differences
from models_engine.text.spans import Span, spans_to_json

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
    """The newest version that could change a reviewer's mind."""
    relevant = (
        r.pk for r in revisions if not (r.conflict or r.withdrawn or r.kind == Revision.Kind.CHECK)
    )
    return max(relevant, default=None)


def case(project: Project, sentence: Sentence) -> dict[str, Any]:
    item = Item.objects.select_related("batch", "current").filter(sentence=sentence).first()
    revisions = list(item.revisions.select_related("author")) if item else []
    counting = counting_revisions(revisions, left_out_users(project))
    versions = latest_answers(counting)
    if item and item.current and item.current.kind != Revision.Kind.ANSWER:
        versions += [revision for revision in counting if revision == item.current]
    # A model's opinion must not sway the answers by which models are judged.
    unaided = item is not None and item.batch.purpose != Purpose.SEED
    if item and item.current:
        spans = item.current.tags
    else:
        spans = [] if unaided else highlights.machine_tags(project, [sentence])[0].spans
    [(before, after)] = neighbours([sentence])
    flags = open_flags(project).filter(item__sentence=sentence)
    return {
        "sentence": sentence.pk,
        "item": item and item.pk,
        "text": sentence.text,
        "spans": spans_to_json(spans),
        **(highlights.blind_hints() if unaided else _hints(project, sentence, spans)),
        "before": before,
        "after": after,
        "set": item and item.batch.purpose,
        "status": item and item.status,
        "base_revision": base_revision(revisions),
        "versions": [_version(revision) for revision in versions],
        "differences": compared(sentence.text, [revision.tags for revision in versions]),
        "history": [_version(r) for r in revisions if r.kind != Revision.Kind.CHECK],
        "flags": [flag(assignment) for assignment in with_flag_details(flags)],
        "replaced_by": [new.pk for new in successors(sentence)] if sentence.retired else [],
    }


def _hints(project: Project, sentence: Sentence, spans: Sequence[Span]) -> dict[str, Any]:
    [analysis] = highlights.analyses(project, [sentence])
    return highlights.hints_from(analysis, spans, project.label_names())


def name_of(user: User | None) -> str:
    return user.first_name or user.username if user else ""


def _version(revision: Revision) -> dict[str, Any]:
    return {
        "revision": revision.pk,
        "author": name_of(revision.author),
        "kind": revision.kind,
        "spans": revision.spans,
        "note": revision.note,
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


def dispute(item: Item) -> dict[str, Any]:
    return {"sentence": item.sentence_id, "text": item.sentence.text, "set": item.batch.purpose}


def with_flag_details(skips: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return skips.select_related("user", "item__sentence")


def flag(assignment: Assignment) -> dict[str, Any]:
    return {
        "id": assignment.pk,
        "sentence": assignment.item.sentence_id,
        "text": assignment.item.sentence.text,
        "status": assignment.item.status,
        "student": name_of(assignment.user),
        "reason": assignment.skip_reason,
        "note": assignment.skip_note,
        "created_at": assignment.finished_at,
    }


def feedback(answer: Revision) -> dict[str, Any]:
    text, final = answer.item.sentence.text, answer.item.current
    assert final
    return {
        "text": text,
        "own_spans": answer.spans,
        "spans": final.spans,
        "differences": compared(text, [answer.tags, final.tags]),
        "reviewer": name_of(final.author),
        "reason": final.note,
        "created_at": final.created_at,
    }
