"""Hugging Face datasets: ``tokens`` with ``ner_tags``, and a folder of splits with its card."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO, Any

from models_engine.formats import dataset_card, jsonl, span_shapes, tag_sets, tags
from models_engine.formats.export import Export, Loss, to_json
from models_engine.formats.json_fields import take_text, text_key, token_key
from models_engine.formats.links import MODEL
from models_engine.formats.source import Source
from models_engine.messages import Message, Refusal
from models_engine.text.records import HELD_BACK, Record

_TAG_KEYS = ("ner_tags", "tags", "labels", "label", "ner")
_WORD_TAG_KEYS = ("tag", "word_label", "word_labels")
_DEEPER_KEY = re.compile(r"ner_tags_\d+|nested_ner_tags")
_NUMBERS = re.compile(r"\d{1,4}(?:[ \x02,]+\d{1,4})+")
_BARE_LABEL = re.compile(r"(?![BIMES]$)[^\W\d][\w.-]{0,50}")
_SPLITS = {"dev": "validation", "test": "test", HELD_BACK: HELD_BACK}
_SET_IN_NAME = re.compile(
    r"(?:^|[/_.-])(?:(?P<dev>dev|val|valid|validation)|(?P<test>test)|held-back)"
    r"(?:[_.-][^/]*|/data[^/]*)?$",
    re.I,
)


def _may_be_tags(value: Any) -> bool:
    """A quick look, since every record of a plain corpus comes this way."""
    if type(value) is list:
        return not value or type(value[0]) in (str, int)
    return type(value) is str and bool(_NUMBERS.match(value) or tags.in_string(value))


def _are_tags(value: Any) -> bool:
    if isinstance(value, str):
        return tags.in_string(value) is not None
    is_list = isinstance(value, list) and value and all(type(name) is str for name in value)
    return bool(is_list) and all(map(tags.is_tag, set(value)))


def _are_bare(names: set[str]) -> bool:
    """A treebank's tags do not say what kind a name is."""
    return (
        names.isdisjoint(tag_sets.TREEBANK)
        and all(_BARE_LABEL.fullmatch(name) and not tags.parse_tag(name) for name in names)
        and not names <= {"O", "o"}
    )


def _tokens_of(text: str, count: int) -> tuple[list[str], str | None]:
    """A token for each of so many tags, and the text if its white space is part of it."""
    if "\x02" in text:
        return text.split("\x02"), None
    if len(words := text.split()) == count > 1:
        return words, None
    characters = list("".join(words))
    return (characters, text.strip(" ")) if len(characters) == count else (list(text), text)


def _listed(names: Any) -> list[Any]:
    if isinstance(names, list):
        return names
    return [
        int(name) if name.isdecimal() and len(name) < 5 else name
        for name in tags.in_string(str(names)) or re.findall(r"[^\s\x02,]+", str(names))
    ]


class Reader:
    """Turns one file's objects into records. It looks for the names of integer tags only once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._key: str | None = None
        self._deeper_keys: list[str] = []
        self._tag_names: Sequence[str] | None = None
        self._tags: dict[str, tags.Tag | None] = {}
        self._has_outside_tag = False

    def tag_key(self, fields: dict[str, Any]) -> str | None:
        """The key that holds a tag for each token, in a list or a string."""
        if isinstance(fields.get(self._key or ""), str | list):
            return self._key
        if len(fields) < 2 or not any(map(_may_be_tags, fields.values())):
            return None
        named = [key for key in _TAG_KEYS if key in fields and self._has_tags(fields, key)]
        # Where chunks and entities both have a column, the entities come last.
        others = [key for key in reversed(fields) if key not in named and _are_tags(fields[key])]
        others = [key for key in others if key != text_key(fields, self._source)]
        keys = named + others
        if keys[:1] == ["ner_tags"]:
            self._deeper_keys = list(filter(_DEEPER_KEY.fullmatch, fields))
            keys = [key for key in keys if key not in self._deeper_keys]
        if not keys and not any(map(span_shapes.is_span_key, fields)):
            keys = [key for key in _WORD_TAG_KEYS if self._has_word_tags(fields, key)]
        self._key = keys[0] if keys else None
        for key in keys[1:]:
            self._source.note_once(Message("“%(key)s” is passed over.", key=key))
        return self._key

    def _has_word_tags(self, fields: dict[str, Any], key: str) -> bool:
        names = fields.get(key)
        return type(names) is list and bool(names and token_key(fields, self._source, len(names)))

    def _has_tags(self, fields: dict[str, Any], key: str) -> bool:
        value = fields[key]
        if _are_tags(value):
            return True
        if isinstance(value, str) and _NUMBERS.fullmatch(value):
            value = list(map(int, re.findall(r"\d+", value)))
        if not isinstance(value, list) or not all(type(name) in (str, int) for name in value):
            return False
        if token := token_key(fields, self._source):
            return key == "ner_tags" or len(value) == len(fields[token])
        text = fields.get(text_key(fields, self._source) or "")
        is_numbered = len(value) > 3 and type(value[0]) is int and isinstance(text, str)
        return is_numbered and len(_tokens_of(str(text), len(value))[0]) == len(value)

    def record(self, fields: dict[str, Any], key: str) -> Record:
        source = self._source
        names = _listed(fields[key])
        deeper = [_listed(fields.pop(key, None) or []) for key in self._deeper_keys]
        text: Any
        token = token_key(fields, source, len(names))
        if not token and not isinstance(fields.get(text_key(fields, source) or ""), str):
            token = token_key(fields, source)
        if token:
            tokens, name = fields.pop(token), text_key(fields, source)
            text = fields.pop(name) if name and isinstance(fields[name], str) else None
        else:
            tokens, text = _tokens_of(take_text(fields, source), len(names))
        fields.pop(key, None)
        if not all(isinstance(token, str) and token for token in tokens):
            raise Refusal("Each token must be text in quotes, and none may be empty.")
        columns = [names, *filter(None, deeper)]
        for column in columns:
            if len(column) != len(tokens):
                raise Refusal(
                    "There are %(tokens)s tokens but %(tags)s tags.",
                    tokens=len(tokens),
                    tags=len(column),
                )
        placed = tags.joined(tokens)
        if text is not None and text != placed.text:
            placed = tags.placed_in(text, tokens) or placed
        spans = [
            placed.span(one.first, one.last, one.label)
            for column in columns
            for one in tags.entities(self._parsed(column, tokens, source))
        ]
        is_split = source.is_one_of_several or "tagged_by" in fields
        if "tagged_by" in fields:
            unpack_document(fields)
        tagged_by = fields.pop("tagged_by", None)
        record = jsonl.with_details(Record(placed.text, spans, words=placed.words(spans)), fields)
        record.is_sentence = True
        if tagged_by in tags.TAGGERS:
            record.provenance["tagged_by"] = tagged_by
        if is_split and (named := _set_of(source.name)):
            record.provenance.setdefault("set", named)
        return record

    def _parsed(self, names: list[Any], tokens: list[str], source: Source) -> list[tags.Tag | None]:
        if not all(type(name) is str for name in names):
            names = [
                self._named(name, source) if type(name) is int else str(name) for name in names
            ]
        new = set(names).difference(self._tags)
        self._has_outside_tag |= "O" in new
        if new and not any(self._tags.values()) and _are_bare(new):
            return self._of_bare_labels(names, tokens)
        for name in sorted(new):
            if not tags.is_tag(name):
                raise Refusal(tags.not_a_tag(name))
            self._tags[name] = tags.parse_tag(name)
        return [self._tags[name] for name in names]

    def _of_bare_labels(self, names: list[str], tokens: list[str]) -> list[tags.Tag | None]:
        """As in O, LOC, O. Where there is no O, parts of speech stand in its place, as in LAC."""
        source = self._source
        labels: dict[str, str | None] = {name: name for name in names if name not in "oO"}
        if not self._has_outside_tag:
            given = {*source.options.label_map, *(source.options.labels or ())}
            for name in labels:
                if name not in given and not tag_sets.is_spelled_out(name):
                    labels[name] = tag_sets.PEKING.labels.get(name)
            message = Message(
                "Tags such as LOC, nr, ns and nt are read as entities, and the others as parts of "
                "speech. To make one of these an entity, map it to a label."
            )
            source.note_once(message)
        if self._has_outside_tag and all(len(token) == 1 for token in tokens):
            place = "I"
            message = Message("Neighbouring tokens with the same label are read as one entity.")
        else:
            place = "S"
            message = Message(
                "Neighbouring words with the same label are read as separate entities."
            )
        found = [tags.Tag(place, label) if (label := labels.get(name)) else None for name in names]
        if any(left and left == right for left, right in pairwise(found)):
            source.tally(source.object_line, message)
        return found

    def _named(self, number: int, source: Source) -> str:
        if self._tag_names is None:
            self._tag_names = source.options.tag_names or dataset_card.tag_names_beside(source)
        if not self._tag_names:
            message = Message(
                "The tags are numbers. Give the tag names in order (such as O, B-PER, I-PER), or "
                "zip the file together with the dataset's README.md or dataset_info.json."
            )
            raise source.refusal(None, message)
        if not 0 <= number < len(self._tag_names):
            raise Refusal(
                "The tag %(tag)s has no name: there are only %(count)s tag names.",
                tag=str(number)[:20],
                count=len(self._tag_names),
            )
        return self._tag_names[number].strip()


@lru_cache(maxsize=100)
def _set_of(file: str) -> str | None:
    found = _SET_IN_NAME.search(file)
    return (found.lastgroup or HELD_BACK) if found else None


def unpack_document(fields: dict[str, Any]) -> None:
    """A column holds one type, so our export gives metadata as JSON text, and has no nulls."""
    if fields.get("document") == "":
        del fields["document"]
    if (fields.get("document_id"), fields.get("source_file")) == (0, ""):
        del fields["document_id"], fields["source_file"]
    if isinstance(fields.get("meta"), str):
        with suppress(ValueError, RecursionError):
            if isinstance(meta := json.loads(fields["meta"]), dict):
                fields["meta"] = meta


def row_of(record: Record, export: Export) -> dict[str, Any]:
    """With the columns of `dataset_card.features`."""
    spans, tagged_by = export.respelled(record.spans), record.provenance.get("tagged_by")
    columns = tags.tags_by_depth(len(record.text), spans, tags.BIO, export.depth)
    return {
        "text": record.text,
        "tokens": list(record.text),
        **dict(zip(tags.keys_by_depth(export.depth), columns, strict=True)),
        "tagged_by": tagged_by if tagged_by in tags.TAGGERS else None,
        "document": record.document or "",
        "document_id": record.document_id or 0,
        "source_file": record.source_file,
        "meta": to_json(record.meta),
    }


def _split_of(record: Record) -> str:
    """Whoever loads ``train`` gets no model's guesses."""
    split = _SPLITS.get(str(record.provenance.get("set")), "train")
    if split != HELD_BACK and record.provenance.get("tagged_by") == MODEL:
        return f"machine_{split}"
    return "partly_checked_train" if split == "train" and record.unchecked else split


def write(records: Iterable[Record], export: Export) -> None:
    """The files spell the tags out; the card makes `datasets` load them as class numbers."""
    labels = dict.fromkeys(export.labels)
    counts: Counter[tuple[str, str | None]] = Counter()
    with ExitStack() as stack:
        # Splits come mixed, and an archive takes one member at a time.
        files: dict[str, IO[bytes]] = {}
        kept = Loss.TAGGER, Loss.DOCUMENTS, Loss.METADATA
        for record in export.keeping(export.fully_tagged(records), *kept, has_sets=True):
            split, row = _split_of(record), row_of(record, export)
            if split not in files:
                files[split] = stack.enter_context(TemporaryFile())
            labels.update((span.label, None) for span in record.spans)
            files[split].write(to_json(row).encode("utf-8") + b"\n")
            counts[split, row["tagged_by"]] += 1
            export.losses[Loss.HELD_BACK] += split == HELD_BACK
        usual = [split for split in ("train", *_SPLITS.values()) if split in files]
        splits = list(dict.fromkeys([*usual, *sorted(files)]))
        with export.archive() as archive:
            archive.writestr(
                "README.md", dataset_card.card(export.title, labels, splits, counts, export.depth)
            )
            for split in splits:
                files[split].seek(0)
                with archive.open(f"{split}.jsonl", "w", force_zip64=True) as member:
                    shutil.copyfileobj(files[split], member)
