"""Rows may each be sound and yet not fit together. Using them once finds that out."""

from collections.abc import Callable

from annotator.common.files import in_home
from annotator.exchange.snapshot import Snapshot
from annotator.projects.models import Project
from annotator.tagging.listed import listed_spans
from annotator.tagging.models import ModelVersion
from annotator.tagging.taggers import has_files
from models_engine import llm
from models_engine.messages import Refusal
from models_engine.storage import read_manifest


def try_out(project: Project, report: Callable[[float], None]) -> None:
    """Raises what `project_file.reading` takes for damage."""
    if not (project.name and project.label_names() and project.guideline_versions.exists()):
        raise ValueError
    if any(layer.version and layer.version.is_slow for layer in project.layers.all()):
        raise ValueError
    _check_models(project, lambda share: report(share / 2))
    listed_spans(project, [project.name])
    for record in Snapshot(project).records((), lambda share: report((1 + share) / 2)):
        if not all(0 <= span.start < span.end <= len(record.text) for span in record.spans):
            raise ValueError


def _check_models(project: Project, report: Callable[[float], None]) -> None:
    """Compiled code trusts a model's arrays."""
    # Imported here, since it loads every engine.
    from models_engine.travel.checking import check_model

    models: set[tuple[str, ModelVersion | None]]
    models = {(version.path, version) for version in project.versions.all()}
    models |= {(system.path, system.version) for system in project.systems.only("path", "version")}
    for done, (path, version) in enumerate(models):
        report(done / len(models))
        if not has_files(path):
            continue
        if version and not _can_check(version):
            if read_manifest(in_home(path))["kind"] != version.engine:
                raise ValueError
            continue
        try:
            check_model(in_home(path))
        except Refusal as refusal:
            raise ValueError from refusal


def _can_check(version: ModelVersion) -> bool:
    """Not a language model, which has no arrays, nor one whose libraries are not installed."""
    try:
        version.kind.require()
    except Refusal:
        return False
    return version.engine != llm.ENGINE
