"""A training run: the engine's recipe, step by step on any worker, then scoring and publishing."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import Max

from annotator.annotation.sizes import corrected_characters
from annotator.annotation.splits import DEV, barred_fingerprints
from annotator.common.files import in_home
from annotator.corpus.models import Block
from annotator.corpus.selectors import block_texts, blocks_of, withdrawn_ids
from annotator.jobs.kinds import DEFAULT_QUEUE, FanOut, Finish, Outcome, StepDone, work_folder
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.list_files import read_lists, word_lists_of
from annotator.tagging.models import WordListFile
from annotator.tagging.services import shards
from annotator.training.frozen import as_changes, frozen_ids
from annotator.training.models import FrozenSeeds, System, TrainingTrigger
from annotator.training.publishing import PublishingJob
from annotator.training.repeats import DIGEST, input_digest, repeated_run
from annotator.training.sets import Sets, current_sets
from annotator.training.stored_models import store_models
from annotator.training.teaching import taught_by, teachers_of
from models_engine.messages import Message, Refusal
from models_engine.method.inputs import TrainingInput
from models_engine.method.recipe import Recipe, TrainedModel
from models_engine.method.workspace import check_input
from models_engine.storage import remove_drafts

_RECIPE_SHARE = 0.75


class StoredText:
    """The corpus as the recipe's `RawText`."""

    def __init__(self, block_ids: Sequence[Sequence[int]], withdrawn: Iterable[int]) -> None:
        self._block_ids, self._withdrawn = block_ids, set(withdrawn)
        self.shard_count = len(block_ids)

    def shard(self, index: int) -> list[str]:
        blocks = self._block_ids[index]
        return [text for block_id in blocks for text in block_texts(block_id, self._withdrawn)]


def training_input(project: Project, sets: Sets, lists: Sequence[WordListFile]) -> TrainingInput:
    return TrainingInput(
        labels=project.label_names(),
        seed_batches=[[seed.record for seed in batch] for batch in sets.batches],
        dev=[s.record for s in sets.tuning] if sets.tuning_name == DEV else None,
        word_lists=read_lists(lists),
        excluded=barred_fingerprints(project),
    )


class TrainingRun(PublishingJob):
    name = "training"
    trains = True
    start_share = 0.01
    recipe_queue = DEFAULT_QUEUE
    same_input_gives_same_models = True

    @property
    def _folder(self) -> str:
        return f"models/{self.job.pk}"

    @property
    def _work_folder(self) -> Path:
        return work_folder(self.job)

    def recipe(self) -> Recipe:
        blocks = shards(Block.objects.filter(pk__in=frozen_ids(self.job.pk, "blocks")))
        raw = StoredText(blocks, self.job.notes.get("withdrawn", ()))
        return Recipe(self._work_folder / self.job.notes["attempt"], raw)

    def start(self) -> Outcome:
        with self.step.transaction():
            corrected = corrected_characters(self.project)
            TrainingTrigger.objects.filter(project=self.project).update(characters=corrected)
        return self.freeze_input()

    def completed(self, given: TrainingInput) -> TrainingInput:
        """With what is particular to this kind of run."""
        params, teachers = self.job.params, teachers_of(self.project, given)
        self.job.notes["teachers"] = [version.name for version in teachers]
        return replace(
            given,
            engines=tuple(params["engines"]),
            method=params["method"],
            iterate=params["iterate"],
            taught=taught_by(teachers),
        )

    def freeze_input(self) -> Outcome:
        project = self.project
        self.job.notes["withdrawn"] = withdrawn_ids(project)
        sets = current_sets(project)
        lists = word_lists_of(project)
        given = self.completed(training_input(project, sets, lists))
        try:
            check_input(given)
        except Refusal:
            if self.job.created_by:
                raise
            # Work was withdrawn while the run waited, and nobody asked for it.
            return Finish(lambda: {"models": []})
        if self.same_input_gives_same_models:
            self.job.notes[DIGEST] = input_digest(project, sets, lists, given)
            # A run starts by itself only for new work, or to replace a lost model.
            if self.job.created_by and (earlier := repeated_run(self.job, self.job.notes[DIGEST])):
                self.job.notes["chosen_on"] = sets.tuning_name
                return Finish(lambda: self._result_of(earlier, is_repeat=True))
        # A folder for each attempt: a worker that lost its lease may still be writing.
        self.job.notes["attempt"] = str(self.step.row.lease)
        self._work_folder.mkdir(parents=True, exist_ok=True)
        Recipe.create(self._work_folder / self.job.notes["attempt"], given)
        unlearnt = given.excluded | {sentence.fingerprint for sentence in sets.tuning}
        frozen = as_changes(
            self.job,
            {
                "learnt": {seed.fingerprint for seed in sets.seeds} - unlearnt,
                "seed_revisions": [seed.revision_id for seed in sets.seeds],
                "dev_revisions": [sentence.revision_id for sentence in sets.tuning],
                "blocks": list(blocks_of(project).values_list("pk", flat=True)),
            },
        )
        frozen |= {
            "word_lists": [file.pk for file in lists],
            "labels": given.labels,
            "sentences": len(sets.seeds),
            "characters": sum(len(seed.record.text) for seed in sets.seeds),
        }
        with self.step.transaction():
            FrozenSeeds.objects.update_or_create(job=self.job, defaults=frozen)
        return self.next_stage()

    def next_stage(self) -> Outcome:
        recipe = self.recipe()
        stage = recipe.next_stage(self.job.notes.get("stage"))
        if stage is None:
            return self._register(recipe.results())
        self.job.notes["stage"] = stage.name
        share = _RECIPE_SHARE - self.start_share
        begin, end = (
            self.start_share + share * at for at in (stage.progress_from, stage.progress_to)
        )
        return FanOut(
            step="recipe_step",
            count=stage.steps,
            then="next_stage",
            title=stage.title,
            progress=(begin, end),
            queue=self.recipe_queue,
        )

    def recipe_step(self) -> StepDone:
        self.recipe().run_step(self.job.notes["stage"], self.step.index, self.step.report)
        return StepDone()

    def _register(self, models: Sequence[TrainedModel]) -> FanOut:
        kept = {
            folder: f"{self._folder}/{model.engine}-{index}"
            for model in models
            for index, folder in enumerate([model.folder, *(c.folder for c in model.components)])
        }
        store_models(self.project, kept)
        return FanOut(
            lambda: self._store_versions(models, kept),
            step="score",
            count=1,
            then="publish",
            title=Message("Scoring the models"),
            progress=(_RECIPE_SHARE, 0.8),
        )

    def _store_versions(self, models: Sequence[TrainedModel], kept: dict[Path, str]) -> None:
        frozen = self.job.frozen_seeds
        last = self.project.versions.aggregate(last=Max("number", default=0))["last"]
        for number, model in enumerate(models, start=last + 1):
            version = self.project.versions.create(
                number=number,
                engine=model.engine,
                path=kept[model.folder],
                job=self.job,
                details=model.details | {"teachers": self.job.notes.get("teachers", [])},
                seed_sentences=frozen.sentences,
                seed_characters=frozen.characters,
            )
            add = version.systems.create
            add(
                project=self.project, kind=System.Kind.VERSION, name=version.name, path=version.path
            )
            for part in model.components:
                add(
                    project=self.project,
                    kind=System.Kind.COMPONENT,
                    name=part.name,
                    title=part.title,
                    path=kept[part.folder],
                    weight=part.weight,
                )

    def score(self) -> Outcome:
        return self.choose_and_tag(progress_from=0.8, always=False)

    def result(self) -> dict[str, Any]:
        return self._result_of(self.job, is_repeat=False)

    def _result_of(self, run: Job, *, is_repeat: bool) -> dict[str, Any]:
        systems = self.project.systems.filter(version__job=run, kind=System.Kind.VERSION)
        models = [
            {"name": name, "f": {on: scores[on]["f"] for on in scores}}
            for name, scores in systems.values_list("name", "scores")
        ]
        return super().result() | {"models": models, "went_live": False, "unchanged": is_repeat}

    def clean_up(self) -> None:
        # Files first: on a full disk the database needs their room.
        shutil.rmtree(self._work_folder, ignore_errors=True)
        if self.succeeded:
            remove_drafts(in_home(self._folder))
        else:
            shutil.rmtree(in_home(self._folder), ignore_errors=True)
        super().clean_up()
        if not self.succeeded:
            self.job.versions.all().delete()
            FrozenSeeds.objects.filter(job=self.job).delete()
