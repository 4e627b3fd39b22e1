"""Brings the counts of names up to the corpus's tags, a little at a time.

A request and a job may do so at once. Each reads tags outside any transaction, and stores what it
found only if nobody has written those blocks meanwhile.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F

from annotator.annotation.tags import TagReader
from annotator.common.bulk import chunks, let_others_write
from annotator.names import totals
from annotator.names.mentions import Mention, mentions_now, packed, unpacked
from annotator.names.models import CountedBlock, NameIndex
from annotator.names.stamps import Stamps
from annotator.projects.models import Project

Transaction = Callable[[], AbstractContextManager[Any]]

_BLOCKS_AT_ONCE = 20
_NOTES_AT_ONCE = 2_000
_CHANGES_AT_ONCE = 1_000
"""On SQLite, nobody's submission is stored while they are written."""
_GONE = ""
"""The stamp of a block that is no longer in the corpus."""


class _Recount(NamedTuple):
    block: int
    version: int
    mentions: bytes
    change: Counter[Mention]
    is_last: bool


def index_of(project: Project) -> NameIndex:
    return NameIndex.objects.get_or_create(project=project)[0]


def locked_index(project: Project) -> NameIndex:
    return NameIndex.objects.select_for_update().get(project=project)


def is_behind(project: Project) -> bool:
    return (
        index_of(project).stamp != Stamps(project).whole
        or project.changed_sentences.exists()
        or project.counted_blocks.filter(is_stale=True).exists()
    )


def share_counted(project: Project) -> float:
    """While they are behind. The last hundredth stands for single sentences."""
    blocks = project.counted_blocks
    return min(1 - blocks.filter(is_stale=True).count() / max(blocks.count(), 1), 0.99)


def catch_up(
    project: Project, seconds: float = math.inf, writing: Transaction = transaction.atomic
) -> bool:
    """Whether the counts are now right. Changes that come meanwhile do not keep it going."""
    deadline, last_note, is_first = time.monotonic() + seconds, None, True
    while True:
        stamp = _mark_stale_blocks(project, writing)
        notes = project.changed_sentences.order_by("id")
        if last_note is None:
            last_note = notes.values_list("id", flat=True).last() or 0
        notes = notes.filter(id__lte=last_note)[:_NOTES_AT_ONCE]
        noted = list(notes.values_list("id", "block", "sentence")) if last_note else []
        stale = project.counted_blocks.filter(is_stale=True).order_by("?")
        blocks = [*stale.values_list("block", flat=True)[:_BLOCKS_AT_ONCE], *(n[1] for n in noted)]
        if not blocks:
            return True
        if not is_first:
            if time.monotonic() > deadline:
                return False
            let_others_write()
        _count_some(project, stamp, list(dict.fromkeys(blocks))[:_BLOCKS_AT_ONCE], noted, writing)
        is_first = False


def _mark_stale_blocks(project: Project, writing: Transaction) -> str:
    stamps = Stamps(project)
    if index_of(project).stamp == stamps.whole:
        return stamps.whole
    wanted = stamps.by_block()
    with writing():
        index, rows = locked_index(project), project.counted_blocks
        stored, outdated = dict(rows.values_list("block", "stamp")), defaultdict(list)
        for block, stamp in stored.items():
            if stamp != wanted.get(block, _GONE):
                outdated[wanted.get(block, _GONE)].append(block)
        for stamp, blocks in outdated.items():
            for some in chunks(blocks):
                rows.filter(block__in=some).update(
                    stamp=stamp, is_stale=True, version=F("version") + 1
                )
        rows.bulk_create(
            CountedBlock(project=project, block=block, stamp=stamp)
            for block, stamp in wanted.items()
            if block not in stored
        )
        index.stamp = stamps.whole
        index.save(update_fields=["stamp"])
    return stamps.whole


def _count_some(
    project: Project,
    stamp: str,
    blocks: list[int],
    noted: list[tuple[int, int, int]],
    writing: Transaction,
) -> None:
    reader, done, work = TagReader(project), set[int](), 0
    writes: list[list[_Recount]] = [[]]
    for block in blocks:
        done.add(block)
        # A block without a row is not yet visible, and will be counted whole once it is.
        if row := project.counted_blocks.filter(block=block).first():
            first, *further = _recounts(reader, row, {s for _, b, s in noted if b == block})
            writes[0].append(first)
            writes += ([recount] for recount in further)
            work += len(first.change) + row.is_stale * _CHANGES_AT_ONCE // 4
        if work > _CHANGES_AT_ONCE or len(writes) > 1:
            break
    for recounts in writes:
        if recounts is not writes[0]:
            let_others_write()
        with writing():
            if (index := locked_index(project)).stamp != stamp:
                return
            _store(index, recounts, done)
            if recounts is writes[-1]:
                project.counted_blocks.filter(block__in=done, stamp=_GONE).delete()
                counted = [pk for pk, block, _ in noted if block in done]
                project.changed_sentences.filter(pk__in=counted).delete()


def _store(index: NameIndex, recounts: list[_Recount], done: set[int]) -> None:
    """Takes the blocks that somebody else has written out of `done`."""
    change: Counter[Mention] = Counter()
    for block, version, mentions, own_change, is_last in recounts:
        unchanged = CountedBlock.objects.filter(block=block, version=version)
        if block in done and unchanged.update(
            mentions=mentions, is_stale=not is_last, version=version + 1
        ):
            change.update(own_change)
        else:
            done.discard(block)
    totals.add(index, change)
    index.version += 1
    index.save(update_fields=["sizes", "version"])


def _recounts(reader: TagReader, row: CountedBlock, changed: set[int]) -> Iterator[_Recount]:
    """From what was counted to what is there, in as many steps as keep each write short."""
    counted = unpacked(row.mentions)
    if row.is_stale:
        now = {} if row.stamp == _GONE else mentions_now(reader, row.block, None)
        changed = {*counted, *now}
    else:
        now = mentions_now(reader, row.block, changed)
    version, change = row.version, Counter[Mention]()
    for pk in sorted(pk for pk in changed if counted.get(pk) != now.get(pk)):
        if len(change) >= _CHANGES_AT_ONCE:
            yield _Recount(row.block, version, packed(counted), change, is_last=False)
            version, change = version + 1, Counter()
        change.subtract(counted.pop(pk, ()))
        if pk in now:
            counted[pk] = now[pk]
            change.update(now[pk])
    yield _Recount(row.block, version, packed(counted), change, is_last=True)
