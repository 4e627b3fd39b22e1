"""How much correcting a tagged text is likely to need."""

from models_engine.tagger import Analysis


def expected_errors(analysis: Analysis) -> float:
    """The expected number of wrong spans plus missed ones. Spans with no confidence add nothing."""
    wrong = sum(1 - span.confidence for span in analysis.spans if span.confidence is not None)
    return wrong + sum(candidate.confidence or 0 for candidate in analysis.candidates)
