"""Goes through the corpus a stretch at a time, so that a page can stop when it is full or late.

No index serves: those of SQLite and PostgreSQL miss strings of one and two characters. The
database finds the string, and only the tags of those sentences are unpacked.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Greatest, StrIndex, Substr
from django.db.models.lookups import GreaterThan

from annotator.annotation.models import Item, Mention, Revision
from annotator.annotation.selectors import silence_about
from annotator.annotation.splits import IN_NO_SET, in_use, items_of
from annotator.annotation.tags import TagReader
from annotator.common.bulk import chunks
from annotator.concordance.lines import ROW, Row, read_lines, unread_lines, with_tags
from annotator.concordance.query import UNREAD, Hit, Line, Position, Query, Source
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of
from annotator.projects.models import Project
from models_engine.messages import Refusal

PAGE_SECONDS = 1.5
LINES_AT_ONCE = 500
BLOCKS_AT_ONCE = 20


class Stretch(NamedTuple):
    lines: list[Line]
    next: Position
    searched: float
    """The share of the unread text that lies behind."""


class Page(NamedTuple):
    hits: list[Hit]
    next: Position | None
    searched: float


def page_of_hits(project: Project, query: Query, *, begin: Position, size: int) -> Page:
    """A page may be short and yet not the last: it also ends when its time is up."""
    deadline = time.monotonic() + PAGE_SECONDS
    hits: list[Hit] = []
    for stretch in _stretches(project, query, begin):
        for line in stretch.lines:
            hits += (hit for hit in query.hits_in(line) if hit.position >= begin)
            if len(hits) > size:
                return Page(hits[:size], hits[size].position, stretch.searched)
        if time.monotonic() > deadline and stretch.next > begin:
            return Page(hits, stretch.next, stretch.searched)
    return Page(hits, None, 1.0)


def all_hits(project: Project, query: Query) -> Iterator[Hit]:
    for stretch in _stretches(project, query, Position()):
        for line in stretch.lines:
            yield from query.hits_in(line)


def at_most(limit: int, hits: Iterator[Hit]) -> list[Hit]:
    found = list(islice(hits, limit + 1))
    if len(found) > limit:
        raise Refusal(
            "More than %(limit)s occurrences match. Narrow the search, or choose some of them.",
            limit=limit,
        )
    return found


def _stretches(project: Project, query: Query, begin: Position) -> Iterator[Stretch]:
    if begin.block == 0 and query.source not in UNREAD and query.set != IN_NO_SET:
        yield from _read_stretches(project, query, begin)
    if query.student is None and query.source in ("", *UNREAD):
        yield from _UnreadText(project, query).stretches(begin)


def _holds(column: str | Func, text: str) -> GreaterThan:
    """`contains` would ignore case on SQLite alone."""
    return GreaterThan(StrIndex(column, Value(text)), 0)


def _likely_mentions(query: Query) -> QuerySet[Mention]:
    mentions = Mention.objects.filter(item=OuterRef("pk"))
    if query.label:
        mentions = mentions.filter(label=query.label)
    if not query.text:
        return mentions
    reach = len(query.text) - 1
    first, length = Greatest(F("start") - reach, 0) + 1, F("end") - F("start") + 2 * reach
    return mentions.filter(_holds(Substr(OuterRef("sentence__text"), first, length), query.text))


def _read_stretches(project: Project, query: Query, begin: Position) -> Iterator[Stretch]:
    reader = TagReader(project)
    items = items_of(project).filter(current__isnull=False, sentence__gte=begin.sentence)
    items = in_use(project, items, "sentence")
    if query.text:
        items = items.filter(_holds("sentence__text", query.text))
    if query.needs_entity:
        # The index holds neither disputed tags, nor those that stand in for what is newer.
        unindexed = Q(status=Item.Status.DISPUTED)
        others = reader.labels - {query.label} if query.label else frozenset[str]()
        unindexed |= silence_about(reader.in_force - others)
        items = items.filter(unindexed | Exists(_likely_mentions(query)))
    if query.student:
        answers = Revision.objects.filter(author=query.student.user_id, kind=Revision.Kind.ANSWER)
        items = items.filter(pk__in=answers.values("item"))
    if query.source not in ("", Source.PERSON):
        items = items.filter(current__kind=query.source)
    if query.set:
        items = items.filter(batch__purpose=query.set)
    if query.chosen is not None:
        items = items.filter(sentence__in=query.chosen_sentences)
    for ids in chunks(sorted(items.values_list("sentence_id", flat=True)), LINES_AT_ONCE):
        loaded = with_tags(Item.objects.filter(sentence__in=ids)).order_by("sentence_id")
        yield Stretch(read_lines(reader, list(loaded)), Position(0, ids[-1] + 1), 0.0)


class _UnreadText:
    def __init__(self, project: Project, query: Query) -> None:
        self.project, self.query = project, query
        self.tags = TagReader(project)
        self.reader = self.tags.machine
        self.fixed = self._fixed_slots()
        self.in_use = in_use(project, Sentence.objects.filter(retired=False))

    def stretches(self, begin: Position) -> Iterator[Stretch]:
        blocks = self._blocks()
        done = sum(block < begin.block for block in blocks)
        # Without a string nearly every row is fetched, so fewer blocks make a stretch.
        for group in chunks(blocks[done:], BLOCKS_AT_ONCE if self.query.text else 1):
            fetched = self._sentences(group).order_by("block_id", "pk").values_list(*ROW)
            rows = [
                row
                for block_id, in_block in groupby(fetched, itemgetter(1))
                for row in self._likely(block_id, list(in_block))
                if (block_id, row[0]) >= begin[:2]
            ]
            for part in chunks(rows, LINES_AT_ONCE):
                lines = [line for line in unread_lines(self.tags, part) if self._admits(line)]
                yield Stretch(lines, Position(part[-1][1], part[-1][0] + 1), done / len(blocks))
            done += len(group)
            if done < len(blocks):
                yield Stretch([], Position(blocks[done]), done / len(blocks))

    def _fixed_slots(self) -> dict[int, set[int]]:
        """By block, where fixes may make a sentence match although the layer does not."""
        slots = defaultdict(set)
        fixes = self.project.span_fixes.filter(withdrawn=False)
        if self.query.label:
            fixes = fixes.filter(label=self.query.label)
        if self.query.needs_entity or self.query.source == Source.PARTLY_CHECKED:
            for block_id, slot in fixes.values_list("sentence__block_id", "sentence__slot"):
                slots[block_id].add(slot)
        return dict(slots)

    def _blocks(self) -> list[int]:
        query = self.query
        blocks = blocks_of(self.project).filter(tags__layer=self.reader.layer)
        if query.source == Source.SUGGESTION:
            blocks = blocks.filter(suggestions__isnull=False)
            blocks = blocks.exclude(upload__in=self.reader.layer.beaten_uploads)
        if query.chosen is not None:
            chosen = Sentence.objects.filter(pk__in=query.chosen_sentences)
            blocks = blocks.filter(pk__in=chosen.values("block"))
        if query.set not in ("", IN_NO_SET):
            waiting = items_of(self.project).filter(batch__purpose=query.set, current=None)
            blocks = blocks.filter(pk__in=waiting.values("sentence__block"))
        if query.source == Source.PARTLY_CHECKED:
            return [pk for pk in blocks.values_list("pk", flat=True) if pk in self.fixed]
        return list(blocks.values_list("pk", flat=True))

    def _sentences(self, block_ids: list[int]) -> QuerySet[Sentence]:
        query = self.query
        sentences = self.in_use.filter(block__in=block_ids)
        if query.text:
            sentences = sentences.filter(_holds("text", query.text))
        elif query.label:
            [block_id] = block_ids
            labelled = {slot for slot, _, _ in self.reader.ranges(block_id, query.label)}
            sentences = sentences.filter(slot__in=labelled.union(self.fixed.get(block_id, ())))
        if query.chosen is not None:
            sentences = sentences.filter(pk__in=query.chosen_sentences)
        if query.set == IN_NO_SET:
            return sentences.filter(item__isnull=True)
        if query.set:
            sentences = sentences.filter(item__batch__purpose=query.set)
        return sentences.filter(item__current__isnull=True)

    def _likely(self, block_id: int, rows: list[Row]) -> list[Row]:
        """Drops rows that cannot match, at far less cost than unpacking their tags."""
        query, slots = self.query, set(self.fixed.get(block_id, ()))
        if query.source != Source.PARTLY_CHECKED:
            if not (query.text and query.needs_entity):
                return rows
            texts, reach = {slot: text for _, _, slot, text in rows}, len(query.text) - 1
            slots.update(
                slot
                for slot, start, end in self.reader.ranges(block_id, query.label)
                if slot in texts and query.text in texts[slot][max(start - reach, 0) : end + reach]
            )
        return [row for row in rows if row[2] in slots]

    def _admits(self, line: Line) -> bool:
        return self.query.source in ("", Source.MODEL, line.source)
