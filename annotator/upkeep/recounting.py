"""Compares the running totals with the work that they count, and mends them."""

from django.db import connection

from annotator.annotation import counting, tallies
from annotator.annotation.models import Item
from annotator.annotation.tallies import Tallies
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.quality import counting as quality_counting
from annotator.upkeep.locks import upkeep_lock
from annotator.upkeep.snapshot import one_moment


def shortfall(project: Project) -> Tallies:
    """What would have to be added to the tallies to make them right. Nobody may be writing."""
    project.refresh_from_db(fields=["label_changes"])
    with naming.using(project.naming.in_codes()):
        return _shortfall(project)


def _shortfall(project: Project) -> Tallies:
    items = Item.objects.filter(batch__project=project)
    recounted = counting.recount(items, project.assignments.all())
    recounted += quality_counting.recount(project.pair_tallies.all(), project.grades.all())
    kept = Tallies()
    for kind in project.tallies.values_list("kind", flat=True).distinct():
        for key, amounts in tallies.read(project.pk, kind).items():
            kept.count(kind, key, amounts)
    return recounted - kept


def count_wrong_tallies(project: Project) -> int:
    return len(_shortfall_while_others_work(project).nonzero())


def mend_tallies(project: Project) -> int:
    """Gives how many were wrong.

    Work saved since the recount changes the tallies and the truth alike, so the same difference
    is still due. The lock keeps it from being added twice.
    """
    with upkeep_lock():
        missing = _shortfall_while_others_work(project)
        tallies.add(project.pk, missing)
    return len(missing.nonzero())


def _shortfall_while_others_work(project: Project) -> Tallies:
    with one_moment(connection):
        return shortfall(project)
