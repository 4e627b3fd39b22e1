"""Counts the work of turning the highlights that were shown into the right ones."""

from collections.abc import Sequence

from models_engine.text.spans import Span


def count_edits(shown: Sequence[Span], right: Sequence[Span]) -> int:
    """The fewest edits. One adds a span, deletes one, or changes one into another that it overlaps.

    A change may move both ends and the label. Spans may nest.
    """
    sides = {span.key for span in shown}, {span.key for span in right}
    waiting = sorted(sides[0] ^ sides[1], key=lambda key: -key[1])
    edits = 0
    while waiting:
        edits += 1
        # The span that ends first loses nothing by taking the partner that ends first.
        key = waiting.pop()
        for index in reversed(range(len(waiting))):
            if waiting[index][0] < key[1] and (waiting[index] in sides[0]) != (key in sides[0]):
                del waiting[index]
                break
    return edits
