"""CoNLL and Universal NER: a character or a word a line, with its tag in a column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import NamedTuple

from models_engine.formats import escapes, tag_sets, tags
from models_engine.formats.export import Export, Loss
from models_engine.formats.limits import MAX_LINE_CHARACTERS
from models_engine.formats.source import Source
from models_engine.messages import Message
from models_engine.text.records import Record

_DOCUMENT_START = re.compile(r"-DOCSTART-|#\s*newdoc\b(?:\s+id\s*=\s*(.*))?")
_TEXT_COMMENT = re.compile(r"#\s*text\s*= ?(.*)")
_WITH_POSITION = re.compile(r".\d+", re.ASCII)
_OTHER_SEPARATOR = re.compile(r'(","|.[^,\u3000\xa0]*)[,\u3000\xa0]([^,]+)')
_CHARACTER_AND_CODE = re.compile(r"\D[ \t]+[!-~]{1,20}\s*")
_PART_OF_WORD = re.compile(r"\d+[-.]\d+")
_CLAUSE = re.compile(r"\w[，。！？；、：]|[，。！？；、：]\w|[\u3400-\u9fff]{16}")
_MOST_COLUMNS = 50
_MAX_REMEMBERED_LINES = 200_000
_LONGEST_SENTENCE = 5000
"""What runs on for longer comes from a file without blank lines, and has yet to be split."""

_HEADING = re.compile(
    r"(word|token|char\w*|text|[字词]\w?)[\s,]+((ner_?)?tags?|label|标签|标注)\s*", re.IGNORECASE
)
# Other tools split a line at any white space.
_INVISIBLE = re.compile(rf"[\s{escapes.LOST_IN_READING}]")


def _fields(line: str) -> list[str]:
    """Splits at tabs, or else at spaces. White space in the first column is the token itself."""
    line = line.rstrip()
    if line.startswith(("\t\t", "\t ")) and line.strip():
        return ["\t", *line.split()]
    if "\t" in line:
        return [field.strip(" ") or " " for field in line.split("\t")]
    fields = [field for field in line.split(" ") if field]
    if len(fields) == 1 and (pair := _OTHER_SEPARATOR.fullmatch(line)):
        return ["," if pair[1] == '","' else pair[1], pair[2]]
    return [" ", *fields] if line.startswith(" ") and len(fields) == 1 else fields


def _without_tagger(fields: list[str]) -> list[str]:
    """Our export may have a middle column that says who tagged the sentence."""
    if len(fields) < 3 or fields[1] not in (*tags.TAGGERS, "-"):
        return fields
    is_ours = len(fields) == 3 or all(map(tags.is_tag, fields[2:]))
    return [fields[0], *fields[2:]] if is_ours else fields


@dataclass(frozen=True)
class Layout:
    token_column: int = 0
    tag_column: int = -1
    """Counted from the end of the line."""
    width: int = 2
    has_positions: bool = False
    """Each character is followed by its place in its word, as in 南0, 京1."""
    closes_entities: bool = False
    has_more_tags: bool = False
    other_depths: tuple[int, ...] = ()
    """The further columns of a file that has one for each depth, counted as `tag_column` is."""
    has_tag_first: bool = False
    has_zero_for_o: bool = False
    has_bare_labels: bool = False
    """Its tags are O, PER, PER, as Stanford's tagger and Few-NERD write them."""


def _layout(sample: Iterable[str]) -> Layout | None:
    lines = [line for line in sample if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    rows = [_fields(line) for line in lines[:2000]]
    leading = sum(len(row) == 2 and tags.is_tag(row[0]) and not tags.is_tag(row[1]) for row in rows)
    if has_tag_first := leading > max(3, 0.9 * len(rows)):
        rows = [row[::-1] for row in rows]
    last = {row[-1] for row in rows}
    if has_zero_for_o := last - {name for name in last if tags.parse_tag(name)} == {"0"} != last:
        rows = [[*row[:-1], "O"] if row[-1] == "0" else row for row in rows]
    tagged = Counter(
        -column
        for row in rows
        for column in range(1, min(len(row), _MOST_COLUMNS))
        if tags.is_tag(row[-column]) and not tags.in_string(row[-column])
    )
    # Where chunks and entities both have a column, the entities come last.
    tag_columns = [column for column, count in tagged.items() if 2 * count > len(rows)]
    if not tag_columns:
        return None
    tag_column = max(tag_columns)
    has_more_tags = any(
        tags.parse_tag(row[column])
        for column in tag_columns
        for row in rows
        if column != tag_column and len(row) > -column
    )
    whole = [row for row in rows if len(row) > -min(tag_columns)]
    has_depths = tags.are_depths([[row[at] for row in whole] for at in sorted(tag_columns)])
    # A sentence beside a row of tags is a table.
    if len(tag_columns) > 4 and not (has_depths and all(len(row[0]) < 10 for row in whole)):
        return None
    rows = [row for row in rows if len(row) > -tag_column and tags.is_tag(row[tag_column])]
    first_tag = min(tag_columns) if has_depths else tag_column
    numbered = all(row[0][0].isdigit() and len(row) + first_tag > 1 for row in rows)
    tokens = [row[numbered] for row in rows]
    is_label_studios = all(row[1:3] == ["-X-", "_"] for row in rows)
    if sum(map(len, tokens)) > 12 * len(tokens) and not is_label_studios:
        return None
    with_position = [token for token in tokens if _WITH_POSITION.fullmatch(token)]
    found = {tags.parse_tag(name) for name in {row[tag_column] for row in rows}}
    return Layout(
        int(numbered),
        tag_column,
        width=Counter(map(len, map(_without_tagger, rows))).most_common(1)[0][0],
        has_positions=len(with_position) > 0.9 * len(tokens) and not "".join(tokens).isdigit(),
        closes_entities=any(tag.place == "E" for tag in found if tag),
        has_more_tags=has_more_tags and not has_depths,
        other_depths=tuple(at for at in tag_columns if has_depths and at != tag_column),
        has_tag_first=has_tag_first,
        has_zero_for_o=has_zero_for_o,
        has_bare_labels=tag_column == -1 and _are_bare_labels(last - {"O"}),
    )


def _are_bare_labels(names: set[str]) -> bool:
    return bool(names) and all(
        tag_sets.is_spelled_out(name) and not tags.is_tag(name) for name in names
    )


def recognises(source: Source) -> bool:
    """A column of characters is not prose, even if what stands beside them is no tag we know."""
    lines = [line for line in source.sample[:2000] if line.strip()]
    pairs = sum(bool(_CHARACTER_AND_CODE.fullmatch(line)) for line in lines)
    if lines and lines[0].startswith("-DOCSTART-"):
        return True
    return pairs > max(3, 0.8 * len(lines)) or _layout(source.sample) is not None


class Row(NamedTuple):
    token: str
    """Empty on a line that holds none."""
    tag: tags.Tag | None = None
    tagged_by: str = ""
    comment: str = ""
    problem: Message | None = None
    other_tags: tuple[tags.Tag | None, ...] = ()


class _Rows(dict[str, Row | None]):
    """What each line says; None for a blank one. Lines repeat, so each is parsed only once."""

    def __init__(self, layout: Layout, tag_names: Sequence[str]) -> None:
        self.layout = layout
        self.tag_names = {str(number): name for number, name in enumerate(tag_names)}

    def __missing__(self, line: str) -> Row | None:
        if len(self) > _MAX_REMEMBERED_LINES:
            self.clear()
        row = self[line] = self._parse(line) if line.strip() not in ("", ",") else None
        return row

    def _parse(self, line: str) -> Row:
        layout, fields = self.layout, _fields(line)
        if layout.has_tag_first:
            fields.reverse()
        if line.startswith(" ") and len(fields) == layout.width - 1:
            fields.insert(0, " ")
        complete = (
            len(fields) + min((layout.tag_column, *layout.other_depths)) > layout.token_column
        )
        tag = fields[layout.tag_column] if complete else ""
        tag = self.tag_names.get(tag, tag)
        if layout.has_zero_for_o and tag == "0":
            tag = "O"
        elif layout.has_bare_labels and not line.startswith("#") and _are_bare_labels({tag}):
            tag = f"I-{tag}"
        is_token = tags.is_tag(tag) and not layout.token_column and not _TEXT_COMMENT.match(line)
        if line.startswith("-DOCSTART-") or (line.startswith("#") and not is_token):
            return Row("", comment=line)
        if _HEADING.fullmatch(line) or (layout.token_column and _PART_OF_WORD.fullmatch(fields[0])):
            return Row("")
        if not complete:
            return Row("", problem=Message("This line lacks its character or its tag."))
        others = [fields[column] for column in layout.other_depths]
        for name in (tag, *others):
            if not tags.is_tag(name):
                return Row("", problem=tags.not_a_tag(name, line))
        if layout.width not in (len(fields), len(_without_tagger(fields))):
            message = Message(
                "This line has %(found)s columns, and the others have %(usual)s.",
                found=len(fields),
                usual=layout.width,
            )
            return Row("", problem=message)
        token = fields[layout.token_column]
        if fields[1:3] == ["-X-", "_"] and tags.parse_tag(tag) and _CLAUSE.search(token):
            message = Message(
                "This tag covers a whole sentence, since Label Studio's CoNLL export cuts text "
                "only at spaces. Export the project as JSON instead."
            )
            return Row("", problem=message)
        if escapes.ESCAPED.fullmatch(token):
            token = escapes.unescape(token)
        elif layout.has_positions:
            token = token[0] if _WITH_POSITION.fullmatch(token) else token
            token = " " if fields[0].isdigit() and len(fields[0]) == 1 else token
        tagged_by = (
            fields[1] if len(fields) == 3 + len(others) and fields[1] in tags.TAGGERS else ""
        )
        return Row(
            token, tags.parse_tag(tag), tagged_by, other_tags=(*map(tags.parse_tag, others),)
        )


def read(source: Source) -> Iterator[Record]:
    layout = _layout(source.sample) or Layout()
    if layout.has_more_tags:
        source.note_once(tags.ONLY_THE_LAST_READ)
    if layout.other_depths:
        source.note_once(tags.READ_AS_DEPTHS)
    if layout.has_bare_labels:
        source.note_once(Message("Neighbouring tokens with the same label are read as one entity."))
    document, documents, next_line = source.name, 0, 1
    parsed = _Rows(layout, source.options.tag_names or ())
    for filled, group in groupby(map(parsed.__getitem__, source.lines()), bool):
        rows: list[Row] = list(islice(group, MAX_LINE_CHARACTERS + 1))  # type: ignore[arg-type]
        if len(rows) > MAX_LINE_CHARACTERS:
            raise source.too_long(next_line)
        numbers: Sequence[int] = range(next_line, next_line + len(rows))
        next_line += len(rows)
        if not filled:
            continue
        tokens, found, _, comments, problems, _ = zip(*rows, strict=True)
        text = None
        if not all(tokens):
            for comment in filter(None, comments):
                if start := _DOCUMENT_START.match(comment):
                    documents += 1
                    document = f"{source.name}#{(start[1] or '').strip() or documents}"
                elif stated := _TEXT_COMMENT.match(comment):
                    text = stated[1].rstrip(" \t")
            for number, problem in zip(numbers, problems, strict=True):
                if problem:
                    source.problem(number, problem)
            if any(problems) or not any(tokens):
                continue
            numbers = [number for number, row in zip(numbers, rows, strict=True) if row.token]
            rows = [row for row in rows if row.token]
            tokens, found, *_ = zip(*rows, strict=True)
        placed = tags.placed_in(text, tokens) if text else None
        if text and not placed:
            message = Message("The “# text” line differs from the tokens, so the tokens are used.")
            source.note(numbers[0], message)
        others = zip(*(row.other_tags for row in rows), strict=True) if layout.other_depths else ()
        record = _sentence(source, layout, placed or tags.joined(tokens), [found, *others], numbers)
        record.document = document
        if rows[0].tagged_by:
            record.provenance = {"tagged_by": rows[0].tagged_by}
        yield record


def _sentence(
    source: Source,
    layout: Layout,
    placed: tags.Placed,
    columns: Sequence[Sequence[tags.Tag | None]],
    numbers: Sequence[int],
) -> Record:
    spans = []
    source.span_lines.clear()
    for entity in chain.from_iterable(map(tags.entities, columns)):
        span = placed.span(entity.first, entity.last, entity.label)
        spans.append(span)
        source.span_lines[span[:2]] = numbers[entity.first]
        if not (entity.opened or layout.has_bare_labels):
            message = Message("An entity has no B- tag. It is taken to start at this line.")
            source.note(numbers[entity.first], message)
        elif layout.closes_entities and not entity.closed:
            message = Message("An entity is never closed. It is taken to end at this line.")
            source.note(numbers[entity.last], message)
    record = Record(placed.text, spans, words=placed.words(spans), line=numbers[0])
    record.is_sentence = len(record.text) <= _LONGEST_SENTENCE
    return record


def write(records: Iterable[Record], export: Export, scheme: tags.Scheme) -> None:
    """Who tagged a sentence goes in a middle column: other tools read the first and the last."""
    separator = ""
    for record in export.keeping(export.fully_tagged(records), Loss.TAGGER):
        if not record.text:
            export.lose(Loss.EMPTY_TEXT)
            continue
        tokens: Iterable[str] = record.text
        if _INVISIBLE.search(record.text):
            export.lose(Loss.ESCAPED)
            tokens = [escapes.escape(character, _INVISIBLE) for character in record.text]
        tagged_by = record.provenance.get("tagged_by")
        middle = (
            f"\t{tagged_by if tagged_by in tags.TAGGERS else '-'}\t" if record.provenance else "\t"
        )
        spans = export.respelled(record.spans)
        columns = tags.tags_by_depth(len(record.text), spans, scheme, export.depth)
        names = map("\t".join, zip(*columns, strict=True)) if columns[1:] else columns[0]
        rows = "\n".join(map(middle.join, zip(tokens, names, strict=True)))
        export.write(f"{separator}{rows}\n")
        separator = "\n"
