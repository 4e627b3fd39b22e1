"""While a page is drawn, labels go by what the desk calls them. Scripts get their names."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_titles: ContextVar[Mapping[str, str] | None] = ContextVar("titles", default=None)


@contextmanager
def showing_titles(titles: Mapping[str, str]) -> Iterator[None]:
    token = _titles.set(titles)
    try:
        yield
    finally:
        _titles.reset(token)


def label_title(name: str) -> str:
    """Such as 人名 for PER."""
    return (_titles.get() or {}).get(name) or name


def label_list(names: Iterable[str]) -> str:
    return ", ".join(map(label_title, names))
