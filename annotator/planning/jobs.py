"""Measures the learning curve: the training recipe on nested shares of the corrections."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotator.annotation.models import Purpose
from annotator.common.files import in_home
from annotator.corpus.selectors import blocks_of, withdrawn_ids
from annotator.jobs.kinds import FanOut, Finish, JobKind, Outcome, StepDone, work_folder
from annotator.jobs.models import Job
from annotator.planning.models import CurveAttempt, Share
from annotator.tagging.list_files import word_lists_of
from annotator.tagging.services import shards
from annotator.training import scoring
from annotator.training.models import System
from annotator.training.publishing import rescore_all
from annotator.training.run import StoredText, training_input
from annotator.training.selectors import visible_systems
from annotator.training.sets import current_sets, scoring_sets
from annotator.training.stored_models import store_models
from models_engine.messages import Message, Refusal
from models_engine.method.curves import FEWEST_SENTENCES, can_fit, nested_shares
from models_engine.method.recipe import Recipe

_TRAINED = 0.9


def _models_folder(job_id: int) -> str:
    return f"models/curve-{job_id}"


class MeasureCurve(JobKind):
    """Its models are scored like any other, again and again, but never go live."""

    name = "curve"
    lane = "curve"
    priority = 3
    trains = True
    start_share = 0.01

    @property
    def _work_folder(self) -> Path:
        return work_folder(self.job)

    def _recipe_folder(self, characters: int) -> Path:
        return self._work_folder / self.job.notes["attempt"] / str(characters)

    def _recipe(self, characters: int) -> Recipe:
        raw = StoredText(self.job.notes["blocks"], self.job.notes.get("withdrawn", ()))
        return Recipe(self._recipe_folder(characters), raw)

    def start(self) -> Outcome:
        project, sets = self.project, current_sets(self.project)
        self.job.notes["withdrawn"] = withdrawn_ids(project)
        files = project.batches.filter(purpose=Purpose.SEED, upload__isnull=False)
        numbers = set(files.values_list("number", flat=True))
        imported = [index for index, batch in enumerate(sets.batches) if batch[0].batch in numbers]
        whole = training_input(project, sets, word_lists_of(project))
        whole.engines = (self.job.params["engine"],)
        # A folder for each attempt: a worker that lost its lease may still be writing.
        self.job.notes["attempt"] = str(self.step.row.lease)
        sizes = []
        for share in nested_shares(whole.seed_batches, imported):
            characters = sum(len(record.text) for batch in share for record in batch)
            self._recipe_folder(characters).mkdir(parents=True, exist_ok=True)
            with suppress(Refusal):  # Too little is left once dev and test text is taken out.
                Recipe.create(self._recipe_folder(characters), replace(whole, seed_batches=share))
                sizes.append(characters)
        if not can_fit(sizes):
            raise Refusal(
                "A curve needs enough corrections to train on a quarter of them: at least "
                "%(sentences)s sentences, and more if few of them hold entities.",
                sentences=FEWEST_SENTENCES,
            )
        self.job.notes |= {"sizes": sizes, "done": 0, "blocks": shards(blocks_of(project))}
        return self.next_stage()

    def next_stage(self) -> Outcome:
        notes = self.job.notes
        sizes, done = notes["sizes"], notes["done"]
        if done == len(sizes):
            return self._score()
        stage = self._recipe(sizes[done]).next_stage(notes.get("stage"))
        if stage is None:
            notes |= {"done": done + 1, "stage": None}
            return self.next_stage()
        notes["stage"] = stage.name
        begin, end = (
            self.start_share + (_TRAINED - self.start_share) * (done + at) / len(sizes)
            for at in (stage.progress_from, stage.progress_to)
        )
        return FanOut(
            step="recipe_step",
            count=stage.steps,
            then="next_stage",
            title=Message("Model %(number)s of %(count)s", number=done + 1, count=len(sizes)),
            progress=(begin, end),
        )

    def recipe_step(self) -> StepDone:
        notes = self.job.notes
        recipe = self._recipe(notes["sizes"][notes["done"]])
        recipe.run_step(notes["stage"], self.step.index, self.step.report)
        return StepDone()

    def _score(self) -> Finish:
        sets = scoring_sets(self.project)
        # The versions too: held-out text has grown since they were last scored.
        rescore_all(self, visible_systems(self.project), sets)
        systems = {}
        for characters in self.job.notes["sizes"]:
            path = f"{_models_folder(self.job.pk)}/{characters}"
            [model] = self._recipe(characters).results()
            store_models(self.project, {model.folder: path})
            systems[characters] = System(project=self.project, kind=System.Kind.SHARE, path=path)
            scoring.rescore(systems[characters], sets, lambda _: self.step.report(1.0))
        return Finish(lambda: self._publish(systems))

    def _publish(self, systems: dict[int, System]) -> dict[str, Any]:
        self.project.systems.filter(kind=System.Kind.SHARE).delete()
        engine = self.job.params["engine"]
        for characters, system in systems.items():
            system.save()
            Share.objects.create(system=system, job=self.job, engine=engine, characters=characters)
        return {"engine": engine, "characters": list(systems)}

    def clean_up(self) -> None:
        shutil.rmtree(self._work_folder, ignore_errors=True)
        if self.job.state != Job.State.CANCELLED:
            asked = {"asked_at": self.job.created_at}
            CurveAttempt.objects.update_or_create(project=self.project, defaults=asked)
        # The models before the last stay on disk: another job may be scoring them just now.
        jobs = self.project.jobs.filter(kind=self.name, pk__lte=self.job.pk)
        kept = set(jobs.filter(state=Job.State.SUCCEEDED).values_list("pk", flat=True)[:2])
        for job_id in set(jobs.values_list("pk", flat=True)) - kept:
            shutil.rmtree(in_home(_models_folder(job_id)), ignore_errors=True)
