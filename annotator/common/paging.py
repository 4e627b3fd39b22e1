"""Rows to page through without counting them."""

from typing import Any

from django.db.models import QuerySet


class Counted:
    """An ordered query set whose size is known."""

    def __init__(self, rows: QuerySet[Any], size: int) -> None:
        self._rows, self._size = rows, size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> QuerySet[Any]:
        return self._rows[part]
