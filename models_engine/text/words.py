"""Fits a model's segmentation around entities that may be a person's."""

from collections.abc import Sequence

from models_engine.text.spans import Span, in_text_order, outer_spans

FRAGMENT = "word"
"""The type of what is left of a word that an entity cuts, or of an entity that was rejected."""


def words_around(
    entities: Sequence[Span], words: Sequence[Span], guessed: Sequence[Span]
) -> list[Span]:
    """Each outer entity is one word, and `words` covers the rest. `guessed` are the model's."""
    entities = outer_spans(entities)
    fitted = [Span(*entity.key) for entity in entities]
    guessed_keys = {guess.key for guess in guessed}
    for word in words:
        cutting = [entity for entity in entities if entity.overlaps(word)]
        kept_whole = not cutting and word.key not in guessed_keys
        label = word.label if kept_whole else FRAGMENT
        starts = [word.start, *(entity.end for entity in cutting)]
        ends = [*(entity.start for entity in cutting), word.end]
        fitted += [
            Span(start, end, label) for start, end in zip(starts, ends, strict=True) if start < end
        ]
    return in_text_order(fitted)
