"""Reading a project's word lists."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from annotator.common.files import in_home
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import WordListFile
from models_engine.lexicon.labels import equivalent_label
from models_engine.lexicon.word_lists import WordList, read_word_list

_UNNAMED = "(unnamed)"


class ListFile(NamedTuple):
    """All that a list's words depend on. A row would be cached by its id, whatever it held."""

    name: str
    path: str
    label: str
    replaces_default: bool = False
    codes: tuple[tuple[str, str], ...] = ()
    """By the names that labels had when it was added. Empty while those are their codes."""

    @classmethod
    def of(cls, row: WordListFile) -> "ListFile":
        now, codes = naming.active(), {}
        then, label = now.as_of(row.naming), now.code(row.label)
        if now.merged or then.version:
            with naming.as_stored():
                every = row.project.label_names(with_archived=True)
            called = {then.name(code): code for code in every}
            former = {old: called[new] for old, new in then.former_names.items()}
            codes = {name: now.merged.get(code, code) for name, code in (former | called).items()}
        return cls(row.name, row.path, label, row.replaces_default, tuple(codes.items()))


def word_lists_of(project: Project) -> list[WordListFile]:
    return list(project.word_lists.filter(archived=False))


def read_lists(files: Iterable[WordListFile | ListFile], *, is_new: bool = False) -> list[WordList]:
    """With labels as codes. A list that was once accepted goes on working, though the reader may
    since be stricter.
    """
    return [_read(f if isinstance(f, ListFile) else ListFile.of(f), is_new) for f in files]


def _read(file: ListFile, is_new: bool) -> WordList:
    listed = read_word_list(
        in_home(file.path),
        name=file.name,
        label=_UNNAMED if file.codes else file.label or None,
        replaces_default=file.replaces_default,
        skip_bad=not is_new,
    )
    if not (codes := dict(file.codes)):
        return listed
    becomes = {
        own: codes.get(equivalent_label(own, list(codes)) or "", own)
        for own in {entry.label for entry in listed.entries if entry.label}
    } | {_UNNAMED: file.label or None}
    return replace(
        listed, entries=[e._replace(label=becomes.get(e.label or "")) for e in listed.entries]
    )
