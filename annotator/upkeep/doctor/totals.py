"""Checks the running totals that pages show."""

from collections.abc import Iterator

from annotator.projects.models import Project
from annotator.upkeep.doctor.findings import OK, PROBLEM, Finding
from annotator.upkeep.recounting import count_wrong_tallies, mend_tallies
from models_engine.messages import Message


def tallies(mend: bool) -> Iterator[Finding]:
    all_were_right = True
    for project in Project.objects.filter(hidden=False).order_by("pk"):
        if wrong := mend_tallies(project) if mend else count_wrong_tallies(project):
            all_were_right = False
            yield _mended(project, wrong) if mend else _wrong(project, wrong)
    if all_were_right:
        yield Finding(OK, Message("The totals of work equal a recount."))


def _mended(project: Project, count: int) -> Finding:
    return Finding(
        OK,
        Message("Totals put right in “%(project)s”: %(count)s.", project=project.name, count=count),
    )


def _wrong(project: Project, count: int) -> Finding:
    return Finding(
        PROBLEM,
        Message(
            "Totals in “%(project)s” that differ from a recount: %(count)s. No work is lost. Run "
            "“zhuanming doctor --mend”; students can go on meanwhile.",
            project=project.name,
            count=count,
        ),
    )
