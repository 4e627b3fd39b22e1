"""Where several taggings of one sentence differ."""

from collections.abc import Sequence
from typing import NamedTuple

from models_engine.text.spans import Span


class Difference(NamedTuple):
    start: int
    end: int
    versions: list[list[Span]]
    """Each tagging's spans that lie wholly in this stretch."""

    @property
    def disputed(self) -> list[list[Span]]:
        """The versions, without the inner spans that all of them have."""
        agreed = set.intersection(*({span.key for span in spans} for spans in self.versions))
        return [[span for span in spans if span.key not in agreed] for spans in self.versions]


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
        Difference(
            start,
            end,
            [[s for s in spans if start <= s.start < s.end <= end] for spans in taggings],
        )
        for start, end in stretches
    ]
