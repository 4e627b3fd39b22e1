"""Loads sentences with the tags that they have now."""

from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from annotator.annotation.models import Item, Revision
from annotator.annotation.opinions import lineage
from annotator.annotation.settling import histories
from annotator.annotation.tags import Place, Reading, TagReader
from annotator.concordance.query import Line, Opinion, Source
from annotator.tagging.selectors import SUGGESTION

Row = tuple[int, int, int, str]
ROW = ("pk", "block_id", "slot", "text")
"""The columns of a sentence that `unread_lines` needs."""


def with_tags(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.select_related("sentence", "batch", "current__author")


def read_lines(reader: TagReader, items: Collection[Item]) -> list[Line]:
    """Those of the items that have human tags."""
    disputed = histories(reader.project, [i for i in items if i.status == Item.Status.DISPUTED])
    standing: list[tuple[Item, Revision, int | None]] = []
    for item in items:
        if (history := disputed.get(item.pk)) and (opinions := history.opinions.all):
            standing += ((item, r, lineage(r, history.revisions)[0].author_id) for r in opinions)
        elif item.current:
            standing.append((item, item.current, item.current.author_id))
    found = reader.read([(Place.of(item.sentence), Reading.of(r, item)) for item, r, _ in standing])
    lines: dict[Item, Line] = {}
    nested = reader.project.nested
    for (item, revision, author_id), tags in zip(standing, found, strict=True):
        line = lines.get(item) or Line(
            item.sentence_id, 0, item.sentence.text, [], revision.kind, (), item, nested
        )
        line.opinions.append(Opinion(tags.spans, author_id))
        lines[item] = line._replace(by_people=[*line.by_people, *tags.by_people])
    return list(lines.values())


def unread_lines(reader: TagReader, rows: Collection[Row]) -> Iterable[Line]:
    found = reader.read([(Place(*row[:3]), None) for row in rows])
    for (sentence_id, block_id, _, text), tags in zip(rows, found, strict=True):
        source = Source.SUGGESTION if tags.source == SUGGESTION else Source.MODEL
        source = Source.PARTLY_CHECKED if tags.is_fixed else source
        opinions, nested = [Opinion(tags.spans)], reader.project.nested
        yield Line(sentence_id, block_id, text, opinions, source, tags.by_people, nested=nested)
