"""The F of a whole corpus, from a sample whose domains may be mixed otherwise."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.scoring.counts import Counts

FEWEST_IN_DOMAIN = 10
"""A domain with fewer sentences in the sample is taken to be like the whole sample."""
_RESAMPLES = 500


class Sampled(NamedTuple):
    """A sentence whose machine tags were compared with people's."""

    domain: str
    characters: int
    counts: Counts


class Estimate(NamedTuple):
    f: float
    low: float
    high: float


class CorpusEstimate(NamedTuple):
    whole: Estimate
    machine: Estimate
    unsampled_share: float
    """Of the machine-tagged text: how much is in domains that the sample hardly has."""


def estimate_corpus(
    sample: Sequence[Sampled], machine_characters: Mapping[str, float], right_entities: int
) -> CorpusEstimate | None:
    """With 95% intervals; None where there is nothing to go by.

    `machine_characters` is by domain. `right_entities` counts those that people tagged.
    """
    by_domain = defaultdict(list)
    for sentence in sample:
        by_domain[sentence.domain].append(sentence)
    sampled = {
        domain: size
        for domain, size in machine_characters.items()
        if len(by_domain[domain]) >= FEWEST_IN_DOMAIN
    }
    unsampled = sum(size for domain, size in machine_characters.items() if domain not in sampled)
    strata = [(by_domain[domain], size) for domain, size in sorted(sampled.items())]
    if not sample:
        return None
    random = np.random.default_rng(0)
    totals = np.sum(
        [size * _rates(part, random) for part, size in [*strata, (sample, unsampled)]], axis=0
    )
    if not totals[0, 1]:
        return None
    return CorpusEstimate(
        whole=_estimate(totals + 2 * right_entities),
        machine=_estimate(totals),
        unsampled_share=unsampled / sum(machine_characters.values()),
    )


def _rates(sentences: Sequence[Sampled], random: np.random.Generator) -> NDArray[np.float64]:
    """F's numerator and denominator for each character: as found, then in each resample."""
    rows = np.array(
        [
            (2 * s.counts.correct, s.counts.predicted + s.counts.gold, s.characters)
            for s in sentences
        ]
    )
    kinds, frequencies = np.unique(rows, axis=0, return_counts=True)
    resampled = random.multinomial(len(rows), frequencies / len(rows), _RESAMPLES)
    sums = np.vstack([frequencies, resampled]) @ kinds
    return sums[:, :2] / sums[:, 2:]


def _estimate(totals: NDArray[np.float64]) -> Estimate:
    scored = totals[totals[:, 1] > 0]
    f = scored[:, 0] / scored[:, 1]
    return Estimate(float(f[0]), *np.quantile(f, [0.025, 0.975]).tolist())
