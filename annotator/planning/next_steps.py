"""What the supervisor can usefully do next."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from annotator.annotation.alone import has_text_to_draw, works_alone
from annotator.annotation.assigning import unreachable_items
from annotator.annotation.drawing import undrawn
from annotator.annotation.jobs import GiveDocuments
from annotator.annotation.models import Purpose
from annotator.annotation.selectors import queue_of
from annotator.annotation.sizes import entity_counts, in_review, of_set, settled, sizes_in_use
from annotator.guideline.selectors import open_question_count
from annotator.jobs.models import Job
from annotator.planning.advice import Target
from annotator.planning.jobs import MeasureCurve
from annotator.planning.models import CurveAttempt
from annotator.planning.outlook import Outlook
from annotator.planning.proposal import Proposal, proposals
from annotator.projects.models import Project
from annotator.training.run import TrainingRun
from annotator.training.selectors import last_quick_version, lost_versions, visible_versions
from models_engine.messages import Message
from models_engine.method.curves import FEWEST_SENTENCES
from models_engine.method.inputs import LEAST_ENTITIES, LEAST_SENTENCES

_GROWTH_WORTH_TRAINING = 1.25
_GROWTH_AT_A_BATCHS_END = 1.02
_SMALLEST_SET = 200
"""In characters. No set is advised where so little is left to draw it from."""
_DRAW_A_TEST_SET = Message("Set some text aside as a test, to get scores that you can quote.")
_AWAITED = ("import", "draw", GiveDocuments.name, TrainingRun.name, MeasureCurve.name)


class NextStep(NamedTuple):
    step: str
    text: Message


def next_steps(project: Project) -> list[NextStep]:
    """The most useful first; never empty."""
    state = _State(project)
    return list(state.pressing_steps()) or [state.step_when_all_is_done()]


def first_steps(project: Project) -> list[tuple[str, bool]]:
    """A new project's steps in order, each with whether it is done. None once it has been round."""
    if last_quick_version(project) or project.exports.exists():
        return []
    state = _State(project)
    has_text = bool(state.sizes) or undrawn(project).exists()
    is_corrected = state.has_begun and not state.waiting
    if state.is_alone:
        is_corrected = has_text and not state.waiting and not has_text_to_draw(project)
        return [("upload", has_text), ("correct", is_corrected), ("export", False)]
    return [
        ("upload", has_text),
        ("add_people", True),
        ("draw_test_set", state.has(Purpose.TEST)),
        ("draw", state.has_begun),
        ("correct", is_corrected),
        ("train", False),
        ("export", False),
    ]


class _State:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.sizes = [size for size in sizes_in_use(project) if size.sentences.total()]
        seeds = of_set(self.sizes, Purpose.SEED)
        self.seed_sentences = sum(settled(size.sentences) for size in seeds)
        self.seed_characters = sum(settled(size.characters) for size in seeds)
        self.has_begun = any(size.batch.upload_id is None for size in seeds)
        self.is_alone = works_alone(project)
        trained = last_quick_version(project)
        self.trained_on = trained.seed_characters if trained else 0
        self.jobs = list(project.jobs.filter(state__in=Job.UNFINISHED, kind__in=_AWAITED))
        self.unreachable = unreachable_items(project)
        self.waiting = queue_of(project).exclude(item__in=self.unreachable).count()

    def pressing_steps(self) -> Iterator[NextStep]:
        project = self.project
        if questions := open_question_count(project):
            text = Message("Answer the students' questions (%(count)s).", count=f"{questions:,}")
            yield NextStep("answer_questions", text)
        if disputed := sum(in_review(size.sentences) for size in self.sizes):
            text = Message(
                "Decide the sentences on which people disagree (%(count)s). Until then they "
                "teach no model.",
                count=f"{disputed:,}",
            )
            yield NextStep("adjudicate", text)
        if lost := lost_versions(project):
            text = Message(
                "The files of the live model %(model)s are missing or damaged. Train again.",
                model=lost[0].name,
            )
            yield NextStep("train", text)
        elif self._is_training_due():
            text = Message(
                "Let the machine learn from %(characters)s newly corrected characters, and tag "
                "the corpus again.",
                characters=f"{self.seed_characters - self.trained_on:,}",
            )
            yield NextStep("train", text)
        if self.is_alone:
            yield from self._steps_alone()
        elif not self.has_begun and not self.jobs and undrawn(project).exists():
            yield from self._steps_before_the_first_batch()
        if self.waiting and not self.is_alone:
            text = Message(
                "Sentences are waiting at the desk. Corrections still wanted: %(count)s.",
                count=f"{self.waiting:,}",
            )
            yield NextStep("correct", text)
        if stuck := self.unreachable.filter(current=None).count():
            text = Message(
                "Tag the sentences that nobody is left to answer (%(count)s), or add people.",
                count=f"{stuck:,}",
            )
            yield NextStep("tag_unreachable", text)
        if self.jobs:
            yield NextStep("wait", Message("Wait for this job: %(job)s.", job=self.jobs[-1].title))
        elif self.has_begun and self.trained_on and self._lacks(Purpose.TEST):
            yield NextStep("draw_test_set", _DRAW_A_TEST_SET)

    def _steps_alone(self) -> Iterator[NextStep]:
        """The desk draws for them, so work is always waiting, even when it no longer pays."""
        has_more = has_text_to_draw(self.project)
        if not has_more and not self.waiting:
            return
        advised = self.step_when_all_is_done() if has_more and not self.jobs else None
        if advised and advised.step == "export":
            yield advised
        text = Message(
            "Correct sentences at the desk. It chooses them for you, and learns as you go."
        )
        yield NextStep("correct", text)
        if advised and advised.step in ("measure_curve", "unpin"):
            yield advised
        if not self.sizes:
            text = Message("If others will correct with you, add them first.")
            yield NextStep("add_people", text)

    def _steps_before_the_first_batch(self) -> Iterator[NextStep]:
        """Sets that are drawn later come from what selection has left, which is easier."""
        proposed = self._proposed
        if self._lacks(Purpose.TEST):
            text = Message(
                "First set some text aside as a test, which no model learns from. Proposed: "
                "%(characters)s characters; readers for each sentence: %(annotators)s.",
                characters=f"{proposed[Purpose.TEST].characters:,}",
                annotators=proposed[Purpose.TEST].annotators,
            )
            yield NextStep("draw_test_set", text)
        if self._lacks(Purpose.DEV):
            text = Message(
                "Set some more aside to choose the best model by: the dev set. Proposed: "
                "%(characters)s characters.",
                characters=f"{proposed[Purpose.DEV].characters:,}",
            )
            yield NextStep("draw_dev_set", text)
        if not self.has(Purpose.SEED):
            yield NextStep("draw", Message("Hand out a first batch of sentences to correct."))

    def step_when_all_is_done(self) -> NextStep:
        project = self.project
        if not undrawn(project).exists():
            if not project.batches.filter(upload=None).exists():
                text = Message("Upload the text that you want annotated.")
                return NextStep("upload", text)
            return NextStep(
                "export", Message("Export the corpus: no sentence is left to hand out.")
            )
        if not self.seed_sentences:
            return NextStep("draw", Message("Hand out a first batch of sentences to correct."))
        if not self.trained_on:
            return NextStep(
                "draw", Message("Hand out another batch: too little is corrected to train.")
            )
        outlook = Outlook(project)
        if pin := outlook.pin:
            if pin.reaches(project.target_f):
                return NextStep("export", Message("Export the corpus: the target F is reached."))
            text = Message(
                "Unpin %(model)s, or export with it: while it is pinned, more corrections bring "
                "no better highlights.",
                model=pin.model,
            )
            return NextStep("unpin", text)
        if outlook.flatters:
            return NextStep("draw_test_set", _DRAW_A_TEST_SET)
        advice = outlook.advice
        if advice is None and self._can_measure():
            text = Message("Measure the learning curve, to see whether more correcting pays.")
            return NextStep("measure_curve", text)
        if advice and advice.state == Target.REACHED:
            return NextStep("export", Message("Export the corpus: the target F is reached."))
        if advice and advice.says_stop:
            text = Message("Export the corpus: more correcting would hardly raise F.")
            return NextStep("export", text)
        return NextStep("draw", Message("Hand out another batch: the target F is not reached yet."))

    @cached_property
    def _proposed(self) -> dict[str, Proposal]:
        return proposals(self.project)

    def _lacks(self, purpose: str) -> bool:
        if self.has(purpose):
            return False
        return self._proposed[purpose].characters >= _SMALLEST_SET

    def has(self, purpose: str) -> bool:
        return bool(of_set(self.sizes, purpose))

    def _is_training_due(self) -> bool:
        growth = _GROWTH_WORTH_TRAINING if self.waiting else _GROWTH_AT_A_BATCHS_END
        return (
            self.seed_sentences >= LEAST_SENTENCES
            and self.seed_characters >= growth * self.trained_on
            and not any(job.kind == TrainingRun.name for job in self.jobs)
            and entity_counts(self.project, [Purpose.SEED]).total() >= LEAST_ENTITIES
        )

    def _can_measure(self) -> bool:
        """Not if it was tried since the last training: it would end the same way."""
        tried = CurveAttempt.objects.filter(project=self.project)
        trained = visible_versions(self.project).filter(seed_sentences__gt=0).first()
        is_tried = trained and tried.filter(asked_at__gt=trained.created_at).exists()
        return self.seed_sentences >= FEWEST_SENTENCES and not is_tried
