"""Any tagger, with the inner tagger run inside its spans and then inside those that it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from models_engine import storage
from models_engine.nesting import INNER_FOLDER
from models_engine.nesting.features import Parent
from models_engine.nesting.inner import InnerTagger
from models_engine.tagger import Analysis, Tagger
from models_engine.text.spans import Span, in_text_order

DEEPEST = 3
"""In layers, the outer one included."""
LIKELY = 0.4
"""A further span raises F if its chance is above half of F."""


@dataclass(frozen=True, eq=False)
class NestedTagger:
    outer: Tagger
    inner: InnerTagger

    @property
    def labels(self) -> Sequence[str]:
        return self.outer.labels

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        analyses = [Analysis(spans) for spans in self.outer.tag(texts)]
        return [analysis.spans for analysis in self._completed(texts, analyses)]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """The words and the label scores are those of the outer layer."""
        return self._completed(texts, self.outer.analyse(texts))

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.outer.save(draft)
            self.inner.save(draft / INNER_FOLDER)

    def _completed(self, texts: Sequence[str], analyses: list[Analysis]) -> list[Analysis]:
        layer = [(row, span) for row, found in enumerate(analyses) for span in found.spans]
        added: dict[int, Analysis] = {}
        for depth in range(1, DEEPEST):
            layer = [(row, span) for row, span in layer if span.label in self.inner.parent_labels]
            parents = [Parent(texts[row][s.start : s.end], s.label, depth == 1) for row, s in layer]
            distinct = list(dict.fromkeys(parents))
            inside = dict(zip(distinct, self.inner.candidates(distinct), strict=True))
            deeper = []
            for (row, span), parent in zip(layer, parents, strict=True):
                if candidates := inside[parent]:
                    chosen, others = _chosen(span, candidates)
                    deeper += [(row, child) for child in chosen]
                    more = added.setdefault(row, Analysis([]))
                    more.spans += chosen
                    more.candidates += others
            layer = deeper
        return [
            _joined(found, added[n]) if n in added else found for n, found in enumerate(analyses)
        ]


def _chosen(parent: Span, candidates: Sequence[Span]) -> tuple[list[Span], list[Span]]:
    """The likely ones that fit side by side, and the others, at their places in the text."""
    chosen, others = list[Span](), list[Span]()
    for span in _likeliest_first([candidate.shifted(parent.start) for candidate in candidates]):
        if parent.encloses(span):
            is_chosen = (span.confidence or 0) >= LIKELY and not any(map(span.overlaps, chosen))
            (chosen if is_chosen else others).append(span)
    return chosen, others


def _joined(outer: Analysis, inner: Analysis) -> Analysis:
    spans = in_text_order([*outer.spans, *inner.spans])
    taken, candidates = {span.key for span in spans}, []
    for candidate in _likeliest_first([*outer.candidates, *inner.candidates]):
        if candidate.key not in taken:
            taken.add(candidate.key)
            candidates.append(candidate)
    return replace(outer, spans=spans, candidates=candidates)


def _likeliest_first(spans: list[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: -(span.confidence or 0))
