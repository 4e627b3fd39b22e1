"""A block's spans as bytes, so that one sentence's can be read without unpacking the rest.

The layout, little-endian: the number of sentences; for each sentence its number of spans, or -1
where it was not looked at; then all spans, each with an index into the block's list of labels.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from models_engine.text.spans import Span

_COUNT = np.dtype("<i4")
_SPAN = np.dtype([("start", "<u4"), ("end", "<u4"), ("label", "<u2"), ("confidence", "<f2")])


def pack(sentences: Sequence[Sequence[Span] | None]) -> dict[str, Any]:
    """The fields of a `PackedTags` row."""
    counts = [-1 if spans is None else len(spans) for spans in sentences]
    labels: dict[str, int] = {}
    rows = [
        (start, end, labels.setdefault(label, len(labels)), math.nan if sure is None else sure)
        for spans in sentences
        for start, end, label, sure in spans or ()
    ]
    data = np.array([len(counts), *counts], _COUNT).tobytes() + np.array(rows, _SPAN).tobytes()
    return {"labels": list(labels), "data": data}


def pack_with_extras(sentences: Sequence[Sequence[Span] | None]) -> dict[str, Any]:
    """The fields of a `Suggestions` row."""
    every = enumerate(span for spans in sentences for span in spans or ())
    return pack(sentences) | {"extras": {str(n): dict(s.extra) for n, s in every if s.extra}}


def _once(spans: list[Span]) -> list[Span]:
    """Two spans with one extent become one when their labels are merged."""
    return list({span.key: span for span in spans}.values()) if len(spans) > 1 else spans


class Unpacked:
    def __init__(
        self,
        labels: Sequence[str],
        data: bytes | memoryview,
        extras: Mapping[str, Any] | None = None,
    ) -> None:
        self._extras = extras
        size = int(np.frombuffer(data, _COUNT, 1)[0])
        self._labels, self._is_merged = labels, len(set(labels)) < len(labels)
        self._counts = np.frombuffer(data, _COUNT, size, _COUNT.itemsize)
        self._ends = np.cumsum(np.maximum(self._counts, 0))
        self._spans = np.frombuffer(data, _SPAN, offset=(size + 1) * _COUNT.itemsize)

    @property
    def is_nested(self) -> bool:
        """Whether any sentence has one span inside another."""
        early = np.flatnonzero(self._spans["start"][1:] < self._spans["end"][:-1]) + 1
        return not np.isin(early, self._ends).all()

    def ranges(self, label: str = "") -> list[tuple[int, int, int]]:
        """The slot, start and end of every span, or of those with the label."""
        wanted = [index for index, name in enumerate(self._labels) if label in ("", name)]
        found = np.flatnonzero(np.isin(self._spans["label"], wanted))
        slots, spans = np.searchsorted(self._ends, found, side="right"), self._spans[found]
        columns = (slots.tolist(), spans["start"].tolist(), spans["end"].tolist())
        return list(zip(*columns, strict=True))

    def all_spans(self) -> dict[int, list[Span]]:
        """By slot, for the sentences that were looked at. Far quicker than asking for each."""
        sure = self._spans["confidence"].astype(np.float64)
        columns = (
            self._spans["start"].tolist(),
            self._spans["end"].tolist(),
            map(self._labels.__getitem__, self._spans["label"].tolist()),
            np.where(np.isnan(sure), np.array(None), sure.round(3)).tolist(),
        )
        spans = self._with_extras(list(map(Span._make, zip(*columns, strict=True))), 0)
        places = enumerate(zip(self._counts.tolist(), self._ends.tolist(), strict=True))
        found = {slot: spans[end - count : end] for slot, (count, end) in places if count >= 0}
        return {slot: _once(each) for slot, each in found.items()} if self._is_merged else found

    def spans(self, slot: int) -> list[Span] | None:
        count, end = int(self._counts[slot]), int(self._ends[slot])
        if count < 0:
            return None
        spans = [
            Span(start, stop, self._labels[label], None if math.isnan(sure) else round(sure, 3))
            for start, stop, label, sure in self._spans[end - count : end].tolist()
        ]
        spans = self._with_extras(spans, end - count)
        return _once(spans) if self._is_merged else spans

    def _with_extras(self, spans: list[Span], first: int) -> list[Span]:
        if not (extras := self._extras):
            return spans
        return [span.with_extra(extras.get(str(n), {})) for n, span in enumerate(spans, first)]
