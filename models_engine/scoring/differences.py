"""Where several taggings of one sentence differ."""

from collections.abc import Sequence
from typing import NamedTuple

from models_engine.text.spans import Span


class Difference(NamedTuple):
    start: int
    end: int
    versions: list[list[Span]]
    """Each tagging's spans in this stretch. None of them reaches outside it."""


def differences(taggings: Sequence[Sequence[Span]]) -> list[Difference]:
    keys = [{span.key for span in spans} for spans in taggings]
    disputed = set.union(*keys) - set.intersection(*keys) if keys else set()
    stretches: list[list[int]] = []
    for start, end, _ in sorted(disputed):
        if stretches and start < stretches[-1][1]:
            stretches[-1][1] = max(end, stretches[-1][1])
        else:
            stretches.append([start, end])
    return [
        Difference(start, end, [[s for s in spans if start <= s.start < end] for spans in taggings])
        for start, end in stretches
    ]
