"""The jobs that preview, import and remove an upload."""

from collections.abc import Callable
from typing import Any

from annotator.annotation.batches import publish_batch
from annotator.annotation.jobs import CORPUS_LANE
from annotator.common.bulk import let_others_write
from annotator.common.files import in_home
from annotator.corpus.models import Upload, UploadReport
from annotator.exchange import nesting, new_labels
from annotator.exchange.drawn_sentences import add_some_opinions, withdraw_some_opinions
from annotator.exchange.findings import TOTALS
from annotator.exchange.plan import Plan
from annotator.exchange.staging import Stager, discard
from annotator.jobs.kinds import FanOut, Finish, JobKind, StepDone
from annotator.tagging.layer_job import LayerJob
from annotator.tagging.selectors import live_layer
from annotator.tagging.services import add_to_live_layer
from annotator.training.services import refresh_highlights, rescore
from annotator.training.surveying import survey_first_text
from models_engine.messages import Message


class UploadJob(JobKind):
    @property
    def upload(self) -> Upload:
        return self.project.uploads.get(pk=self.job.params["upload"])

    def with_new_labels(self, plan: Plan) -> Plan:
        """The plan that counts, given a first one that has been read through."""
        created = plan.labels_to_create
        return Plan(plan.upload, self.step.report, created).read_through() if created else plan

    def keep_report(self, plan: Plan) -> dict[str, Any]:
        """Gives the findings."""
        error = plan.refusal and plan.refusal.message
        added = list(dict.fromkeys(plan.created.values()))
        found = plan.findings.as_json(plan.labels, added) | {"refusal": error}
        report = {"findings": found, "error": error, "left_out": plan.findings.left_out}
        UploadReport.objects.update_or_create(report, upload=plan.upload)
        return found

    def repeat(self, write: Callable[[], bool]) -> bool:
        """In a transaction each time, until it has nothing left to do. False if it had nothing."""
        has_written = False
        while True:
            with self.step.transaction():
                if not write():
                    return has_written
            has_written = True

    def keep_error(self) -> None:
        """Unless the upload has been read again, or removed, since this job failed."""
        upload = self.project.uploads.filter(job=self.job).first()
        if upload and self.job.error:
            UploadReport.objects.update_or_create({"error": self.job.error}, upload=upload)


class Preview(UploadJob):
    """Reads the whole file and stores nothing. Faults in the file are its result, not its error."""

    name = "preview"

    def start(self) -> Finish:
        plan = self.with_new_labels(Plan(self.upload, self.step.report).read_through())
        return Finish(lambda: self.keep_report(plan))

    def clean_up(self) -> None:
        self.keep_error()


class StagingJob(UploadJob, LayerJob):
    """Stages a plan, tags its text, and shows all of it at once.

    Sentences that were drawn already then take its labels a few at a time, even after a cancel.
    """

    lane = CORPUS_LANE
    start_share = 0.7

    def stage(self, plan: Plan) -> Plan:
        Stager(plan, self.step).stage()
        self.job.notes["builds_on"] = sorted(plan.builds_on)
        return plan

    def tag_staged(self, upload: Upload) -> FanOut:
        self.job.notes["opinion_steps"] = upload.pending_opinions.count()
        self.open_layer(live_layer(self.project).version, [])
        return self.tag(upload.blocks.all(), then="publish", progress_from=self.start_share)

    def publish(self) -> Finish | FanOut:
        if not (steps := self.job.notes.get("opinion_steps")):
            return Finish(lambda: self._conclude(self.show()))
        return FanOut(
            lambda: self.job.notes.update(result=self.show()),
            step="add_opinions",
            count=steps,
            then="finish",
            title=Message("Labelling sentences that were drawn"),
            progress=(0.99, 1.0),
        )

    def add_opinions(self) -> StepDone:
        let_others_write()
        return StepDone(lambda: add_some_opinions(self.upload))

    def finish(self) -> Finish:
        return Finish(lambda: self._conclude(self.job.notes["result"]))

    def _conclude(self, result: dict[str, Any]) -> dict[str, Any]:
        if self.upload.role != Upload.Role.CORPUS:
            rescore(project=self.project)
        return result

    def show(self) -> dict[str, Any]:
        """Adds what is staged to the upload's totals, its sets and the live layer."""
        upload, layer, notes = self.upload, self.layer, self.job.notes
        documents, sentences, characters = (notes["result"][name] for name in TOTALS)
        upload.documents_count += documents
        upload.sentences_count += sentences
        upload.characters += characters
        upload.builds_on = sorted({*upload.builds_on, *notes["builds_on"]} - {upload.pk})
        upload.published = True
        upload.save()
        UploadReport.objects.get_or_create({"findings": notes["result"]}, upload=upload)
        nesting.switch_on_if_asked(upload)
        add_to_live_layer(layer)
        for batch in upload.batches.filter(number=None):
            publish_batch(batch)
        if layer.version != live_layer(self.project).version:
            refresh_highlights(project=self.project, user=None)
        return notes["result"]

    def clean_up(self) -> None:
        super().clean_up()
        upload = self.upload
        if upload.published and not self.succeeded:
            self.repeat(lambda: add_some_opinions(upload))
            rescore(project=self.project)


class Import(StagingJob):
    name = "import"

    def start(self) -> FanOut:
        upload = self.upload
        plan = self.with_new_labels(self.stage(Plan(upload, self.step.report)))
        if plan.created and not plan.refusal:
            with self.step.transaction():
                new_labels.create(upload, plan.labels)
            plan = self.stage(Plan(self.upload, self.step.report, plan.created))
        with self.step.transaction():
            self.job.notes["result"] = self.keep_report(plan)
        if plan.refusal:
            raise plan.refusal
        survey_first_text(self, upload)
        return self.tag_staged(upload)

    def clean_up(self) -> None:
        super().clean_up()
        if not self.upload.published:
            discard(self.upload)
            self.keep_error()


class RemoveUpload(UploadJob):
    """Deletes an upload that is no longer visible."""

    name = "remove-import"
    lane = CORPUS_LANE
    cancellable = False

    def start(self) -> Finish:
        upload = self.upload
        if self.repeat(lambda: withdraw_some_opinions(upload)):
            rescore(project=self.project)
        discard(upload)
        in_home(upload.path).unlink(missing_ok=True)
        return Finish(lambda: {"removed": upload.delete()[0] > 0})

    def clean_up(self) -> None:
        """If it is still there, the supervisor must be able to try again."""
        self.project.uploads.filter(job=self.job).update(removed=False)
