"""brat's standoff files: the text in X.txt, and spans over the whole of it in X.ann."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from models_engine.formats import anchoring
from models_engine.formats.anchoring import Claim, Convention, Passage
from models_engine.formats.bad_spans import bad_span
from models_engine.formats.document_files import DocumentList
from models_engine.formats.export import Export, Loss
from models_engine.formats.options import CODE_POINTS
from models_engine.formats.plain import filled_lines, offer_to_join
from models_engine.formats.source import BYTE_ORDER_MARK, Source
from models_engine.messages import Message
from models_engine.text.records import Record
from models_engine.text.spans import Span, is_nested

CONFIGURATION = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")

_ENTITY = re.compile(
    r"(T\d+)\s+(\S+(?: [^\s\d]\S*){0,9})\s+(\d{1,9}\s\d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?"
)
_LINK = re.compile(r"N\d+\t\S+ (T\d+) (\S+).*")
_OTHER_ANNOTATION = re.compile(r"(?:[REAMN#]\d*|\*)\s")
_WITHIN_LINE = re.compile(r"[^\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
_MAY_NEST = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:contain|equal\n"
_MAX_FILE_CHARACTERS = 100_000
# brat turns any other character of a type into "_", so those are written by number.
_UNFIT_FOR_TYPE = re.compile(r"[^A-Za-z0-9_-]|_(?=x[0-9A-F])|^-")
_NUMBERED = re.compile(r"_x([0-9A-F]{2,5})_")


def recognises(source: Source) -> bool:
    first = next((line for line in source.sample if line.strip()), "")
    if re.match(r"T\d+\t\S+ \d+ \d+", first):
        return True
    # YEDDA and the tools made from it save the marked text as X.txt.ann or X.ann.
    is_marked = bool(first) and (
        source.name.lower().endswith(".txt.ann")
        or any("*]" in line or "</" in line for line in source.sample if "\t" not in line)
    )
    return source.suffix == ".ann" and not is_marked


def _text_name(source: Source) -> str:
    return f"{PurePosixPath(source.name).stem}.txt"


def read(source: Source) -> Iterator[Record]:
    if not (text_file := source.neighbour(_text_name(source))):
        message = Message(
            "These are brat annotations, and their text is missing. Zip them with %(name)s.",
            name=_text_name(source),
        )
        source.problem(None, message)
        return
    entities, unreadable = _entities(source)
    stored = text_file.text(newline="")
    text = stored.replace("\r\n", "\n")
    # Whether offsets count a carriage return or a byte-order mark depends on the tool and on
    # what the file has been through since. The quoted names tell.
    countings = list(dict.fromkeys([stored, text]))
    if text_file.head(3) == codecs.BOM_UTF8:
        countings += [BYTE_ORDER_MARK + counted for counted in countings]
    passages = [Passage(one, [_claim(entity, one) for entity in entities]) for one in countings]
    usual = Convention(source.options.offset_unit or CODE_POINTS)
    readings = [(one, anchoring.with_fitting_unit(one, usual, source)) for one in passages]
    passage, convention = (
        max(readings, key=lambda pair: pair[1].matches(pair[0])) if readings[1:] else readings[0]
    )
    dropped = [found.start() for found in re.finditer(r"\A\ufeff|\r(?=\n)", passage.text)]

    def in_text(start: int, end: int) -> tuple[int, int]:
        return start - bisect_left(dropped, start), end - bisect_left(dropped, end)

    spans = anchoring.anchored(passage, convention, source, 0)
    if dropped:
        spans = [span._replace(start=a, end=b) for span in spans for a, b in [in_text(*span[:2])]]
    for claim, at in zip(passage.claims, convention.bounds(passage), strict=True):
        if at and claim.line:
            source.span_lines[in_text(*at)] = claim.line
    reason = Message("This is not a line such as “T1 LOC 2 4 南京”.")
    spans += [bad_span(0, len(text), "", reason, line) for line in unreadable]
    offer_to_join(text.split("\n", 200), source)
    if text or spans:
        yield Record(text, spans, document=text_file.name)


Entity = tuple[Claim, list[int]]
"""With the start and the end of each of its fragments."""


def _entities(source: Source) -> tuple[list[Entity], list[int]]:
    """Also gives the numbers of the lines that were meant as entities and cannot be read."""
    entities: dict[str, Entity] = {}
    links, unreadable = {}, []
    open_quote: str | None = None
    for number, _, line in filled_lines(source.text().split("\n")):
        previous, open_quote = open_quote, None
        if found := _ENTITY.fullmatch(line):
            edges = list(map(int, re.split(r"[\s;]", found[3])))
            claim = Claim(edges[0], edges[-1], _label(found[2]), found[4], line=number)
            open_quote = found[1] if found[1] not in entities else f"line {number}"
            entities[open_quote] = claim, edges
        elif (link := _LINK.fullmatch(line)) and link[1] not in links:
            links[link[1]] = link[2]
        elif _OTHER_ANNOTATION.match(line):
            source.tally(number, Message("A relation, an attribute or a note is passed over."))
        elif previous and _goes_on(entities[previous][0], line):
            claim, edges = entities[previous]
            entities[previous] = claim._replace(quote=f"{claim.quote or ''}\n{line}"), edges
            open_quote = previous
        elif re.match(r"T\d|.*\d\s\d", line[:200]):
            unreadable.append(number)
        else:
            source.tally(number, Message("This line is no annotation, and is passed over."))
    for name in links.keys() & entities.keys():
        entities[name] = entities[name][0]._replace(extra={"ref": links[name]}), entities[name][1]
    return list(entities.values()), unreadable


def _goes_on(claim: Claim, line: str) -> bool:
    """Old versions of brat quote a span that holds a line break on two lines."""
    length = len(claim.quote or "") + len(line)
    return not _ENTITY.match(line) and length < (claim.end or 0) - (claim.start or 0)


def _claim(entity: Entity, text: str) -> Claim:
    """brat cuts a span at each line break; any other gap is one that we cannot hold."""
    claim, edges = entity
    gaps = list(pairwise(edges))[1::2]
    has_gap = any(start > end or text[start:end].strip() for start, end in gaps)
    return claim._replace(has_gap=True) if has_gap else claim


def _label(name: str) -> str:
    return _NUMBERED.sub(lambda found: chr(int(found[1], 16)), name)


def _type_name(label: str) -> str:
    return _UNFIT_FOR_TYPE.sub(lambda found: f"_x{ord(found[0]):02X}_", label)


def write(records: Iterable[Record], export: Export) -> None:
    labels, relations = dict.fromkeys(export.labels), ""
    with export.archive() as archive:
        listed = DocumentList()
        kept = export.keeping(records, Loss.DOCUMENTS, Loss.METADATA)
        for first, text, spans in _documents(kept, export):
            stem = listed.add(first, ".txt").removesuffix(".txt")
            labels.update((span.label, None) for span in spans)
            relations = _MAY_NEST if is_nested(spans) else relations
            # A reader drops one byte-order mark, so a text that starts with one needs a second.
            archive.writestr(
                f"{stem}.txt", BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) + text
            )
            archive.writestr(f"{stem}.ann", "".join(_annotations(text, spans)))
        listed.write(archive)
        entities = "".join(f"{_type_name(label)}\n" for label in labels)
        shown = "".join(
            f"{_type_name(label)} | {' '.join(label.replace('|', ' ').split())}\n"
            for label in labels
        )
        archive.writestr("visual.conf", f"[labels]\n{shown}\n[drawing]\n")
        archive.writestr(
            "annotation.conf",
            f"[entities]\n{entities}\n[relations]\n{relations}\n[events]\n\n[attributes]\n",
        )


def _documents(
    records: Iterable[Record], export: Export
) -> Iterator[tuple[Record, str, list[Span]]]:
    """Joins the parts of each document. A long one takes several files: brat shows each whole.

    Each file comes after its first record, whose metadata is listed for all of it.
    """
    first, other_metadata = Record(""), 0
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    for record in records:
        if not record.text:
            export.lose(Loss.EMPTY_TEXT)
            continue
        if pieces and (not record.goes_on(first) or length > _MAX_FILE_CHARACTERS):
            yield first, "".join(pieces), spans
            pieces, spans, length = [], [], 0
        first, before = (first, record.before) if pieces else (record, "")
        other_metadata += record.meta not in ({}, first.meta)
        export.losses[Loss.LINE_BREAKS] += "\r\n" in record.text
        spans += [span.shifted(length + len(before)) for span in record.spans]
        pieces += [before, record.text]
        length += len(before) + len(record.text)
    export.losses[Loss.METADATA] = other_metadata
    if pieces:
        yield first, "".join(pieces), spans


def _annotations(text: str, spans: list[Span]) -> Iterator[str]:
    for number, (start, end, label, _) in enumerate(spans, 1):
        fragments = [found.span() for found in _WITHIN_LINE.finditer(text, start, end)]
        quoted = " ".join(text[first:last] for first, last in fragments)
        if not fragments or fragments[0][0] > start:
            fragments.insert(0, (start, start))
        if fragments[-1][1] < end:
            fragments.append((end, end))
        places = ";".join(f"{first} {last}" for first, last in fragments)
        yield f"T{number}\t{_type_name(label)} {places}\t{quoted}\n"
