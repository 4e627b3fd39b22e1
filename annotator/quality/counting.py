"""What comparisons and grades add to the tallies.

A migration uses this too, so it reads nothing of a row but its fields.
"""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet

from annotator.annotation.tallies import Tallies
from annotator.projects import naming
from annotator.quality.models import BoundarySlip, Grade, PairTally
from models_engine.scoring.agreement import Tally

PAIR = "pair"
"""By "purpose first second": the `sentences`, and "label field" for each field of a `Tally`."""
GRADES = "grades"
"""By user."""
SLIPS = "slips"
"""By user: the sentences with a slip of each "label kind"."""


def of_pairs(rows: Iterable[PairTally]) -> Tallies:
    tallies, compared = Tallies(), set()
    for row in rows:
        key = f"{row.purpose} {row.first_id} {row.second_id}"
        tallies.count(PAIR, key, {f"{row.label} {f}": getattr(row, f) for f in Tally._fields})
        compared.add((key, row.item_id))
    for key, _ in compared:
        tallies.count(PAIR, key, {"sentences": 1})
    return tallies


def of_grades(
    grades: Iterable[Grade], slips: Iterable[BoundarySlip], name_of: Callable[[str], str] = str
) -> Tallies:
    tallies, users = Tallies(), {}
    for grade in grades:
        users[grade.pk] = grade.user_id
        counts: dict[str, int] = {
            "graded": 1,
            "checks": grade.is_check,
            "with_entities": grade.gold > 0,
            "planted": grade.passed_planted is not None,
            "passed": grade.passed_planted is True,
            "shown_wrong": grade.left_wrong is not None,
            "unchanged": grade.left_wrong is True,
            "misreadings": grade.misread,
        }
        for name in ("correct", "predicted", "gold"):
            counts[f"all_{name}"] = getattr(grade, name)
            counts[f"check_{name}"] = getattr(grade, name) * grade.is_check
        tallies.count(GRADES, grade.user_id, {name: int(n) for name, n in counts.items()})
    for grade_id, label, kind in {(slip.grade_id, slip.label, slip.kind) for slip in slips}:
        tallies.count(SLIPS, users[grade_id], {f"{name_of(label)} {kind}": 1})
    return tallies


def recount(pairs: QuerySet[Any], grades: QuerySet[Any]) -> Tallies:
    with naming.as_stored():  # A slip of each of two labels was counted twice before their merge.
        graded = list(grades.prefetch_related("slips"))
    slips = [slip for grade in graded for slip in grade.slips.all()]
    return of_pairs(pairs) + of_grades(graded, slips, naming.active().name)
