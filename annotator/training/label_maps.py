"""What another system's labels become in a project: a brought model's, or an outside system's."""

from collections.abc import Mapping, Sequence

from annotator.common.files import in_home
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.rule_settings import label_titles
from models_engine.label_mapping import LabelMap, label_map_for
from models_engine.relabelling import read_label_map


def label_map_in(project: Project, own: Sequence[str], chosen: Mapping[str, str]) -> LabelMap:
    titles = label_titles(project)
    return label_map_for(own, list(titles), chosen, titles)


def todays_labels(version: ModelVersion) -> LabelMap:
    """What the labels in its files are called now, for use outside its project."""
    now, own = naming.active().label_map, read_label_map(in_home(version.path))
    return {label: now.get(code, code) for label, code in own.items()} or now
