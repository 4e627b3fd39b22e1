"""What the project's records say of how a release was made. None stands for "not measured"."""

from collections import Counter
from collections.abc import Collection
from pathlib import PureWindowsPath
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import translation

from annotator.annotation.models import Item, Revision
from annotator.annotation.splits import TEST, in_use, items_of
from annotator.projects.models import Project
from annotator.quality.agreement import agreement_report
from annotator.tagging.models import ModelVersion
from annotator.training.models import System
from annotator.training.selectors import visible_systems, visible_versions

LANGUAGES = {"zh": "zh-hans", "en": "en"}


def label_facts(project: Project, used: Collection[str]) -> list[dict[str, Any]]:
    """Those in force, and any archived one that people's sentences still have."""
    described = []
    for label in project.labels.all():
        if not label.archived or label.name in used:
            facts: dict[str, Any] = {"name": label.name, "archived": label.archived}
            for key, language in LANGUAGES.items():
                with translation.override(language):
                    facts[key] = {
                        "title": label.shown_title,
                        "description": label.shown_description,
                    }
            described.append(facts)
    return described


def _read_items(project: Project) -> QuerySet[Item]:
    items = items_of(project).filter(current__isnull=False, sentence__retired=False)
    return in_use(project, items, "sentence")


def guideline_facts(project: Project) -> dict[str, Any]:
    """With the versions under which the project's own people read the sentences."""
    own = _read_items(project).exclude(current__kind=Revision.Kind.IMPORT)
    counts = own.values_list("current__guideline_version").annotate(Count("pk"))
    return {
        "version": project.guideline_version,
        "read_under": [{"version": number, "sentences": n} for number, n in sorted(counts)],
    }


def agreement_facts(project: Project) -> dict[str, Any] | None:
    report = agreement_report(project)
    if not report["sentences"]:
        return None
    labels = [{"name": name, "f": each["f"]} for name, each in report["labels"].items()]
    return {name: report[name] for name in ("sentences", "f", "alpha")} | {"labels": labels}


def highlight_facts(project: Project) -> list[dict[str, Any]]:
    """By kind of highlighter, the answers that began from its highlights. "" is for none."""
    answers = project.assignments.filter(
        item__in=_read_items(project), latest__isnull=False, is_check=False
    )
    versions = {version.name: version for version in visible_versions(project)}
    kinds: Counter[tuple[str, str]] = Counter()
    for source, count in answers.values_list("shown_source").annotate(Count("pk")):
        kinds[_kind_of(source, versions.get(source))] += count
    rows = sorted(kinds.items(), key=lambda row: (-row[1], row[0]))
    return [{"kind": kind, "origin": origin, "answers": count} for (kind, origin), count in rows]


def tagger_facts(project: Project, source: str) -> dict[str, Any]:
    """Of a source of the machine's sentences, with its score on the project's own test set."""
    ours = visible_systems(project).filter(kind__in=[System.Kind.VERSION, System.Kind.BASELINE])
    system = ours.filter(name=source).defer("predictions").first()
    version = system.version if system else None
    score: dict[str, Any] = system.scores.get(TEST, {}) if system else {}
    kind, origin = _kind_of(source, version)
    is_scored = score.get("f") is not None and score.get("interval")
    return {
        "kind": kind,
        "origin": origin,
        "trained_on": version.seed_characters if version and version.learns_from_seeds else None,
        "test": {key: score[key] for key in ("f", "interval", "sentences")} if is_scored else None,
    }


def _kind_of(source: str, version: ModelVersion | None) -> tuple[str, str]:
    """With the name of a model from elsewhere, but not the folder or host that it came from."""
    if not version:
        return source, ""
    if not version.is_brought:
        return version.engine, ""
    origin = version.details.get("model") or version.details["source"]
    path = PureWindowsPath(origin)
    return version.engine, path.name if path.anchor else origin
