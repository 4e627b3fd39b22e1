"""Runs the checks in order. Most need a database that is up to date."""

from collections.abc import Iterator

from django.db import Error as DatabaseError

from annotator.upkeep.doctor import storage, totals, work
from annotator.upkeep.doctor.findings import OK, PROBLEM, Finding
from annotator.upkeep.versions import refuse_old_services
from models_engine.messages import Message


def examine(mend: bool) -> Iterator[Finding]:
    yield from storage.folders()
    if locked_out := storage.permissions():
        yield locked_out
    refuse_old_services()
    yield work.broker()
    try:
        database = storage.database()
        yield database
        if database.level == OK:
            yield from work.workers()
            yield from work.jobs()
            yield storage.files()
            yield storage.backup()
            yield from totals.tallies(mend)
    except DatabaseError as error:
        yield Finding(
            PROBLEM,
            Message(
                "The database cannot be used: %(reason)s. Check that it is running, and "
                "DATABASE_URL.",
                reason=" ".join(str(error).split()),
            ),
        )
