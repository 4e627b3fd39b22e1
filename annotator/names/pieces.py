"""Finds names by a part of them, without reading the others.

The databases' own text indexes miss Chinese strings of one and two characters. A piece is a
character and the next, as one number, so that the pieces of a single character are a range.
"""

from collections.abc import Mapping
from itertools import pairwise

from django.db.models import QuerySet, Value
from django.db.models.functions import StrIndex

from annotator.common.inserting import insert_rows
from annotator.names.models import Name, Piece
from annotator.projects.models import Project

_CODE_POINTS = 0x110000


def _codes(text: str) -> list[int]:
    return [first * _CODE_POINTS + second for first, second in pairwise([*map(ord, text), 0])]


def add_pieces(project_id: int, texts: Mapping[int, str]) -> None:
    """For new names, by their ids."""
    rows = [(pk, code) for pk, text in texts.items() for code in set(_codes(text))]
    insert_rows(Piece(project_id=project_id), name=[r[0] for r in rows], code=[r[1] for r in rows])


def names_holding(project: Project, part: str) -> QuerySet[Name]:
    code = _codes(part)[0]
    last = code if len(part) > 1 else code + _CODE_POINTS - 1
    pieces = Piece.objects.filter(project=project, code__range=(code, last))
    # Naming the project again would have SQLite walk all its names in their order.
    names = Name.objects.filter(pk__in=pieces.values("name"))
    # `contains` would ignore case on SQLite alone.
    return names.alias(at=StrIndex("text", Value(part))).filter(at__gt=0)
