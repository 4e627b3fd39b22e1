"""What the supervisor's lists, patterns and aliases find. It needs no training, and no layer."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.db.models import Exists, QuerySet, Value

from annotator.common.files import in_home
from annotator.entities.highlighting import alias_spans
from annotator.entities.selectors import entities_of
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.compiled import compiled_names
from annotator.tagging.list_files import ListFile, read_lists, word_lists_of
from annotator.tagging.rule_settings import PATTERN_FIELDS
from models_engine.lexicon.labels import equivalent_label
from models_engine.lexicon.name_list import NameList
from models_engine.lexicon.overlaying import longest_first
from models_engine.lexicon.patterns import Pattern, find_patterns
from models_engine.text.spans import Span

_LABEL, _LIST, _PATTERN, _REGISTER = range(4)
_compiling = threading.Lock()


def listed_spans(project: Project, texts: Sequence[str]) -> list[list[Span]]:
    """Flat, with labels in force. The longest wins, then an alias, then the newest list."""
    rows, now = sorted(_sources(project)), naming.active()
    codes = [code for kind, _, code, *_ in rows if kind == _LABEL]
    labels = list(map(now.name, codes))
    found: list[list[Span]] = [[] for _ in texts]
    if any(kind == _REGISTER for kind, *_ in rows):
        found = alias_spans(project, texts, labels)
    files = [ListFile(path, path, label) for kind, _, path, label, *_ in rows if kind == _LIST]
    if files and now.version:
        files = [ListFile.of(row) for row in word_lists_of(project) if row.names != 0]
    for names in map(_names, reversed(files)):
        own = {n: now.name(equivalent_label(n, [*codes, *now.merged]) or "") for n in names.labels}
        for spans, more in zip(found, names.find(texts), strict=True):
            spans += [Span(s.start, s.end, own[s.label]) for s in more if own[s.label] in labels]
    patterns = [
        Pattern(text, label, bool(is_regex), bool(inside_only))
        for kind, _, text, label, is_regex, inside_only in rows
        if kind == _PATTERN and label in labels
    ]
    return [
        longest_first([*spans, *more])
        for spans, more in zip(found, find_patterns(patterns, texts), strict=True)
    ]


def _sources(project: Project) -> QuerySet[Any]:
    """In one query: rows of a kind, an id, and as many fields as a pattern has.

    A label's row has its code, since the first query's columns say what is converted.
    """
    labels = project.labels.filter(archived=False)
    lists = project.word_lists.filter(archived=False).exclude(names=0)
    with_register = Project.objects.filter(Exists(entities_of(project)), pk=project.pk).order_by()
    return (
        project.patterns.order_by()
        .values_list(Value(_PATTERN), "pk", *PATTERN_FIELDS)
        .union(
            labels.order_by().values_list(
                Value(_LABEL), "pk", "name", "title", "archived", Value(False)
            ),
            lists.order_by().values_list(
                Value(_LIST), "pk", "path", "label", "archived", "replaces_default"
            ),
            with_register.values_list(
                Value(_REGISTER), "pk", "name", "name", Value(False), Value(False)
            ),
            all=True,
        )
    )


@lru_cache(maxsize=128)
def _names(file: ListFile) -> NameList:
    if not in_home(file.path).exists():
        return NameList.of(())
    with _compiling:
        return compiled_names(file.path, lambda: read_lists([file])[0].entries)
