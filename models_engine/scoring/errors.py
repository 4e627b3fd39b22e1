"""Sorts the differences between a tagging and the right one into kinds."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from models_engine.text.spans import Span, in_text_order


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_TYPE = "wrong_type"
    WRONG_BOUNDARY = "wrong_boundary"
    """Whether or not the type is wrong too."""


class Error(NamedTuple):
    """Wrong spans that overlap make one error, so a name that is cut in two counts once."""

    gold: list[Span]
    predicted: list[Span]

    @property
    def spans(self) -> list[Span]:
        return self.gold + self.predicted

    @property
    def start(self) -> int:
        return min(span.start for span in self.spans)

    @property
    def end(self) -> int:
        return max(span.end for span in self.spans)

    @property
    def labels(self) -> set[str]:
        return {span.label for span in self.spans}

    @property
    def kind(self) -> Kind:
        if not self.predicted:
            return Kind.MISSED
        if not self.gold:
            return Kind.SPURIOUS
        places = {(span.start, span.end) for span in self.spans}
        return Kind.WRONG_TYPE if len(places) == 1 else Kind.WRONG_BOUNDARY


def find_errors(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Error]:
    """In text order. Spans may nest."""
    wanted, found = {span.key for span in gold}, {span.key for span in predicted}
    wrong = [s for s in gold if s.key not in found] + [s for s in predicted if s.key not in wanted]
    errors: list[Error] = []
    for span in in_text_order(wrong):
        if not errors or span.start >= errors[-1].end:
            errors.append(Error([], []))
        (errors[-1].gold if span.key in wanted else errors[-1].predicted).append(span)
    return errors
