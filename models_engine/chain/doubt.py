"""How much correcting a tagged text is likely to need."""

from collections.abc import Iterator

from models_engine.tagger import Analysis
from models_engine.text.spans import Span


def error_chances(analysis: Analysis, unrated: float = 0.0) -> Iterator[tuple[Span, float]]:
    """The chance that each span is wrong, and that each candidate was missed."""
    for span in analysis.spans:
        yield span, unrated if span.confidence is None else 1 - span.confidence
    for candidate in analysis.candidates:
        yield candidate, candidate.confidence or 0.0


def expected_errors(analysis: Analysis) -> float:
    """The expected number of wrong spans plus missed ones. Spans with no confidence add nothing."""
    return sum(chance for _, chance in error_chances(analysis))
