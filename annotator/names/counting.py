"""Brings the counts of names up to the corpus's tags, a little at a time.

A request and a job may do so at once. Each reads tags outside any transaction, and stores what it
found only if nobody has written those blocks meanwhile.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F

from annotator.annotation.tags import TagReader
from annotator.common.bulk import chunks, let_others_write
from annotator.names import totals
from annotator.names.mentions import Mention, difference, mentions_now, packed, unpacked
from annotator.names.models import CountedBlock, NameIndex
from annotator.names.stamps import Stamps
from annotator.projects.models import Project

Transaction = Callable[[], AbstractContextManager[Any]]

_BLOCKS_AT_ONCE = 20
_NOTES_AT_ONCE = 2_000
_CHANGES_AT_ONCE = 1_500
"""On SQLite, nobody's submission is stored while they are written."""
_GONE = ""
"""The stamp of a block that is no longer in the corpus."""


class _Recount(NamedTuple):
    row: CountedBlock
    mentions: bytes
    change: Counter[Mention]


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
    reader, recounts, done = TagReader(project), list[_Recount](), set[int]()
    for block in blocks:
        done.add(block)
        # A block without a row is not yet visible, and will be counted whole once it is.
        if row := project.counted_blocks.filter(block=block).first():
            recounts.append(_recount(reader, row, {s for _, b, s in noted if b == block}))
        work = sum(len(r.change) + r.row.is_stale * _CHANGES_AT_ONCE // 4 for r in recounts)
        if work > _CHANGES_AT_ONCE:
            break
    with writing():
        index, change = locked_index(project), Counter[Mention]()
        if index.stamp != stamp:
            return
        for row, mentions, own_change in recounts:
            unchanged = CountedBlock.objects.filter(pk=row.pk, version=row.version)
            if unchanged.update(mentions=mentions, is_stale=False, version=row.version + 1):
                change.update(own_change)
            else:
                done.remove(row.block)
        totals.add(index, change)
        project.counted_blocks.filter(block__in=done, stamp=_GONE).delete()
        project.changed_sentences.filter(pk__in=[pk for pk, b, _ in noted if b in done]).delete()
        index.version += 1
        index.save(update_fields=["sizes", "version"])


def _recount(reader: TagReader, row: CountedBlock, changed: set[int]) -> _Recount:
    before = unpacked(row.mentions)
    if row.is_stale:
        after = {} if row.stamp == _GONE else mentions_now(reader, row.block, None)
    else:
        after = {pk: mentions for pk, mentions in before.items() if pk not in changed}
        after |= mentions_now(reader, row.block, changed)
    return _Recount(row, packed(after), difference(before, after))
