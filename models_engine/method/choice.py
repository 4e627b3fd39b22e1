"""Which model should highlight: the incumbent, unless another is probably better.

A few hundred corrected sentences cannot tell two good models apart. So what is usual for such
models is weighed against what these sentences show, and gives way as they grow in number.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.registry import KINDS
from models_engine.scoring.checked import checked_spans
from models_engine.text.records import Record
from models_engine.text.spans import Span

PROBABLY = 0.6

# All in F. What is usual was measured on train text; `benchmarks.live_model` tries it.
_USUAL_AT_CHARACTERS = 10_000
_GAIN_OF_AN_EARLY_DOUBLING, _GAIN_OF_A_DOUBLING = 0.01, 0.02
_GAIN_OF_THE_NEWER = 0.005
"""It has the latest rulings and word lists."""
_GAIN_OF_THE_TAUGHT = 0.02
_RULES_ON_NEWS, _SHARE_THAT_TRAINING_MAKES_UP = 0.77, 0.3
_WORTH_OF_MORE_LABELS = 0.05
_SPREAD_WITHIN_AN_ENGINE, _SPREAD_BETWEEN_ENGINES = 0.01, 0.025
_UNFAIR_SPREAD = 0.05
"""How far a lead may be off, however many the sentences, if they were selected or highlighted."""
_LEADS = np.linspace(-1, 1, 4000)


class Answer(NamedTuple):
    """People's tags for a sentence of the dev set or the held-out share."""

    key: int
    record: Record
    is_fair: bool
    """No model chose the sentence, and its reader saw no model's highlights."""


@dataclass(frozen=True, eq=False)
class Contender:
    tags: Mapping[int, Sequence[Span]]
    """By the answers' keys, for the sentences that it has tagged and has not learnt from."""
    engine: str | None = None
    """None for one that people's corrections have not taught, such as the rules."""
    characters: int = 0
    """The corrections that it has learnt from."""
    number: int = 0
    labels: frozenset[str] = field(default_factory=frozenset)
    """Those that it was trained for."""
    is_taught: bool = False
    f_on_seeds: float | None = None
    """Of the rules. It says how well the text suits them, and so what training can add."""
    is_foreign: bool = False
    """Tags from elsewhere, of which nothing is usual."""

    @property
    def usual_lead(self) -> float:
        """Over the rules, on text that suits them as well as news does."""
        if self.engine is None:
            # Selection and highlights flatter the rules, so only a poor F is believed.
            f = min(1 if self.f_on_seeds is None else self.f_on_seeds, _RULES_ON_NEWS)
            return _SHARE_THAT_TRAINING_MAKES_UP * (f - _RULES_ON_NEWS)
        doublings = math.log2(max(self.characters, 1) / _USUAL_AT_CHARACTERS)
        gain = doublings * (_GAIN_OF_A_DOUBLING if doublings > 0 else _GAIN_OF_AN_EARLY_DOUBLING)
        lead = KINDS[self.engine].usual_lead + gain
        return lead + _GAIN_OF_THE_TAUGHT * self.is_taught


def choose(
    contenders: Sequence[Contender], incumbent: Contender | None, answers: Sequence[Answer]
) -> Contender:
    favourite, *others = sorted(contenders, key=lambda c: (c.usual_lead, c.number), reverse=True)
    for other in others:
        if chance_of_being_better(other, favourite, answers) > PROBABLY:
            favourite = other
    if incumbent is None or incumbent is favourite:
        return favourite
    return (
        favourite if chance_of_being_better(favourite, incumbent, answers) > PROBABLY else incumbent
    )


def chance_of_being_better(one: Contender, other: Contender, answers: Sequence[Answer]) -> float:
    """They are compared on the labels that both were trained for; knowing more counts apart."""
    usual, spread = one.usual_lead - other.usual_lead, _SPREAD_BETWEEN_ENGINES
    if one.is_foreign or other.is_foreign:
        usual = 0
    elif one.engine == other.engine:
        usual += _GAIN_OF_THE_NEWER * np.sign(one.number - other.number)
        spread = _SPREAD_WITHIN_AN_ENGINE
    # Long tails: on text of another kind, or after a bad import, nothing usual holds.
    belief = -np.log1p(np.square((_LEADS - usual) / spread))
    for is_fair, bias in ((True, 0), (False, _UNFAIR_SPREAD)):
        counts = _counts(one, other, [answer for answer in answers if answer.is_fair == is_fair])
        if counts[:, :, 1].sum():
            lead, variance = _lead(counts)
            belief -= np.square(_LEADS - lead) / (2 * (variance + bias**2))
    chances = np.exp(belief - belief.max())
    more_labels = 0
    if one.engine and other.engine and not (one.is_foreign or other.is_foreign):
        more_labels = (one.labels > other.labels) - (one.labels < other.labels)
    return float(chances[-_WORTH_OF_MORE_LABELS * more_labels < _LEADS].sum() / chances.sum())


def _counts(one: Contender, other: Contender, answers: Sequence[Answer]) -> NDArray[np.float64]:
    """By sentence and contender: the numerator and the denominator of F."""
    trained = [contender.labels for contender in (one, other) if contender.engine]
    shared = frozenset.intersection(*trained) if trained else None

    def judged(spans: Sequence[Span], record: Record) -> set[tuple[int, int, str]]:
        checked = checked_spans(spans, record.unchecked)
        return {span.key for span in checked if shared is None or span.label in shared}

    rows = []
    for key, record, _ in answers:
        if key in one.tags and key in other.tags:
            gold = judged(record.spans, record)
            found = [judged(contender.tags[key], record) for contender in (one, other)]
            rows.append([(2 * len(gold & spans), len(gold) + len(spans)) for spans in found])
    return np.array(rows, np.float64).reshape(-1, 2, 2)


def _lead(counts: NDArray[np.float64]) -> tuple[float, float]:
    """The difference in F, and its variance over samples of sentences."""
    sizes = np.maximum(counts[:, :, 1].sum(axis=0), 1)
    f = counts[:, :, 0].sum(axis=0) / sizes
    shares = (counts[:, :, 0] - f * counts[:, :, 1]) / sizes
    # As if they had differed on one more entity: agreeing on a handful proves little.
    unseen = (2 / sizes.mean()) ** 2
    return f[0] - f[1], np.square(shares[:, 0] - shares[:, 1]).sum() + unseen
