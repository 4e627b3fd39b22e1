"""A stretch of a document with its tags, as a reviewer reads it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.utils import timezone

from annotator.annotation.models import Assignment, Item, Revision, SpanFix, Vacancy
from annotator.annotation.splits import EVALUATION
from annotator.annotation.tags import Place, Reading, TagReader, Tags
from annotator.corpus.models import Sentence
from annotator.entities.linking import Linker
from annotator.entities.selectors import has_entities
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.projects.shown_names import shown_name
from annotator.quality.cases import base_revision
from annotator.reading.stretches import RunningText, Stretch, begins_paragraph
from models_engine.text.spans import spans_from_json, spans_to_json


def present(project: Project, text: RunningText, stretch: Stretch) -> dict[str, Any]:
    sentences = stretch.sentences
    ids = [sentence.pk for sentence in sentences]
    # Read before the tags, so that whatever happens in between makes the base stale.
    bases, last_fixes = _base_revisions(ids), _last_fixes(ids)
    drawn = Item.objects.filter(sentence__in=ids).select_related("batch", "current")
    items = {item.sentence_id: item for item in drawn if item.batch.number is not None}
    holders = _holders(items.values())
    readings = {pk: Reading.of(item.current, item) for pk, item in items.items() if item.current}
    tagged = TagReader(project).read([(Place.of(s), readings.get(s.pk)) for s in sentences])
    rows: list[dict[str, Any]] = [
        {
            "id": sentence.pk,
            "text": sentence.text,
            "begins_paragraph": begins_paragraph(sentence, previous),
            **_standing(items.get(sentence.pk), tags),
            "held_by": holders[sentence.pk],
            "base_revision": bases.get(sentence.pk),
            "last_fix": last_fixes.get(sentence.pk, 0),
        }
        for sentence, previous, tags in zip(
            sentences, [stretch.previous, *sentences], tagged, strict=False
        )
    ]
    if has_entities(project):
        _add_links(project, sentences, [row["spans"] for row in rows])
    start = text.share_before(sentences[0]) if sentences else 1
    return {
        "sentences": rows,
        "is_first": stretch.previous is None,
        "is_last": stretch.is_last,
        "from_share": start,
        "to_share": text.share_before(sentences[-1]) if sentences else 1,
        "labels": project.label_names(),
        "naming": naming.active().version,
        "in_force": sorted(project.in_force()),
        "nested": project.nested,
    }


def _standing(item: Item | None, tags: Tags) -> dict[str, Any]:
    """A model's opinion must not sway the answers by which models are judged."""
    is_blind = item is not None and (item.blind or item.batch.purpose in EVALUATION)
    is_read = item is not None and item.current_id is not None
    by_people = {span.key for span in tags.by_people}
    spans = tags.spans if not is_blind else tags.by_people if is_read else []
    return {
        "spans": [
            shown | {"by_people": span.key in by_people}
            for span, shown in zip(spans, spans_to_json(spans), strict=True)
        ],
        "is_read": is_read,
        "is_complete": is_read and not tags.unchecked,
        "blind": is_blind,
        "set": item and item.batch.purpose,
        "status": item and item.status,
    }


def _add_links(
    project: Project, sentences: Sequence[Sentence], shown: Sequence[list[dict[str, Any]]]
) -> None:
    """Each span gets the name of its `entity`, and whether it is `ambiguous`."""
    mentions = [(s, span) for s, spans in zip(sentences, shown, strict=True) for span in spans]
    linker = Linker(
        project,
        texts={sentence.text[span["start"] : span["end"]] for sentence, span in mentions},
        documents={sentence.document_id for sentence in sentences},
    )
    for sentence, span in mentions:
        [tag] = spans_from_json([span])
        linked = linker.link(sentence.document_id, sentence.start, sentence.text, tag)
        span |= {"entity": linked.entity and linked.entity.name, "ambiguous": linked.is_ambiguous}


def _base_revisions(sentence_ids: Collection[int]) -> dict[int, int | None]:
    revisions = defaultdict(list)
    stored = Revision.objects.filter(item__sentence__in=sentence_ids).select_related("item")
    for revision in stored.only("kind", "conflict", "withdrawn", "item__sentence"):
        revisions[revision.item.sentence_id].append(revision)
    return {pk: base_revision(own) for pk, own in revisions.items()}


def _last_fixes(sentence_ids: Collection[int]) -> dict[int, int]:
    fixes = SpanFix.objects.filter(sentence__in=sentence_ids).order_by("pk")
    return dict(fixes.values_list("sentence", "pk"))


def _holders(items: Collection[Item]) -> dict[int, list[str]]:
    """By sentence id, who has it on their desk now."""
    sentence_of = {item.pk: item.sentence_id for item in items}
    leased = Vacancy.objects.filter(
        item__in=sentence_of,
        free_at__gt=timezone.now(),
        assignment__state=Assignment.State.OPEN,
        assignment__is_check=False,
    )
    found = defaultdict(list)
    for vacancy in leased.select_related("assignment__user").order_by("pk"):
        if vacancy.assignment:
            found[sentence_of[vacancy.item_id]].append(shown_name(vacancy.assignment.user))
    return found
