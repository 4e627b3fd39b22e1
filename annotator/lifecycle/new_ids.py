"""The ids that a file's rows get here. They keep their order, on which many rules rest."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db import connection
from django.db.models import Model
from numpy.typing import NDArray

_WIDEST_SPREAD = 10**9
"""Or a few files could use up all ids."""


class NewIds:
    """Of one table. Whatever a file says, it gives no id but those reserved for that file."""

    def __init__(self, old: NDArray[np.int64], new: NDArray[np.int64]) -> None:
        self._old, self._new = old, new

    @classmethod
    def reserve(
        cls, model: type[Model], old: NDArray[np.int64], *, keep_gaps: bool = False
    ) -> "NewIds":
        """`old` rises. Call it in a transaction."""
        if not len(old):
            return cls(old, old)
        steps = old - old[0] if keep_gaps else np.arange(len(old))
        if steps[-1] > _WIDEST_SPREAD:
            raise ValueError
        return cls(old, steps + _take_ids(model._meta.db_table, int(steps[-1]) + 1))

    @property
    def shift(self) -> int:
        """What the first id has gained."""
        return int(self._new[0] - self._old[0]) if len(self._old) else 0

    def required(self, column: Sequence[int | None]) -> list[int | None]:
        """For a foreign key, which must name a row of the file."""
        given = np.array([old for old in column if old is not None], np.int64)
        places = np.searchsorted(self._old, given)
        if (self._old[places] != given).any():
            raise KeyError
        new = iter(self._new[places].tolist())
        return [None if old is None else next(new) for old in column]

    def get(self, old: int | None) -> int | None:
        """None if that row had gone before the move."""
        place = self._count_up_to(old or 0) - 1
        return int(self._new[place]) if place >= 0 and self._old[place] == old else None

    def kept(self, olds: Iterable[int]) -> list[int]:
        return [new for old in olds if (new := self.get(old))]

    def up_to(self, old: int) -> int:
        """For a mark that tells earlier rows from later ones."""
        count = self._count_up_to(old)
        return int(self._new[count - 1]) if count else 0

    def _count_up_to(self, old: int) -> int:
        return int(self._old.searchsorted(np.int64(old), side="right"))


def _take_ids(table: str, count: int) -> int:
    """The first of so many in a row, which nobody else will get."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
            [last] = cursor.fetchone() or [0]
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
            return last + 1
        cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])
        [sequence] = cursor.fetchone()
        # This changes nothing, but keeps others from drawing an id until the commit.
        cursor.execute(f"ALTER SEQUENCE {sequence} NO CYCLE")
        cursor.execute("SELECT setval(%s, nextval(%s) + %s)", [sequence, sequence, count - 1])
        return cursor.fetchone()[0] - count + 1
