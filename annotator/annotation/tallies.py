"""Running totals, kept in the transaction that changes them, so that no page adds up all the work.

A total is the sum of the rows that have its kind and key. A writer takes those of them that nobody
else holds, and puts one row in their place. So writers never wait for each other, and a total has
at most as many rows as it had writers at once.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from django.db import connection, transaction

from annotator.common.bulk import chunks
from annotator.projects import naming

_TABLE = "annotation_tally"
_ROWS_AT_ONCE = 200
_BY_LABEL = {"entities": "", "name": "", "pair": " ", "slips": " "}
"""The kinds whose counts are named for a label, and what follows the label in those names."""


class Tallies:
    """Counts by kind and key: totals, or changes to them."""

    def __init__(self) -> None:
        self.counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def count(self, kind: str, key: object, amounts: Mapping[str, int]) -> None:
        self.counts[kind, str(key)].update(amounts)

    def __add__(self, other: "Tallies") -> "Tallies":
        total = Tallies()
        for place, amounts in (*self.counts.items(), *other.counts.items()):
            total.counts[place].update(amounts)
        return total

    def __neg__(self) -> "Tallies":
        opposite = Tallies()
        for place, amounts in self.counts.items():
            opposite.counts[place].subtract(amounts)
        return opposite

    def __sub__(self, other: "Tallies") -> "Tallies":
        return self + -other

    def in_parts(self) -> Iterator["Tallies"]:
        """Each few enough for one transaction."""
        for chunk in chunks(self.counts.items()):
            part = Tallies()
            part.counts.update(chunk)
            yield part

    def nonzero(self) -> dict[tuple[str, str], dict[str, int]]:
        kept = {
            place: {name: amount for name, amount in amounts.items() if amount}
            for place, amounts in self.counts.items()
        }
        return {place: amounts for place, amounts in kept.items() if amounts}


def _relabelled(
    kind: str, counts: Mapping[str, int], convert: Callable[[str], str]
) -> Counter[str]:
    if kind not in _BY_LABEL or not naming.active().version:
        return Counter(counts)
    converted: Counter[str] = Counter()
    for name, amount in counts.items():
        label, *rest = name.rpartition(_BY_LABEL[kind]) if _BY_LABEL[kind] else [name]
        converted["".join([convert(label), *rest])] += amount
    return converted


def _marks(values: Collection[object], mark: str = "%s") -> str:
    return ", ".join([mark] * len(values))


def add(project_id: int, changes: Tallies) -> None:
    """The only way in which totals change. It is plain SQL because every submission pays for it."""
    unheld = "FOR UPDATE SKIP LOCKED" if connection.features.has_select_for_update else ""
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        for chunk in chunks(changes.nonzero().items(), _ROWS_AT_ONCE):
            totals = Tallies()
            for (kind, key), amounts in chunk:
                totals.count(kind, key, _relabelled(kind, amounts, naming.active().code))
            kinds, keys = map(set, zip(*totals.counts, strict=True))
            cursor.execute(
                f"DELETE FROM {_TABLE} WHERE id IN (SELECT id FROM {_TABLE} WHERE project_id = %s "
                f'AND kind IN ({_marks(kinds)}) AND "key" IN ({_marks(keys)}) {unheld}) '
                'RETURNING kind, "key", counts',
                [project_id, *kinds, *keys],
            )
            for kind, key, counts in cursor.fetchall():
                totals.count(kind, key, json.loads(counts))
            if rows := totals.nonzero():
                cursor.execute(
                    f'INSERT INTO {_TABLE} (project_id, kind, "key", counts) '
                    f"VALUES {_marks(rows, '(%s, %s, %s, %s)')}",
                    [v for at, sums in rows.items() for v in (project_id, *at, json.dumps(sums))],
                )


def read(
    project_id: int, kind: str, keys: Collection[object] | None = None
) -> dict[str, Counter[str]]:
    """By key: all of a kind, or some. Whatever was never counted is zero."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    query = f'SELECT "key", counts FROM {_TABLE} WHERE project_id = %s AND kind = %s'
    with connection.cursor() as cursor:
        for some in [[]] if keys is None else chunks(map(str, keys)):
            narrowed = f'{query} AND "key" IN ({_marks(some)})' if some else query
            cursor.execute(narrowed, [project_id, kind, *some])
            for key, counts in cursor.fetchall():
                totals[key].update(_relabelled(kind, json.loads(counts), naming.active().name))
    return totals
