"""An export under way: where it goes, and what its format could not hold."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from models_engine.formats.links import TAGGED_BY, Entry
from models_engine.formats.nesting import one_layer
from models_engine.messages import Message
from models_engine.text.records import Record
from models_engine.text.spans import Span, is_nested, spans_by_range

_NOT_IN_PLAIN_LABEL = re.compile(r"[\s\[\]/\ufeff\x1a]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def to_json(value: Any) -> str:
    return in_one_line(_ENCODER.encode(value))


def in_one_line(line: str) -> str:
    """JSON for tools that, like `str.splitlines`, know more line breaks than JSON does."""
    return line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")


@lru_cache(maxsize=1000)
def plain_label(label: str) -> str:
    """The label, with "_" for each character that means something in the text formats."""
    return _NOT_IN_PLAIN_LABEL.sub("_", label)


class Loss(Enum):
    __hash__ = object.__hash__  # Enum's own is written in Python, and each record counts several.

    SPANS = Message("Plain text holds no entities.")
    DOCUMENTS = Message("This format does not say which document a text is part of.")
    METADATA = Message("This format cannot hold all of a document's metadata.")
    TAGGER = Message("This format does not say whether a person or a model tagged a text.")
    PROVENANCE = Message("This format does not hold the source, status and set of a text's tags.")
    CONFIDENCE = Message("This format does not hold the confidence of spans.")
    SPAN_KEYS = Message("This format does not hold the further keys of spans, such as “ref”.")
    OTHER_SPAN_KEYS = Message("Of the further keys of spans, this format holds only the links.")
    WORDS = Message("This format does not hold word boundaries.")
    UNTAGGED = Message("In this format, text that nobody has tagged seems to have no entity.")
    UNCHECKED_LABELS = Message(
        "This format does not say which labels nobody has looked for in a text. There, a model's "
        "guesses look checked, and no tag looks like no entity."
    )
    UNCHECKED_INNER = Message(
        "This format does not say where nobody has looked for inner spans. There, a model's "
        "guesses look checked."
    )
    PARTIAL = Message("In this format, a sentence that has lost a bad span seems fully tagged.")
    PARTIAL_LEFT_OUT = Message(
        "Sentences that have lost a bad span are left out, as they would seem fully tagged."
    )
    HELD_BACK = Message(
        "Text that may be neither trained on nor scored is in held-back.jsonl, and in no split."
    )
    EMPTY_TEXT = Message("This format cannot hold a blank text, so those are left out.")
    ESCAPED = Message(
        "White space or marks that tools would take for part of the format are written "
        "by number, as in <U+3000>. Zhuanming reads them back as they were."
    )
    LINE_BREAKS = Message("This format does not keep the line breaks inside a text as they are.")
    LABEL_SPELLING = Message(
        "This format cannot spell some labels, so “_” stands for their spaces and marks. A project "
        "that has a label with a space reads it back as it was."
    )
    BROWSER_OFFSETS = Message(
        "Offsets count code points. doccano's page counts UTF-16 units, so it shows "
        "spans shifted after an emoji or a rare character."
    )


DETAILS = (
    *(Loss.DOCUMENTS, Loss.METADATA, Loss.TAGGER, Loss.PROVENANCE),
    *(Loss.UNTAGGED, Loss.UNCHECKED_LABELS, Loss.UNCHECKED_INNER, Loss.PARTIAL),
)
"""What a format keeps if it has room for `jsonl.details`."""


def _sound_parts(record: Record) -> Iterator[Record]:
    edges = [0, *(edge for bounds in record.partial for edge in bounds), len(record.text)]
    for index, (start, end, spans) in enumerate(spans_by_range(record.spans, pairwise(edges))):
        if index % 2 == 0 and (text := record.text[start:end]).strip():
            yield replace(record, text=text, spans=spans, words=None, partial=())


@dataclass
class Export:
    stream: IO[bytes]
    labels: Sequence[str] = ()
    title: str = ""
    register: Sequence[Entry] = ()
    losses: Counter[Loss] = field(default_factory=Counter)
    depth: int = 1
    """How many columns of tags to write."""
    of_other_layers: int = 0
    """The spans that `flattened` has left out."""

    def write(self, text: str) -> None:
        self.stream.write(text.encode("utf-8"))

    def lose(self, loss: Loss) -> None:
        self.losses[loss] += 1

    def keeping(
        self, records: Iterable[Record], *kept: Loss, has_sets: bool = False
    ) -> Iterator[Record]:
        """The records, counting whatever they hold beyond text, spans and the things `kept`."""
        losses, previous = self.losses, None
        for record in records:
            # A file with a single document is that document.
            if previous and previous.document is not None and not record.goes_on(previous):
                losses[Loss.DOCUMENTS] += 1
            previous = record
            losses[Loss.METADATA] += bool(record.meta)
            if record.provenance:
                has_tagger = "tagged_by" in record.provenance
                losses[Loss.TAGGER] += has_tagger
                has_set = has_sets and "set" in record.provenance
                losses[Loss.PROVENANCE] += len(record.provenance) > has_tagger + has_set
            losses[Loss.CONFIDENCE] += any(span.confidence is not None for span in record.spans)
            losses[Loss.SPAN_KEYS] += any(
                s.extra and s.extra.keys() - {TAGGED_BY} for s in record.spans
            )
            losses[Loss.UNCHECKED_LABELS] += bool(record.unchecked_labels)
            losses[Loss.UNCHECKED_INNER] += record.unchecked_inner
            losses[Loss.PARTIAL] += bool(record.partial)
            losses[Loss.WORDS] += bool(record.words)
            losses[Loss.UNTAGGED] += not record.annotated
            yield record
        for loss in kept:
            del losses[loss]

    def flattened(self, records: Iterable[Record], layer: str) -> Iterator[Record]:
        for record in records:
            if record.unchecked_inner or is_nested(record.spans):
                spans = one_layer(record, layer)
                self.of_other_layers += len(record.spans) - len(spans)
                yield replace(record, spans=spans, unchecked_inner=False)
            else:
                yield record

    def fully_tagged(self, records: Iterable[Record]) -> Iterator[Record]:
        """For the formats that models are trained on, where a missing span would be learnt."""
        for record in records:
            if record.partial:
                self.lose(Loss.PARTIAL_LEFT_OUT)
                yield from _sound_parts(record)
            else:
                yield record

    def respelled(self, spans: list[Span], spell: Callable[[str], str] = plain_label) -> list[Span]:
        """The spans, with their labels as the format can spell them."""
        if all(spell(span.label) == span.label for span in spans):
            return spans
        self.lose(Loss.LABEL_SPELLING)
        return [span._replace(label=spell(span.label)) for span in spans]

    def archive(self) -> ZipFile:
        return ZipFile(self.stream, "w", ZIP_DEFLATED, compresslevel=3)

    def messages(self) -> list[Message]:
        return [
            Message("%(what)s Texts affected: %(count)s.", what=loss.value, count=self.losses[loss])
            for loss in Loss
            if self.losses[loss]
        ]
