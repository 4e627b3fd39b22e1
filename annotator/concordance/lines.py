"""Loads sentences with the tags that they have now."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from annotator.annotation.highlights import fixes_by_sentence, with_fixes
from annotator.annotation.models import Item, Revision, SpanFix
from annotator.annotation.settling import counting_revisions, left_out_users, versions
from annotator.concordance.query import Line, Source, Version
from annotator.projects.models import Project
from annotator.tagging.selectors import SUGGESTION, LayerReader

Row = tuple[int, int, int, str]
ROW = ("pk", "block_id", "slot", "text")
"""The columns of a sentence that `unread_lines` needs."""


def with_tags(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.select_related("sentence", "batch", "current__author")


def read_lines(project: Project, items: Collection[Item]) -> list[Line]:
    """Those of the items that have human tags."""
    in_dispute = defaultdict(list)
    disputed = [item.pk for item in items if item.status == Item.Status.DISPUTED]
    for revision in Revision.objects.filter(item__in=disputed):
        in_dispute[revision.item_id].append(revision)
    left_out = left_out_users(project) if disputed else set()
    lines = []
    for item in items:
        if item.current:
            counting = counting_revisions(in_dispute[item.pk], left_out)
            tags = [Version(r.tags, r.author_id) for r in versions(counting) or [item.current]]
            lines.append(
                Line(item.sentence_id, 0, item.sentence.text, tags, item.current.kind, item)
            )
    return lines


def unread_lines(reader: LayerReader, rows: Collection[Row]) -> Iterable[Line]:
    fixes = fixes_by_sentence(SpanFix.objects.filter(sentence__in=[row[0] for row in rows]))
    for sentence_id, block_id, slot, text in rows:
        spans, tagger = reader.tags(block_id, slot)
        source = Source.SUGGESTION if tagger == SUGGESTION else Source.MODEL
        if sentence_id in fixes:
            spans, source = with_fixes(spans, fixes[sentence_id]), Source.PARTLY_CHECKED
        yield Line(sentence_id, block_id, text, [Version(spans)], source)
