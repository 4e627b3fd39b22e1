"""The corrected sentences that are most like the one to be tagged."""

import math
from collections import defaultdict
from collections.abc import Iterable

from models_engine.text.folding import fold
from models_engine.text.records import Record

SHOWN = 4
LONGEST = 200


class Examples:
    def __init__(self, records: Iterable[Record]) -> None:
        """Give none that is dev or test text. Those that are silent on a label would mislead."""
        usable = (r for r in records if not r.unchecked_labels and len(r.text) <= LONGEST)
        by_text = {fold(record.text.strip()): record for record in usable}
        self._texts, self._records = list(by_text), list(by_text.values())
        self._having = defaultdict(list)
        for number, text in enumerate(self._texts):
            for piece in _pieces(text):
                self._having[piece].append(number)

    def like(self, text: str) -> list[Record]:
        """The most alike last, next to the question. Never the sentence itself."""
        folded = fold(text.strip())
        weights: dict[int, float] = defaultdict(float)
        for piece in _pieces(folded):
            for number in (having := self._having.get(piece, [])):
                weights[number] += math.log(1 + len(self._texts) / len(having))
        others = (number for number in weights if self._texts[number] != folded)
        ranked = sorted(others, key=lambda n: (weights[n] / math.sqrt(len(self._texts[n])), n))
        return [self._records[number] for number in ranked[-SHOWN:]]


def _pieces(text: str) -> list[str]:
    return sorted({*text, *map(str.__add__, text, text[1:])})
