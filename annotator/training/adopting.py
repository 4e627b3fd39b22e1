"""A model that was trained elsewhere becomes a version of this project, and highlights."""

import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max

from annotator.common.files import in_home, keep_upload
from annotator.jobs.kinds import DEFAULT_QUEUE, FanOut, Outcome, StepDone, work_folder
from annotator.jobs.models import Job
from annotator.jobs.selectors import has_worker
from annotator.jobs.services import enqueue
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import BROUGHT, ModelVersion
from annotator.tagging.overlays import top_overlay
from annotator.tagging.selectors import highlighting_of, live_layer
from annotator.training.label_maps import label_map_in, todays_labels
from annotator.training.models import System
from annotator.training.publishing import PublishingJob
from annotator.training.selectors import is_lost, usable_version
from annotator.training.stored_models import store_models
from models_engine.label_mapping import LabelMap, check_own, labels_given
from models_engine.messages import Message, Refusal
from models_engine.relabelling import read_label_map, write_label_map
from models_engine.storage import read_manifest, share_folder
from models_engine.tagger import Tagger
from models_engine.travel.zips import LARGEST_ZIP, unpack_zip


def upload_model(*, project: Project, user: User, file: UploadedFile, label_map: LabelMap) -> Job:
    label_map_in(project, [], label_map)  # Refuses before the file is kept.
    staged = keep_upload(file, max_bytes=LARGEST_ZIP)
    return _adopt(project, user, staged, str(file.name), label_map=label_map)


def copy_model(*, source: Project, project: Project, user: User) -> list[Job]:
    """The source's live models. A slow one comes along only if this server can run it."""
    with naming.using(source.naming):
        layer = live_layer(source)
        own_maps = {
            version: todays_labels(version)
            for version in (layer.version, top_overlay(layer))
            if version and version.kind.trains and not is_lost(version)
            if not version.kind.queue or has_worker(version.kind.queue.name)
        }
    return [
        _adopt(project, user, _staged(v), f"{source.name}: {v.name}", label_map={}, own_map=own_map)
        for v, own_map in own_maps.items()
    ]


@transaction.atomic
def remap_model(*, project: Project, user: User, number: int, label_map: LabelMap) -> Job:
    """Makes a new version in its place, since a version's tags never change."""
    project.lock()
    version = usable_version(project, number)
    if not version.is_uploaded:
        raise Refusal("%(model)s was not uploaded, so it has no mapping.", model=version.name)
    details, allowed = version.details, ("", *project.label_names())
    check_own(label_map, list(details["label_map"]))
    label_map_in(project, [], label_map)
    kept = {own: label for own, label in details["label_map"].items() if label in allowed}
    terms = {"label_map": kept | label_map, "own_map": details["own_map"], "remove": number}
    return _adopt(project, user, _staged(version), details["source"], **terms)


def _staged(version: ModelVersion) -> str:
    """The version itself may be gone by the time that the job runs."""
    staged = f"uploads/{uuid.uuid4().hex}"
    share_folder(in_home(version.path), in_home(staged))
    return staged


def _adopt(project: Project, user: User, staged: str, source: str, **terms: Any) -> Job:
    title = Message("Bring the model %(source)s", source=source)
    params = {"staged": staged, "source": source} | terms
    params["label_map"] = naming.active().coded(terms["label_map"])
    return enqueue(Adopt, project=project, user=user, title=title, params=params)


class Adopt(PublishingJob):
    name = "adopt"
    priority = 1
    start_share = 0.05

    @property
    def _path(self) -> str:
        return f"models/{self.job.pk}/model"

    @property
    def _unpacked(self) -> Path:
        return work_folder(self.job) / self.job.notes["attempt"]

    def start(self) -> FanOut:
        # Imported here, since it loads every engine.
        from models_engine.travel.checking import kind_of

        staged, source = in_home(self.job.params["staged"]), self.job.params["source"]
        self.job.notes["attempt"] = str(self.step.row.lease)
        if staged.is_dir():
            share_folder(staged, self._unpacked)
        elif staged.exists():
            unpack_zip(staged, self._unpacked, source)
        else:
            raise Refusal("%(file)s is no longer on the server. Upload it again.", file=source)
        kind = kind_of(self._unpacked, source)
        if not kind.trains:
            raise Refusal(
                "%(file)s holds a token-classification model. Unpack it on the server, and bring "
                "its folder “model” as such a model.",
                file=source,
            )
        if kind.queue and not has_worker(kind.queue.name):
            raise Refusal(kind.queue.no_worker)
        return FanOut(
            step="examine",
            count=1,
            then="score",
            title=Message("Checking the model"),
            progress=(self.start_share, 0.15),
            queue=kind.queue.name if kind.queue else DEFAULT_QUEUE,
        )

    def examine(self) -> StepDone:
        from models_engine.travel.checking import TRIAL_TEXTS, check_model

        params, folder = self.job.params, self._unpacked
        tagger, manifest = check_model(folder, params["source"]), read_manifest(folder)
        # The zip's own mapping gives the labels that the user knows the model by.
        own_map = params.get("own_map", read_label_map(folder))
        own_map = {label: own_map.get(label, label) for label in manifest["labels"]}
        check_own(params["label_map"], labels_given(own_map))
        chosen = naming.active().named(params["label_map"])
        label_map = label_map_in(self.project, labels_given(own_map), chosen)
        self.step.report(0.5)
        store_models(self.project, {folder: self._path})
        whole_map = {label: label_map.get(own, "") for label, own in own_map.items()}
        write_label_map(in_home(self._path), naming.active().coded(whole_map))
        details = {
            "source": params["source"],
            "own_map": own_map,
            "label_map": label_map,
            "characters_per_second": _speed(tagger, 8 * TRIAL_TEXTS),
            "settings": {"labels": labels_given(label_map), "method": BROUGHT},
        }
        return StepDone(lambda: self._store(manifest["kind"], details))

    def _store(self, engine: str, details: dict[str, Any]) -> None:
        self.project.lock()
        version = self.project.versions.create(
            number=self.project.versions.aggregate(last=Max("number", default=0))["last"] + 1,
            engine=engine,
            path=self._path,
            job=self.job,
            details=details,
            title=self.leaving.title if self.leaving else "",
            kept=True,
            seed_sentences=0,
            seed_characters=0,
        )
        version.systems.create(
            project=self.project, kind=System.Kind.VERSION, name=version.name, path=version.path
        )

    def score(self) -> Outcome:
        newcomer = self.job.versions.get().name
        return self.choose_and_tag(progress_from=0.2, always=False, newcomer=newcomer)

    def wanted_pin(self) -> ModelVersion | None:
        if self.leaving and highlighting_of(self.project).pinned == self.leaving:
            return self.job.versions.get()
        return super().wanted_pin()

    def result(self) -> dict[str, Any]:
        version = self.job.versions.get()
        facts = {"model": version.name, "version": version.number}
        return super().result() | facts | {"label_map": version.details["label_map"]}

    def clean_up(self) -> None:
        staged = in_home(self.job.params["staged"])
        for folder in (staged, work_folder(self.job)):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            staged.unlink()
        super().clean_up()
        if not self.succeeded:
            shutil.rmtree(in_home(self._path).parent, ignore_errors=True)
            self.job.versions.all().delete()


def _speed(tagger: Tagger, texts: tuple[str, ...]) -> float:
    """It sizes the steps of a slow model."""
    started = time.perf_counter()
    tagger.tag(texts)
    return sum(map(len, texts)) / (time.perf_counter() - started)
