"""What a project has told the first highlighter: the labels of its types, and patterns."""

from typing import Any

from annotator.projects.models import Project
from annotator.tagging.models import RuleSettings
from models_engine.lexicon.labels import propose_labels
from models_engine.lexicon.rules_types import TYPES

PATTERN_FIELDS = ("text", "label", "is_regex", "inside_only")


def settings_of(project: Project) -> RuleSettings:
    """Unsaved if the project has none yet."""
    return RuleSettings.objects.filter(project=project).first() or RuleSettings(project=project)


def label_titles(project: Project) -> dict[str, str]:
    """By name, for the labels in force."""
    return dict(project.labels.filter(archived=False).values_list("name", "title"))


def rule_labels(project: Project) -> list[dict[str, Any]]:
    """Each `type` with its `label` in force, and the one that is `proposed`."""
    titles, chosen = label_titles(project), settings_of(project).chosen
    rows = []
    for name, proposed in propose_labels(TYPES, list(titles), titles).items():
        is_chosen = name in chosen and chosen[name] in (None, *titles)
        label = chosen[name] if is_chosen else proposed
        rows.append({"type": name, "label": label, "proposed": proposed})
    return rows


def rule_mapping(project: Project) -> dict[str, str | None]:
    return {row["type"]: row["label"] for row in rule_labels(project)}


def rule_options(project: Project) -> dict[str, Any]:
    """For `untrained_tagger`."""
    patterns = list(project.patterns.values(*PATTERN_FIELDS))
    return {"mapping": rule_mapping(project), "patterns": patterns}
