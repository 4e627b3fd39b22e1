"""What another system's labels become in a project: a brought model's, or an outside system's."""

from collections.abc import Mapping, Sequence

from annotator.projects.models import Project
from annotator.tagging.rule_settings import label_titles
from models_engine.label_mapping import LabelMap, label_map_for


def label_map_in(project: Project, own: Sequence[str], chosen: Mapping[str, str]) -> LabelMap:
    titles = label_titles(project)
    return label_map_for(own, list(titles), chosen, titles)
