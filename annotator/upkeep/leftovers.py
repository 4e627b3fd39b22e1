"""Files that nothing refers to any more: what crashes and refused deletions have left."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from annotator.common.files import in_home
from annotator.jobs.models import Job, Step
from annotator.tagging.compiled import SUFFIX
from annotator.upkeep.snapshot import paths_in_use

JOB_FOLDERS = ("work/", "models/", "models/curve-", "exports/")
"""Followed by a job's id."""
_UNTOUCHED_SECONDS = 24 * 3600
"""A file is written a moment before its row."""


def remove_leftovers() -> int:
    """Only in a folder that belongs to the database. Gives their number."""
    before = time.time() - _UNTOUCHED_SECONDS
    removed = 0
    for path in list(_unreferenced()):
        with suppress(OSError):  # In use on Windows, or just removed by its job.
            if path.stat().st_mtime < before:
                remove(path)
                removed += 1
    return removed


def remove(path: Path) -> None:
    if path.is_dir():
        # Windows may refuse a file that a model in use shares. The others must go all the same.
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            path.rmdir()
    else:
        path.unlink()


def _unreferenced() -> Iterator[Path]:
    # The jobs first: one that ends after this has its paths in the next query.
    active = {*Job.objects.filter(state__in=Job.UNFINISHED).values_list("pk", flat=True)}
    active |= {*Step.objects.values_list("job", flat=True)}
    used = set(map(in_home, paths_in_use()))
    yield from (file for file in in_home("uploads").glob("[0-9a-f]" * 32) if file not in used)
    compiled = in_home("uploads").glob(f"*{SUFFIX}")
    yield from (folder for folder in compiled if folder.with_suffix("") not in used)
    yield from in_home("uploads").glob(".*.unfinished")
    yield from _of_ended_jobs("work", active)
    for folder in _of_ended_jobs("models", active):
        entries = list(folder.iterdir())
        yield from (entry for entry in entries if entry not in used)
        if not entries:
            yield folder
    for folder in _of_ended_jobs("exports", active):
        if not (folder / "corpus").exists():
            yield folder


def _of_ended_jobs(name: str, active: set[int]) -> Iterator[Path]:
    for folder in in_home(name).glob("*/"):
        if (job := re.fullmatch(r"(?:curve-)?([0-9]+)", folder.name)) and int(job[1]) not in active:
            yield folder
