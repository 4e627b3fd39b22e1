"""Finds documents by their names, sources and metadata."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotator.common.paging import Counted
from annotator.corpus.models import Document
from annotator.corpus.selectors import documents_of, stored_size, withdrawn_size
from annotator.projects.models import Project
from models_engine.text.folding import fold


class Listed:
    """Documents of which only the ids have been read."""

    def __init__(self, documents: QuerySet[Document], ids: list[int]) -> None:
        self._documents, self._ids = documents, ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, part: slice) -> QuerySet[Document]:
        return self._documents.filter(pk__in=self._ids[part])


def find_documents(
    project: Project,
    *,
    search: str = "",
    key: str = "",
    value: str = "",
    withdrawn: bool | None = None,
    holder: int | None = None,
) -> Counted | Listed:
    """To be paged through, in order. The `holder` is a user's id."""
    documents = documents_of(project)
    if withdrawn is not None:
        documents = documents.filter(withdrawn=withdrawn)
    if holder:
        documents = documents.filter(handout__user=holder)
    if search or key or value or holder:
        return Listed(documents, list(_matching(documents, fold(search), key, fold(value))))
    stored, gone = stored_size(project)["documents"], withdrawn_size(project)["documents"]
    return Counted(documents, {None: stored, True: gone, False: stored - gone}[withdrawn])


def _matching(documents: QuerySet[Document], search: str, key: str, value: str) -> Iterator[int]:
    """In Python, since the databases differ in how they search JSON, and neither folds script."""

    @lru_cache(maxsize=10_000)
    def verdict(stored: str) -> tuple[bool, bool]:
        """Whether the metadata passes the filter, and whether it holds what is searched for."""
        meta = json.loads(stored)
        filtered = [fold(text) for text in _texts(meta.get(key) if key else meta)]
        passes = value in filtered if value else bool(filtered) or not key
        return passes, bool(search) and search in fold("\n".join(_texts(meta)))

    rows = documents.values_list("pk", "name", "source", Cast("meta", TextField()))
    for pk, name, source, stored in rows.iterator(5_000):
        passes, holds = verdict(stored)
        if passes and (not search or holds or search in fold(f"{name}\n{source}")):
            yield pk


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif value not in (None, ""):
        yield as_text(value).strip()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
