"""A text with its spans: what readers yield, writers take and models learn from."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from models_engine.text.spans import INNER, Span

HELD_BACK = "held-back"
"""The ``set`` of text that may be neither trained on nor scored."""


@dataclass(slots=True)
class Record:
    text: str
    spans: list[Span] = field(default_factory=list)
    """In text order. They may nest, and never cross."""
    annotated: bool = True
    """False where the file has no place for tags: "not looked at" is not "has no entity"."""
    document: str | None = None
    """Consecutive records of one file that name the same document are parts of it."""
    before: str = "\n"
    """The white space between the previous part of the document and this one."""
    is_sentence: bool = False
    """The file has split its sentences already, so this text is not split again."""
    meta: dict[str, Any] = field(default_factory=dict)
    """The document's metadata, such as ``domain``."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """Who or what tagged the text: ``tagged_by``, ``source``, ``status`` and ``set``."""
    words: list[Span] | None = None
    """A segmentation of the text, each word labelled with its type."""
    unchecked_labels: frozenset[str] = frozenset()
    """Nobody has looked for these here. Any span with such a label is a model's guess."""
    partial: tuple[tuple[int, int], ...] = ()
    """The ranges of the sentences that have lost a bad span, in text order."""
    unchecked_inner: bool = False
    """Nobody has looked for spans inside spans here. Any inner span is a model's guess."""
    document_id: int | None = None
    """In a project's export, it tells documents of the same name apart."""
    source_file: str = ""
    """In a project's export, the file from which the document first came."""
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)

    @property
    def unchecked(self) -> frozenset[str]:
        """All that it is silent about, as `checked_spans` takes it."""
        return self.unchecked_labels | {INNER} if self.unchecked_inner else self.unchecked_labels

    def goes_on(self, earlier: "Record") -> bool:
        """Whether both are parts of one document."""
        return (
            self.document is not None
            and self.document == earlier.document
            and self.document_id == earlier.document_id
            and (self.source_file or self.file) == (earlier.source_file or earlier.file)
        )

    def is_fully_annotated(self, start: int = 0, end: int | None = None) -> bool:
        """Whether, in this range or the whole text, what is no span is no entity."""
        if not self.partial:
            return self.annotated
        after = bisect_right(self.partial, start, key=lambda bounds: bounds[1])
        end = len(self.text) if end is None else end
        return self.annotated and (after == len(self.partial) or self.partial[after][0] >= end)
