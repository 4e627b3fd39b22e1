"""The jobs that find, and then import, the rows that earlier releases left unread."""

from typing import Any

from django.db.models import QuerySet

from annotator.annotation.jobs import CORPUS_LANE
from annotator.corpus.models import Upload, UploadReport
from annotator.exchange import cut_rows
from annotator.exchange.cut_tables import cuts_in
from annotator.exchange.findings import COUNTS, TOTALS
from annotator.exchange.importing import StagingJob
from annotator.exchange.rest_plan import RestPlan, stand_in_for
from annotator.exchange.staging import discard
from annotator.jobs.kinds import FanOut, Finish, JobKind, StepDone
from models_engine.messages import Message, Refusal

_STAGED = (
    "documents",
    "blocks",
    "batches",
    "revisions",
    "suggestions",
    "words",
    "held_back",
    "pending_opinions",
)


class FindMissingRows(JobKind):
    """In the imports' lane, so that it also sees those that were running during the upgrade."""

    name = "find-missing-rows"
    runs_when_archived = True
    lane = CORPUS_LANE
    start_share = 0.0

    def start(self) -> FanOut:
        unchecked = self.project.uploads.filter(missing_rows=None)
        ids = self.job.notes["uploads"] = list(unchecked.values_list("pk", flat=True))
        title = Message("Reading the files")
        return FanOut(step="count", count=len(ids), then="finish", title=title, progress=(0, 1))

    def count(self) -> StepDone:
        uploads = self.project.uploads.filter(pk=self.job.notes["uploads"][self.step.index])
        rows = sum(map(self._missing_in, uploads.filter(published=True)))
        return StepDone(lambda: uploads.update(missing_rows=rows))

    def _missing_in(self, upload: Upload) -> int:
        try:
            cuts = cuts_in(upload)
        except (FileNotFoundError, Refusal):  # Lost or damaged since, as the doctor reports.
            return 0
        if not cuts:
            return 0
        plan = RestPlan(stand_in_for(upload), cuts, self.step.report)
        plan.read_through()
        # Where today's reader gives up, importing the rows says why.
        return plan.rows or sum(cut.is_certain for cut in cuts.values() if plan.refusal)

    def finish(self) -> Finish:
        cut = self.project.uploads.filter(missing_rows__gt=0)
        return Finish(lambda: {"cut_short": list(cut.values_list("pk", flat=True))})


class ImportMissingRows(StagingJob):
    """Stages them under an upload of their own, and then hands them to the one that lacks them."""

    name = "import-missing-rows"

    @property
    def _stand_ins(self) -> QuerySet[Upload]:
        return self.project.uploads.filter(completes=self.job.params["upload"])

    def start(self) -> FanOut:
        upload = self.upload
        stand_in = self._stand_ins.first() or stand_in_for(upload)
        with self.step.transaction():
            stand_in.save()
        plan = RestPlan(stand_in, cuts_in(upload), self.step.report)
        self.stage(plan)
        if plan.refusal:
            raise plan.refusal
        with self.step.transaction():
            found = self.keep_report(plan)
        self.job.notes["result"] = found | {"import": upload.pk, "rows": plan.rows}
        self.job.notes["cut_rows"] = plan.cut_rows
        return self.tag_staged(stand_in)

    def show(self) -> dict[str, Any]:
        upload, stand_in = self.upload, self._stand_ins.get()
        for rows in _STAGED:
            getattr(stand_in, rows).update(upload=upload)
        before = upload.documents_count, upload.sentences_count, upload.characters
        UploadReport.objects.get_or_create(upload=upload)
        result = super().show()
        upload.refresh_from_db()
        upload.missing_rows = 0
        result["summary"] = [
            Message("Missing rows, imported later: %(count)s.", count=result["rows"]),
            *(cut_rows.complete(cut_rows.CutRow(*r), upload) for r in self.job.notes["cut_rows"]),
            *result["summary"],
        ]
        upload.save()
        after = upload.documents_count, upload.sentences_count, upload.characters
        result |= {name: new - old for name, old, new in zip(TOTALS, before, after, strict=True)}
        _add_to_report(upload, result, stand_in.report.left_out)
        stand_in.delete()
        return result

    def clean_up(self) -> None:
        super().clean_up()
        for stand_in in self._stand_ins:
            discard(stand_in)
            stand_in.delete()


def _add_to_report(upload: Upload, found: dict[str, Any], left_out: list[Message]) -> None:
    """The problems and notes are now those of the whole file."""
    report = UploadReport.objects.get(upload=upload)
    totals = {name: report.findings.get(name, 0) + found[name] for name in COUNTS}
    report.findings, report.left_out = found | totals, left_out
    report.save()
