"""Keeps the Chinese catalogues complete, compiled and in a form that gives small diffs."""

import re
from collections.abc import Iterator
from pathlib import Path

import polib

from .extraction import LANGUAGE, extract

FOLDER = Path("frontend", "locale", LANGUAGE, "LC_MESSAGES")
HEADER = {
    "Project-Id-Version": "zhuanming",
    "Language": LANGUAGE,
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=1; plural=0;",
}
PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[-+#0]*\d*(?:\.\d+)?[sdifr]|\{\w*\}|%")

Key = tuple[str, str, str]


def update(root: Path) -> None:
    """Rewrites each catalogue with today's messages and their known translations."""
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    for domain, messages in extract(root).items():
        path = root / FOLDER / f"{domain}.po"
        known = {(entry.msgctxt, entry.msgid): entry for entry in _read(path)}
        catalogue = polib.POFile(wrapwidth=0)
        catalogue.metadata = HEADER
        for message in sorted(messages, key=_key):
            catalogue.append(_merged(message, known.get((message.msgctxt, message.msgid))))
        path.write_text(str(catalogue), encoding="utf-8", newline="\n")
        path.with_suffix(".mo").write_bytes(catalogue.to_binary())


def problems(root: Path) -> Iterator[str]:
    for domain, messages in extract(root).items():
        path = root / FOLDER / f"{domain}.po"
        catalogue = _read(path)
        entries = {_key(entry): entry for entry in catalogue}
        for message in sorted(messages, key=_key):
            if fault := _fault(entries.pop(_key(message), None)):
                source = message.occurrences[0][0] if message.occurrences else "?"
                yield f"{path.name}: {fault}: {message.msgid!r} (in {source})"
        for entry in entries.values():
            yield f"{path.name}: no longer used: {entry.msgid!r}"
        compiled = path.with_suffix(".mo")
        if not compiled.exists() or compiled.read_bytes() != catalogue.to_binary():
            yield f"{compiled.name}: not compiled from the current {path.name}"


def placeholders(text: str) -> tuple[set[str], list[str]]:
    """The named places, which may move and repeat, and the others, whose order counts.

    A lone % counts as a place: where the original has none, formatting would trip over it.
    """
    found = [place for place in PLACEHOLDER.findall(text) if place != "%%"]
    named = {place for place in found if re.match(r"%\(|\{\w", place)}
    return named, [place for place in found if place not in named]


def _read(path: Path) -> polib.POFile:
    return polib.pofile(path.read_text(encoding="utf-8-sig")) if path.exists() else polib.POFile()


def _key(entry: polib.POEntry) -> Key:
    return entry.msgid, entry.msgctxt or "", entry.msgid_plural


def _translation(entry: polib.POEntry) -> str:
    return entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr


def _merged(message: polib.POEntry, known: polib.POEntry | None) -> polib.POEntry:
    message.occurrences = []
    translation = "" if known is None else _translation(known)
    if message.msgid_plural:
        message.msgstr_plural = {0: translation}
    else:
        message.msgstr = translation
    if known is not None:
        message.tcomment = known.tcomment
        message.fuzzy = known.fuzzy
    return message


def _fault(entry: polib.POEntry | None) -> str | None:
    if entry is None or entry.obsolete:
        return "not in the catalogue"
    if not _translation(entry).strip():
        return "not translated"
    if entry.fuzzy:
        return "marked fuzzy"
    if placeholders(_translation(entry)) != placeholders(entry.msgid_plural or entry.msgid):
        return "placeholders differ"
    return None
