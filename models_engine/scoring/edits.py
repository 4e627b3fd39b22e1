"""Counts the work of turning the highlights that were shown into the right ones."""

from collections.abc import Sequence

from models_engine.text.spans import Span


def count_edits(shown: Sequence[Span], right: Sequence[Span]) -> int:
    """The fewest edits. One adds a span, deletes one, or changes one into another that it overlaps.

    A change may move both ends and the label. Each side is flat and in text order.
    """
    common = {span.key for span in shown} & {span.key for span in right}
    wrong = [span for span in shown if span.key not in common]
    missed = [span for span in right if span.key not in common]
    edits = len(wrong) + len(missed)
    while wrong and missed:
        if wrong[-1].overlaps(missed[-1]):
            edits -= 1
            del wrong[-1], missed[-1]
        else:
            (wrong if wrong[-1].start > missed[-1].start else missed).pop()
    return edits
