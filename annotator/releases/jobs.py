"""The job that writes a release."""

import hashlib
import json
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils import timezone

from annotator.annotation.tags import PERSON
from annotator.common.files import in_home
from annotator.exchange.snapshot import RELEASE_JOB, Snapshot
from annotator.guideline.selectors import current_version
from annotator.jobs.kinds import Finish, JobKind, work_folder
from annotator.planning.gauging import Gauge
from annotator.projects.models import Project
from annotator.releases import facts as known
from annotator.releases.card import card
from annotator.releases.crediting import Credits
from annotator.releases.dataset import Dataset
from models_engine.formats.released import FACTS
from models_engine.messages import Refusal
from models_engine.storage import atomic_file, sync_names

BY_DOCUMENT, BY_SENTENCE = "document", "sentence"
_BYTES_AT_ONCE = 2**22
_TYPED = ("name", "description", "source_note", "authors", "licence", "real_names", "split_by")


def check_name_is_free(project: Project, name: str) -> None:
    if project.releases.filter(name=name).exists():
        raise Refusal("A release is named “%(name)s” already. Choose another name.", name=name)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Releasing(JobKind):
    name = RELEASE_JOB
    lane = "releases"
    priority = 1

    def start(self) -> Finish:
        check_name_is_free(self.project, self.job.params["name"])
        # A folder for each attempt: a worker that lost its lease may still be writing.
        assert self.step.row.lease is not None
        folder = work_folder(self.job) / self.step.row.lease.hex
        facts = self._write(folder)
        archive, path = folder.with_suffix(".zip"), f"uploads/{folder.name}"
        _pack(folder, archive, self._within(0.85, 1))
        stored = {"bytes": archive.stat().st_size, "sha256": digest_of(archive)}

        def publish() -> dict[str, Any]:
            assert self.job.created_by is not None
            release = self.project.releases.create(
                name=facts["name"], path=path, facts=facts, created_by=self.job.created_by, **stored
            )
            in_home(path).parent.mkdir(exist_ok=True)
            archive.replace(in_home(path))
            sync_names(in_home(path).parent)
            return stored | {"name": release.name, "url": release.url}

        return Finish(publish)

    def _within(self, begin: float, end: float) -> Callable[[float], None]:
        return lambda at: self.step.report(begin + (end - begin) * at)

    def _write(self, folder: Path) -> dict[str, Any]:
        project, params = self.project, self.job.params
        snapshot = Snapshot(project)
        # Read at once, since people go on working while the text is written.
        project.refresh_from_db()
        guideline = current_version(project).markdown
        history: dict[str, Any] = {
            "guideline": known.guideline_facts(project),
            "agreement": known.agreement_facts(project),
            "highlights": known.highlight_facts(project),
        }
        records = snapshot.records((), self._within(0, 0.3))
        if not params["with_machine"]:
            records = (record for record in records if record.provenance["tagged_by"] == PERSON)
        credits, gauge = (
            Credits(project, real_names=params["real_names"]),
            Gauge(project, snapshot.layer),
        )
        dataset, by_document = Dataset(folder, credits), params["split_by"] == BY_DOCUMENT
        dataset.write(
            gauge.watching(records), by_document=by_document, report=self._within(0.3, 0.85)
        )

        counts = dataset.counts()
        labels = known.label_facts(project, {n for one in counts["files"] for n in one["labels"]})
        for label in labels:
            label |= credits.veiled({key: label[key] for key in known.LANGUAGES})
        for row in counts["taggers"]:
            row |= known.tagger_facts(project, row["name"])
        for row in (*counts["taggers"], *history["highlights"]):
            row["origin"] = credits.veiled(row["origin"])
        title = params["title"] or credits.veiled(project.name)
        facts = self._as_typed(title) | counts | history | {"labels": labels}
        facts["accuracy"] = _of_the_machine(gauge.estimate())

        features = dataset.features(label["name"] for label in labels)
        for name, text in {
            "README.md": card(facts, features),
            "GUIDELINE.md": credits.veiled(guideline),
            FACTS: json.dumps(facts, ensure_ascii=False, indent=1) + "\n",
        }.items():
            (folder / name).write_bytes(text.encode())
        return facts

    def _as_typed(self, title: str) -> dict[str, Any]:
        params, today = self.job.params, timezone.localdate()
        title = f"{title} {params['name']}"
        cited = ". ".join(filter(None, [params["authors"], str(today.year), title]))
        return {key: params[key] for key in _TYPED} | {
            "title": title,
            "citation": params["citation"] or f"{cited}.",
            "date": today.isoformat(),
            "software": version("zhuanming"),
        }

    def clean_up(self) -> None:
        shutil.rmtree(work_folder(self.job), ignore_errors=True)


def _of_the_machine(estimate: dict[str, Any] | None) -> dict[str, Any] | None:
    """A release keeps people's sentences apart, so no F of both together is of use."""
    return estimate and {**estimate, **estimate.pop("machine_tagged")}


def _pack(folder: Path, archive: Path, report: Callable[[float], None]) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    done, total = 0, sum(path.stat().st_size for path in paths)
    with atomic_file(archive) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as packed:
        for path in paths:
            name = path.relative_to(folder).as_posix()
            with path.open("rb") as source, packed.open(name, "w", force_zip64=True) as member:
                while part := source.read(_BYTES_AT_ONCE):
                    member.write(part)
                    report((done := done + len(part)) / total)
