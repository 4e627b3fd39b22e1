"""Makes one flat tagging of what several sources find in a text."""

from collections.abc import Iterable, Sequence

from models_engine.text.spans import Span, in_text_order


def longest_first(spans: Iterable[Span]) -> list[Span]:
    """Those that no longer one overlaps, in text order. Among equals the first given wins."""
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if taken.isdisjoint(range(span.start, span.end)):
            kept.append(span)
            taken.update(range(span.start, span.end))
    return in_text_order(kept)


def laid_over(guessed: Sequence[Span], given: Sequence[Span]) -> list[Span]:
    """The `given` spans replace the guesses that they overlap, but break up no longer name."""
    if not given:
        return list(guessed)
    inside = {
        (span.start, span.end)
        for span in given
        for guess in guessed
        if guess.start <= span.start and span.end <= guess.end and guess[:2] != span[:2]
    }
    kept = [span for span in given if span[:2] not in inside]
    return in_text_order(kept + [g for g in guessed if not any(map(g.overlaps, kept))])
