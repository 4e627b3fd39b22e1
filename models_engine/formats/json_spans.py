"""A text with its spans in JSON: ours, doccano's, CLUENER, CMeEE, CCKS, UIE, W2NER and the like."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from models_engine.formats import (
    doccano,
    json_fields,
    json_values,
    jsonl,
    markup,
    span_shapes,
    tags,
)
from models_engine.formats.anchoring import Claim
from models_engine.formats.drafts import Draft
from models_engine.formats.options import CODE_POINTS, EXCLUDED, INCLUDED, TOKENS
from models_engine.formats.source import Source
from models_engine.formats.span_shapes import Found
from models_engine.lexicon.labels import DEFAULT_LABELS, equivalent_label
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

_DOCCANO_KEYS = ("label", "labels", "entities")
_EXCLUSIVE_ENDS = ("end", "end_offset", "end_char", "end_pos", "char_span", "indices")
_PRODIGY_KEYS = ("_input_hash", "_task_hash", "_view_id", "_session_id", "_timestamp", "tokens")
_CLASSIFYING_PROMPT = re.compile(r".*\[.+,.+\]")
_NAMES_A_PLACE = re.compile(r"(?:start|span|entity)_?(?:pos|idx|index|offset|label|type)", re.I)
_MAY_BE_A_TITLE = re.compile(r"name|名称?|value|content|str(?:ing)?|quote|text|文本", re.I)
_QUOTED = re.compile(r"""['"]([^\x00-\x7f]{2,})['"]""")
_LONGEST_CELL = 300
_MOST_LAYOUTS = 100


class _Layout(NamedTuple):
    """The format that the keys belong to, and what its definition says of offsets."""

    format: str
    end: str | None
    is_defined: bool = False
    counts_tokens: bool = False


def _layout_of(found: Found) -> _Layout:
    keys, first = found.keys, found.claims[0] if found.claims else None
    if keys is None:
        is_plain = not (first and first.quote)
        if found.key == "spans":
            return _Layout("jsonl", EXCLUDED)
        if is_plain:
            return _Layout("doccano" if found.key in _DOCCANO_KEYS else "spans", EXCLUDED)
        is_cluener = found.key == "label" and first and first.end is not None
        return _Layout("cluener", INCLUDED) if is_cluener else _Layout("spans", None)
    if (found.key, keys.end, keys.label) == ("spans", "end", "label"):
        return _Layout("jsonl", EXCLUDED, is_defined=True)
    if not keys.end and (keys.index or keys.length):
        return _Layout("spans", EXCLUDED, True, keys.counts_tokens)
    format = "doccano" if found.key in _DOCCANO_KEYS and keys.end == "end_offset" else "spans"
    end = EXCLUDED if (keys.end or keys.place) in _EXCLUSIVE_ENDS else None
    return _Layout(format, end, False, keys.counts_tokens)


class Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._finder = span_shapes.Finder()
        self._layouts: dict[tuple[Any, ...], _Layout] = {}
        self._key_of_names: str | None = None
        self._reads_text = False
        self.has_own_keys = True
        """False once the objects have been rewritten, so that a note would name keys of ours."""

    def bare_draft(self, fields: Any) -> Draft | None:
        """What `draft` would give for an object that holds only a text, or also spans like ours.

        It waits until `draft` has read a text from that key, and has seen how the file counts.
        """
        if not self._reads_text or type(fields) is not dict or type(fields.get("text")) is not str:
            return None
        if len(fields) == 1:
            return Draft(Record(fields["text"], annotated=False))
        spans = span_shapes.bare_spans(fields.get("spans")) if len(fields) == 2 else None
        if spans is None or (spans and not self._source.has_our_offsets):
            return None
        return Draft(Record(fields["text"], spans))

    def draft(self, fields: dict[str, Any]) -> Draft:
        source = self._source
        text, tokens = json_fields.take_text_or_tokens(fields, source)
        self._reads_text = source.reading.column == "text" and not source.chosen_column
        if not fields and not tokens:
            return Draft(Record(text, annotated=False))
        answer = _take_answer(fields)
        prompt = fields.get("prompt") if "result_list" in fields else None
        prompt = fields.pop("prompt") if isinstance(prompt, str) else None
        _parse_quoted_lists(fields)
        if (
            source.has_our_offsets
            and not (tokens or answer or prompt)
            and (spans := span_shapes.bare_spans(fields.get("spans")))
        ):
            return self._placed(Record(text, spans), fields)
        if not isinstance(fields.get("spans") or [], list | dict):
            raise Refusal("“%(key)s” must be a list.", key="spans")
        if fields.get("spans", ...) is None:
            del fields["spans"]
        found = self._finder.take(fields, text, prompt)
        row = None if found else self._take_span_in_row(fields, text)
        found = found or row
        record = Record(text, annotated=bool(found or answer or fields.get("labeled") is True))
        draft = Draft(record, found.claims if found else [], tokens)
        draft.is_share = bool(row) or prompt is not None
        draft.prompt = prompt
        if answer in ("reject", "ignore"):
            message = Message("This answer was rejected or ignored, so its text is read untagged.")
            source.tally(source.object_line, message)
            draft.claims, record.annotated = [], False
        elif answer == "accept-one":
            record.partial = ((0, len(text)),)
        if found:
            self._take_layout(found, draft, fields)
        if tokens:
            record.is_sentence = True
        if fields:
            note_unread(fields, text, source)
            jsonl.with_details(record, fields)
            record.annotated |= bool(draft.claims)
        return draft

    def _placed(self, record: Record, fields: dict[str, Any]) -> Draft:
        """The commonest kind of record by far needs no search for its spans or their places."""
        del fields["spans"]
        if fields:
            doccano.take_details(fields, self._source)
            note_unread(fields, record.text, self._source)
            jsonl.with_details(record, fields)
        return Draft(record)

    def _take_layout(self, found: Found, draft: Draft, fields: dict[str, Any]) -> None:
        is_quoted = bool(found.claims and found.claims[0].quote)
        shape = found.key, bool(found.claims), is_quoted, *(found.first or ())
        if shape not in self._layouts:
            if len(self._layouts) > _MOST_LAYOUTS:
                self._layouts.clear()
            self._layouts[shape] = _layout_of(found)
            self._say(found, self._layouts[shape].format)
        layout = self._layouts[shape]
        draft.end, draft.is_defined = layout.end, layout.is_defined
        if draft.tokens and (draft.tokens.is_all_text or layout.counts_tokens):
            draft.unit = TOKENS
        stated = doccano.take_details(fields, self._source) if fields else None
        draft.asks_unit = layout.format != "jsonl" and stated != CODE_POINTS

    def _say(self, found: Found, format: str) -> None:
        reading = self._source.reading
        # An empty list says less of the format than the first span does.
        if reading.format == "jsonl" or (found.claims and reading.format == "doccano"):
            reading.format = format
        if found.claims and format == "spans" and self.has_own_keys:
            message = Message(
                "The text is read from “%(text)s”, and the spans from “%(key)s” (%(keys)s).",
                text=reading.column,
                key=found.key,
                keys=", ".join(filter(None, found.keys or "…")),
            )
            self._source.note_once(message)

    def _take_span_in_row(self, fields: dict[str, Any], text: str) -> Found | None:
        """Some tables have a row for each span, and repeat the text."""
        if len(fields) < 2:
            return None
        keys = span_shapes.keys_of(fields)
        if not (keys.quote and fields[keys.quote]):
            return None
        if not keys.label:
            if keys.has_place and str(fields[keys.quote]) in text:
                _say_unread(keys.quote, self._source)
            return None
        if keys.quote != self._key_of_names:
            if str(fields[keys.quote]) not in text:
                return None
            is_familiar = equivalent_label(str(fields[keys.label]), DEFAULT_LABELS)
            if _MAY_BE_A_TITLE.fullmatch(keys.quote) and not (keys.start or is_familiar):
                _say_unread(keys.quote, self._source)
                return None
        self._key_of_names = keys.quote
        span = {key: fields.pop(key) for key in keys if key}
        return Found(keys.quote, span_shapes.claims_of_object(span), span)


def note_unread(fields: dict[str, Any], text: str, source: Source) -> None:
    for key, value in fields.items():
        if value and key not in jsonl.OUR_KEYS and looks_like_annotation(key, value, text):
            _say_unread(key, source)


def _say_unread(key: str, source: Source) -> None:
    message = Message("“%(key)s” looks like annotation, but is only kept as metadata.", key=key)
    source.tally(source.object_line, message, kind=key)


def looks_like_annotation(key: str, value: Any, text: str) -> bool:
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return True
    names_place, names_entities = _what_it_names(key)
    if names_place:
        return True
    if isinstance(value, dict):
        quotes = [v for v in value.values() if isinstance(v, str) and len(v) > 1 and v in text]
        is_nested = any(isinstance(v, list | dict) for v in value.values())
        return span_shapes.is_span_key(key) or is_nested or len(quotes) > 1
    first = value[0] if isinstance(value, list) else value
    if not isinstance(first, str):
        return False
    if tags.parse_tag(first[:50]) and first[0].isupper() and first[1:2] == "-":
        return True
    if len(first) < _LONGEST_CELL and markup.is_in(first):
        return True
    is_printed = first.startswith(("[", "{"))
    if is_printed and any(name in text for name in _QUOTED.findall(first[:_LONGEST_CELL])):
        return True
    names = value if isinstance(value, list) else first[:_LONGEST_CELL].split("、")
    if len(names) > 1 and all(isinstance(name, str) and name and name in text for name in names):
        return True
    return names_entities and any(name in text for name in re.findall(r"\w{2,}", first[:200]))


@lru_cache(maxsize=256)
def _what_it_names(key: str) -> tuple[bool, bool]:
    """Whether the key speaks of a span's place, and whether of entities."""
    is_label = equivalent_label(key, DEFAULT_LABELS) is not None
    is_spans = span_shapes.is_span_key(key) and not key.lower().startswith("label")
    return bool(_NAMES_A_PLACE.search(key)), is_label or is_spans


def _parse_quoted_lists(fields: dict[str, Any]) -> None:
    for key, value in fields.items():
        if span_shapes.is_printed(key, value):
            with suppress(ValueError):
                fields[key] = json_values.literal(value)


def _take_answer(fields: dict[str, Any]) -> str | None:
    """Prodigy's verdict on a task. In its yes-or-no view, that is about one span only."""
    is_prodigy = "spans" in fields or "_input_hash" in fields
    if not is_prodigy or fields.get("answer") not in ("accept", "reject", "ignore"):
        return None
    answer, view = fields.pop("answer"), fields.get("_view_id")
    for key in _PRODIGY_KEYS:
        fields.pop(key, None)
    return "accept-one" if (answer, view) == ("accept", "ner") else str(answer)


def gathered(drafts: Iterable[Draft], source: Source) -> Iterator[Draft]:
    """Makes one of the objects that each hold a share of a text's spans, however far apart."""
    shares: dict[str, list[Draft]] = {}
    for draft in drafts:
        if draft.is_share:
            shares.setdefault(draft.record.text, []).append(draft)
        else:
            yield draft
    for parts in shares.values():
        names = {claim.quote for part in parts for claim in part.claims if claim.quote}
        claims: list[Claim] = []
        for part in parts:
            if not _asks_for_more_than_names(part.prompt or "", names):
                claims += part.claims
            elif part.claims:
                message = Message(
                    "The prompt “%(prompt)s” asks for a relation or a class, and is passed over.",
                    prompt=part.prompt or "",
                )
                source.tally(part.record.line, message)
        whole = next((part for part in parts if part.claims), parts[0])
        whole.claims = claims
        yield whole


def _asks_for_more_than_names(prompt: str, names: set[str]) -> bool:
    subjects = (prompt[: found.start()] for found in re.finditer("的", prompt))
    return any(map(names.__contains__, subjects)) or bool(_CLASSIFYING_PROMPT.fullmatch(prompt))
