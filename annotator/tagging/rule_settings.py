"""What the first highlighter knows of a project: its types' labels, patterns and a survey."""

from typing import Any

from annotator.projects import naming
from annotator.projects.models import Project
from annotator.projects.naming import Naming
from annotator.tagging.models import RuleSettings
from models_engine.lexicon.labels import propose_labels
from models_engine.lexicon.rules_types import TYPES, chosen_labels

PATTERN_FIELDS = ("text", "label", "is_regex", "inside_only")


def settings_of(project: Project) -> RuleSettings:
    """Unsaved if the project has none yet."""
    return RuleSettings.objects.filter(project=project).first() or RuleSettings(project=project)


def label_titles(project: Project) -> dict[str, str]:
    """By name, for the labels in force."""
    return dict(project.labels.filter(archived=False).values_list("name", "title"))


def rule_labels(project: Project) -> list[dict[str, Any]]:
    """Each `type` with its `label` in force, and the one that is `proposed`."""
    titles = label_titles(project)
    # By today's names, also while a job sees the labels by their codes.
    now, code = Naming(naming.active().changes), naming.active().code
    called = {now.name(code(label)): label for label in titles}
    found = propose_labels(TYPES, list(called), {name: titles[called[name]] for name in called})
    proposed = {kind: called.get(name or "") for kind, name in found.items()}
    labels = chosen_labels(proposed, settings_of(project).chosen, titles)
    return [{"type": name, "label": labels[name], "proposed": proposed[name]} for name in TYPES]


def rule_mapping(project: Project) -> dict[str, str | None]:
    return {row["type"]: row["label"] for row in rule_labels(project)}


def rule_options(project: Project) -> dict[str, Any]:
    """For `untrained_tagger`."""
    patterns = list(project.patterns.values(*PATTERN_FIELDS))
    return {
        "mapping": rule_mapping(project),
        "patterns": patterns,
        "survey": settings_of(project).survey,
    }
