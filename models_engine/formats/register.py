"""Reads a register of entities: a table with headings, or the lists of a TEI file."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from models_engine.formats import office
from models_engine.formats.containers import Unpacker
from models_engine.formats.limits import MEGABYTE
from models_engine.formats.links import Entry, Identity
from models_engine.formats.lists import (
    ROWS_ABOVE_HEADINGS,
    SPACES,
    Row,
    heading_of,
    row_of,
    rows_of,
    without_title,
)
from models_engine.formats.options import ReadOptions
from models_engine.formats.report import ReadReport, storable
from models_engine.formats.source import Source
from models_engine.formats.tei import events as tei
from models_engine.formats.tei.survey import surveyed
from models_engine.messages import Message, Refusal

LARGEST_FILE = 100 * MEGABYTE

_HEADINGS = {
    "name": r"(?:entity|main|standard)?name|entity|headword|cnamechn|姓名|名字|人物|[条條]目"
    r"|(?:[实實][体體]|[标標][准準]|[规規][范範]|正|本|人|地|[机機][构構]|[专專])名[称稱]?|名[称稱]|[实實][体體]",
    "aliases": r"(?:alias(?:es)?|altnames?|othernames?|variants?|caltnamechn"
    r"|[别別异異又][名称稱号號]|表?字[号號]?|[谥諡謚庙廟封绰綽]?[号號]|[简簡旧舊][称稱]|曾用名)\d*",
    "label": r"label|type|category|[标標][签籤]|[类類][型别別]",
    "ref": r"ref|ur[il]|kbid|qid|(?:wikidata|cbdb|chgis|tgaz)(?:id|编号)?|cpersonid"
    r"|[链鏈][接結]|[标標][识識]符?",
    "id": r"id|[编編][号號]",
    "note": r"notes?|description|comments?|remarks?|[备備][注註]|[说說]明|[简簡]介|[注註][释釋]",
    "homonym": "homonym",
    "linked": "linked",
    "unused": r"no|#|序[号號]|documents?|documentid|people|machine|count|",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{spellings})" for role, spellings in _HEADINGS.items()))
_BETWEEN_ALIASES = re.compile(r"[、,，;；/／\t\n]|(?<=[^\x00-\x7f])\s+(?=[^\x00-\x7f])")
_ESCAPED_FORMULA = re.compile(r"\A'(?=[=+\-@])")


def read_register(
    path: Path, *, name: str, label: str = "", only_tei: bool = False, encoding: str | None = None
) -> list[Entry]:
    """Rows about one entity become one entry. `label` is for the rows that give none."""
    with path.open("rb") as stream:
        whole = Source(name, stream, ReadOptions(encoding=encoding), ReadReport())
        files = Unpacker(whole.size).files(whole)
        entries = _joined(
            entry for kind, source in files for entry in _entries(kind, source, label, only_tei)
        )
    if not (entries or only_tei):
        raise Refusal("%(file)s holds no entity.", file=name)
    return entries


def _entries(kind: str, source: Source, label: str, only_tei: bool) -> Iterator[Entry]:
    if kind == "other" and tei.recognises(source):
        yield from (entry for entry in surveyed(source).entries.values() if entry.identity.name)
    elif only_tei:
        return
    elif kind == "workbook":
        sheets = [
            [row_of(line, cells, "\t") for line, cells in sheet]
            for sheet in office.rows_of_sheets(source)
        ]
        # Beside a sheet with headings, the others hold notes.
        headed = [rows for rows in sheets if _headings_at(rows[:ROWS_ABOVE_HEADINGS]) is not None]
        for rows in headed or sheets[:1]:
            yield from _of_table(iter(rows), source, label)
    elif kind == "other":
        # Aliases and notes are full of commas, so the headings say what separates the cells.
        first = list(islice(rows_of(source.sample), ROWS_ABOVE_HEADINGS))
        at = _headings_at(first)
        only = first[at].separator.strip(SPACES) if at is not None else ""
        yield from _of_table(rows_of(source.lines(), only), source, label)
    else:
        raise _no_table(source, None)


def _no_table(source: Source, line: int | None) -> Refusal:
    message = Message(
        "A register is a table in CSV or Excel whose first row has headings: name, and "
        "optionally aliases, label, ref and note."
    )
    return source.refusal(line, message)


def _role(heading: str) -> str:
    found = _ROLE.fullmatch(heading_of(heading))
    return (found and found.lastgroup) or ""


def _headings_at(rows: list[Row]) -> int | None:
    """A title may be the very word that heads the names."""
    naming = [at for at, row in enumerate(rows) if "name" in map(_role, row.cells)]
    wide = [at for at in naming[:2] if len(rows[at].filled) > 1]
    return next(iter(wide or naming), None)


def _of_table(rows: Iterator[Row], source: Source, label: str) -> Iterator[Entry]:
    first = list(islice(rows, ROWS_ABOVE_HEADINGS))
    if (at := _headings_at(first)) is None:
        headings, first = ["name"], without_title(first)
    else:
        headings, first = first[at].cells, first[at + 1 :]
    roles = list(map(_role, headings))
    for row in chain(first, rows):
        whole = "".join(row.cells)
        if storable(whole) != whole:
            message = Message("There is a broken character here. Save the table as UTF-8 or .xlsx.")
            raise source.refusal(row.line, message)
        if at is None and len(row.cells) > 1:
            raise _no_table(source, row.line)
        if row.cells == headings or row.is_total:
            continue
        if len(row.cells) > len(headings):
            message = Message("This row has more cells than there are headings.")
            raise source.refusal(row.line, message)
        try:
            yield from _of_row(zip(roles, headings, row.cells, strict=False), label)
        except Refusal as refusal:
            raise source.refusal(row.line, refusal.message) from None


def _of_row(cells: Iterable[tuple[str, str, str]], label: str) -> Iterator[Entry]:
    facts, aliases, notes = dict[str, str](), list[str](), list[str]()
    for role, heading, cell in cells:
        if not (cell := _ESCAPED_FORMULA.sub("", cell)):
            continue
        # Mere numbers under "id" count the rows of one table, and mean nothing in the next.
        role = ("unused" if cell.isdecimal() else "ref") if role == "id" else role
        if role == "aliases" or (role == "name" and role in facts):
            aliases += cell.split("|") if "|" in cell else _BETWEEN_ALIASES.split(cell)
        elif role == "note":
            notes.append(cell)
        elif not role or (role == "ref" and role in facts):
            notes.append(f"{heading}: {cell}")
        else:
            facts[role] = cell
    if "name" not in facts:
        raise Refusal("This row has no name.")
    if not (label := normalize("NFKC", facts.get("label", label)).rstrip(".。")):
        raise Refusal("This row has no label. Choose one for the rows that give none.")
    # Our own index also lists the names that are no entity. They count once they are filled in.
    if facts.get("linked") != "no" or aliases or notes or "ref" in facts:
        homonym = (
            int(facts["homonym"]) if re.fullmatch("[0-9]{1,6}", facts.get("homonym", "")) else 0
        )
        identity = Identity(facts["name"], label, facts.get("ref", ""), homonym)
        yield Entry(identity, tuple(filter(None, map(str.strip, aliases))), "\n".join(notes))


def _joined(entries: Iterable[Entry]) -> list[Entry]:
    """With nothing else to go by, another note means another entity of that name."""
    found: dict[object, Entry] = {}
    for entry in entries:
        name, label, ref, homonym = entry.identity
        key = (ref, label) if ref else (name, label, homonym or entry.note)
        known = found.setdefault(key, entry)
        aliases = dict.fromkeys((*known.aliases, name, *entry.aliases))
        aliases.pop(known.identity.name, None)
        found[key] = Entry(known.identity, tuple(aliases), known.note or entry.note)
    return list(found.values())
