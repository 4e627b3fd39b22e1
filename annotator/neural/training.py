"""The job that fine-tunes a new neural version."""

from dataclasses import replace
from typing import Any

from annotator.common.files import in_home
from annotator.jobs.kinds import FanOut, Finish, Outcome, StepDone
from annotator.jobs.runner import claimable
from annotator.neural.models import Round
from annotator.neural.selectors import TRAINING_SHARE, neural_versions
from annotator.slow.scoring import Scores
from annotator.slow.tagging import Tagging
from annotator.tagging.taggers import has_files
from annotator.training.run import TrainingRun
from models_engine.method.inputs import TrainingInput
from models_engine.neural.extra import ENGINE
from models_engine.neural.options import NeuralOptions
from models_engine.neural.planning import Pause
from models_engine.registry import ENCODER_QUEUE


class NeuralRun(TrainingRun):
    """It only adds the version. Scoring it, and what follows from that, are jobs of their own."""

    name = "neural-training"
    lane = Tagging.lane_for(ENGINE)
    priority = 3
    recipe_queue = ENCODER_QUEUE.name
    same_input_gives_same_models = False  # It continues the last one.

    def start(self) -> Outcome:
        return self.freeze_input()

    def completed(self, given: TrainingInput) -> TrainingInput:
        params, kept = self.job.params, neural_versions(self.project)
        options = NeuralOptions(
            encoder=params["encoder"],
            minutes=params["minutes"] * TRAINING_SHARE,
            previous=[str(in_home(version.path)) for version in kept if has_files(version.path)],
        )
        return replace(given, engines=(ENGINE,), options={ENGINE: options})

    def recipe_step(self) -> StepDone:
        """Stops at a checkpoint for work on the students' next sentences, and queues behind it."""
        urgent = claimable(ENCODER_QUEUE.name).filter(priority__lt=Scores.priority)

        def report(progress: float) -> None:
            self.step.report(progress)
            if progress and urgent.exists():
                raise Pause

        try:
            self.recipe().run_step(self.job.notes["stage"], self.step.index, report)
        except Pause:
            return FanOut(
                step="recipe_step",
                count=1,
                then=self.job.next_step,
                title=self.job.stage,
                progress=(self.job.stage_from, self.job.stage_to),
                queue=ENCODER_QUEUE.name,
            )
        return StepDone()

    def score(self) -> Outcome:
        def publish() -> dict[str, Any]:
            self.job.versions.update(published=True)
            return {"model": self.job.versions.get().name}

        return Finish(publish)

    def clean_up(self) -> None:
        super().clean_up()
        if self.job.error:
            Round.objects.filter(job=self.job).update(error=self.job.error)
