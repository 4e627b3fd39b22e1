"""The tagger behind a layer, loaded once in each process."""

import json
import threading
from functools import lru_cache

from annotator.common.files import in_home
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.compiled import compiled_lexicon
from annotator.tagging.list_files import ListFile, read_lists, word_lists_of
from annotator.tagging.models import ModelVersion
from annotator.tagging.rule_settings import rule_options
from models_engine.lexicon.lexicon import Lexicon
from models_engine.loading import FIRST_HIGHLIGHTER, load_tagger, untrained_over
from models_engine.messages import Refusal
from models_engine.relabelling import CompletedTagger, RelabelledTagger
from models_engine.storage import MANIFEST
from models_engine.tagger import Tagger

_loading = threading.Lock()


def has_files(path: str) -> bool:
    """False once a model is pruned, or its folder is lost."""
    return bool(path) and (in_home(path) / MANIFEST).exists()


def whole_tagger(path: str) -> Tagger | None:
    """None if the model's files are gone or damaged."""
    try:
        return trained_tagger(path) if has_files(path) else None
    except (Refusal, FileNotFoundError):
        return None


def working(version: ModelVersion | None) -> ModelVersion | None:
    """The version, or None if the first highlighter must stand in until it is replaced."""
    return version if version and whole_tagger(version.path) else None


def tagger_of(project: Project, version: ModelVersion | None) -> Tagger:
    trained = whole_tagger(version.path) if version else None
    if version and trained and version.is_uploaded and {*project.label_names()} - version.labels:
        return CompletedTagger(trained, baseline_tagger(project, FIRST_HIGHLIGHTER))
    return trained or baseline_tagger(project, FIRST_HIGHLIGHTER)


def trained_tagger(path: str) -> Tagger:
    with _loading:
        return by_todays_names(_trained(path))


def by_todays_names(tagger: Tagger) -> Tagger:
    """For one that gives codes, as every model of a project does."""
    label_map = naming.active().label_map
    is_changed = label_map and any(label_map.get(code, code) != code for code in tagger.labels)
    return RelabelledTagger(tagger, label_map) if is_changed else tagger


def baseline_tagger(project: Project, name: str) -> Tagger:
    with naming.in_codes():
        key = (name, tuple(project.label_names()), _list_files(project))
        options = json.dumps(rule_options(project) if name == FIRST_HIGHLIGHTER else {})
    with _loading:
        return by_todays_names(_untrained(*key, options))


def lexicon_of(project: Project) -> Lexicon:
    lists = _list_files(project)
    with _loading:
        return _lexicon(lists)


def _list_files(project: Project) -> tuple[ListFile, ...]:
    return tuple(map(ListFile.of, word_lists_of(project)))


@lru_cache(maxsize=2)
def _lexicon(lists: tuple[ListFile, ...]) -> Lexicon:
    return compiled_lexicon(lists, lambda: read_lists(lists))


@lru_cache(maxsize=4)
def _trained(path: str) -> Tagger:
    return load_tagger(in_home(path))


@lru_cache(maxsize=4)
def _untrained(
    name: str, labels: tuple[str, ...], lists: tuple[ListFile, ...], options: str
) -> Tagger:
    return untrained_over(_lexicon(lists), name, labels, json.loads(options))
