"""Finished exports: what each holds, and keeping or deleting it."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.annotation.models import Purpose
from annotator.annotation.splits import IN_NO_SET
from annotator.annotation.tags import PERSON
from annotator.common.files import in_home
from annotator.exchange.filtering import Filters
from annotator.exchange.models import ExportFile
from annotator.projects import audit
from annotator.projects.models import Project
from models_engine.formats.nesting import INNERMOST, OUTER
from models_engine.messages import Message, Refusal
from models_engine.text.records import HELD_BACK

_SETS = {
    Purpose.SEED.value: Message("Seed set"),
    Purpose.DEV.value: Message("Dev set"),
    Purpose.TEST.value: Message("Test set"),
    IN_NO_SET: Message("In no set"),
    HELD_BACK: Message("Held back: untagged or repeated dev and test text"),
}
_LAYERS = {
    OUTER: Message("Only the outer names."),
    INNERMOST: Message("Only the innermost names."),
}
_LONGEST_FILTERS_IN_NAME = 50


def export_path(job_id: int) -> Path:
    return in_home(f"exports/{job_id}/corpus")


def available_exports(project: Project) -> list[ExportFile]:
    """The newest first. The rows of the others stay, so that their links can say why."""
    exports = project.exports.select_related("job")
    return [export for export in exports if export_path(export.job_id).exists()]


def summary_of(export: ExportFile) -> list[Message]:
    """Its filters, and how right its tags probably are."""
    if "filters" not in export.job.params:
        return []
    filters = list(_described(export)) or [Message("No filter: the whole corpus.")]
    if estimate := export.estimate:
        return [*filters, described_estimate(estimate)]
    if not export.by_model:
        return [*filters, Message("People have read every sentence, so no F is estimated.")]
    return [*filters, Message("Its F has not been estimated. That takes a corrected test set.")]


def described_estimate(estimate: Mapping[str, Any]) -> Message:
    return Message(
        "Estimated F: %(f)s (95%% range %(low)s–%(high)s); of the machine's sentences alone: "
        "%(machine)s. It rests on %(sentences)s corrected sentences that no model chose or learnt.",
        sentences=f"{estimate['sentences']:,}",
        **{name: _points(estimate[name]) for name in ("f", "low", "high")},
        machine=_points(estimate["machine_tagged"]["f"]),
    )


def _points(share: float) -> str:
    return f"{100 * share:.1f}"


def _described(export: ExportFile) -> Iterator[Message]:
    filters = Filters(**export.filters)
    if filters.tagged_by == PERSON:
        yield Message("Only sentences that people tagged.")
    elif filters.tagged_by:
        yield Message("Only sentences that a model tagged.")
    if filters.sets:
        sets, *others = (_SETS[name] for name in filters.sets)
        for other in others:
            sets = Message("%(first)s; %(second)s", first=sets, second=other)
        yield Message("Only these sets: %(sets)s.", sets=sets)
    if filters.domains:
        yield Message("Only these domains: %(domains)s.", domains=", ".join(filters.domains))
    if filters.min_confidence:
        percent = f"{100 * filters.min_confidence:g}"
        yield Message("Only where the model is at least %(percent)s%% sure.", percent=percent)
    if layer := _LAYERS.get(export.job.params.get("nesting")):
        yield layer


def file_stem(export: ExportFile) -> str:
    """The filters and the estimate go with the file, whatever its format has room for."""
    filters = Filters(**export.filters)
    sure = f"sure{100 * filters.min_confidence:g}" if filters.min_confidence else ""
    chosen = "-".join(filter(None, [filters.tagged_by, *filters.sets, sure, *filters.domains]))
    f = f"F{_points(export.estimate['f'])}" if export.estimate else ""
    name = export.title or f"{export.project.name}-{export.job_id}"
    return "-".join(filter(None, [name, chosen[:_LONGEST_FILTERS_IN_NAME], f]))


def kept_path(export: ExportFile) -> Path:
    """For a download, after which it is never pruned."""
    _require_file(export)
    ExportFile.objects.filter(pk=export.pk).update(kept=True)
    return export_path(export.job_id)


@transaction.atomic
def describe_export(*, export: ExportFile, user: User, changes: Mapping[str, Any]) -> ExportFile:
    _require_file(export)
    if changed := audit.apply_changes(export, changes):
        what = Message("Changed %(name)s (%(changes)s).", name=export.job.title, changes=changed)
        audit.record(export.project, user, what)
    return export


def delete_export(*, export: ExportFile, user: User) -> None:
    _require_file(export)
    try:
        shutil.rmtree(export_path(export.job_id).parent)
    except PermissionError:  # On Windows.
        raise Refusal("It is being downloaded. Try again when that has ended.") from None
    what = Message("Deleted %(name)s.", name=export.title or export.job.title)
    audit.record(export.project, user, what)


def _require_file(export: ExportFile) -> None:
    if not export_path(export.job_id).exists():
        raise Refusal("This export has been removed to save space. Export the corpus again.")
