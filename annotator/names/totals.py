"""Adds a change of mentions to the names' totals. In plain SQL: a layer brings millions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import F

from annotator.common.bulk import chunks
from annotator.names.mentions import Mention
from annotator.names.models import Appearance, Name, NameIndex
from annotator.names.pieces import add_pieces

_ROWS_AT_ONCE = 500
_ADD_TO_NAMES = """
INSERT INTO names_name AS kept
    (project_id, text, label, count, checked, share_checked, documents, disagreements)
VALUES {} ON CONFLICT (project_id, text, label) DO UPDATE SET
    count = kept.count + excluded.count,
    checked = kept.checked + excluded.checked,
    share_checked = COALESCE(
        1.0 * (kept.checked + excluded.checked) / NULLIF(kept.count + excluded.count, 0), 0)
RETURNING id, text, label, count
"""
_ADD_TO_APPEARANCES = """
INSERT INTO names_appearance AS kept (name_id, document, count)
VALUES {} ON CONFLICT (name_id, document) DO UPDATE SET count = kept.count + excluded.count
RETURNING id, name_id, document, count
"""


def add(index: NameIndex, change: Counter[Mention]) -> None:
    """Call with the index locked, and save it afterwards."""
    counts, checked = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for (text, label, by_people, _), amount in change.items():
        if amount:
            counts[text, label] += amount
            checked[text, label] += by_people * amount
    rows = (
        (index.project_id, *name, count, checked[name], checked[name] / (count or 1), 0, 0)
        for name, count in sorted(counts.items())
    )
    ids, new, gone, sizes = {}, {}, [], Counter(index.sizes)
    for pk, text, label, count in _upsert(_ADD_TO_NAMES, rows):
        ids[text, label] = pk
        sizes[label] += _presence_change(count, counts[text, label])
        gone += [pk] * (count == 0)
        if count == counts[text, label]:
            new[pk] = text
    add_pieces(index.project_id, new)
    in_documents: Counter[tuple[int, int]] = Counter()
    for (text, label, _, document), amount in change.items():
        if amount:
            in_documents[ids[text, label], document] += amount
    _add_appearances(in_documents)
    for some in chunks(gone):
        Name.objects.filter(pk__in=some).delete()
    index.sizes = dict(+sizes)


def _add_appearances(change: Counter[tuple[int, int]]) -> None:
    rows = ((*pair, amount) for pair, amount in sorted(change.items()) if amount)
    documents, gone = Counter[int](), []
    for pk, name_id, document, count in _upsert(_ADD_TO_APPEARANCES, rows):
        documents[name_id] += _presence_change(count, change[name_id, document])
        gone += [pk] * (count == 0)
    for some in chunks(gone):
        Appearance.objects.filter(pk__in=some).delete()
    by_amount = defaultdict(list)
    for name_id, amount in documents.items():
        by_amount[amount].append(name_id)
    for amount, name_ids in by_amount.items():
        for some in chunks(name_ids) if amount else ():
            Name.objects.filter(pk__in=some).update(documents=F("documents") + amount)


def _presence_change(count: int, added: int) -> int:
    return (count > 0) - (count - added > 0)


def _upsert(statement: str, rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    with connection.cursor() as cursor:
        for some in chunks(rows, _ROWS_AT_ONCE):
            marks = ", ".join([f"({', '.join(['%s'] * len(some[0]))})"] * len(some))
            cursor.execute(statement.format(marks), [value for row in some for value in row])
            yield from cursor.fetchall()
