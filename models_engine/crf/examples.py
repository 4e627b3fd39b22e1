"""The sentences that the network learns from, with their features."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.tags import encode_spans, text_offsets
from models_engine.crf.features import FEATURE_COUNT, Sources
from models_engine.crf.network import Rows
from models_engine.text.batches import SEPARATOR, batches
from models_engine.text.records import Record


@dataclass(frozen=True)
class Examples:
    """Sentences laid out as in one `Batch`."""

    rows: Rows
    """The features' values, until `Vocabulary.look_up` has replaced them."""
    tags: NDArray[np.int32]
    starts: NDArray[np.int64]


def make_examples(
    groups: Sequence[Sequence[Record]],
    sources: Iterable[Sources],
    labels: Sequence[str],
    report: Callable[[float], None],
) -> Examples:
    """The groups in order, each with features from its own sources."""
    texts = [record.text + SEPARATOR for group in groups for record in group]
    tags = encode_spans(texts, (record.spans for group in groups for record in group), labels)
    values, done = np.empty((FEATURE_COUNT, len(tags)), np.uint32), 0
    for group, own_sources in zip(groups, sources, strict=True):
        for batch in batches([record.text for record in group]):
            report(done / len(tags))
            for row, feature in zip(values, own_sources.features(batch), strict=True):
                row[done : done + len(feature)] = feature
            done += len(batch.codes)
    return Examples(values, tags, text_offsets(texts))


def characters_in(records: Iterable[Record]) -> int:
    return sum(len(record.text) for record in records)


def sample_of(records: Sequence[Record], characters: int) -> list[Record]:
    """Records at random, in their order, with about that many characters if there are more."""
    share = characters / max(characters_in(records), 1)
    chances = np.random.default_rng(0).random(len(records)).tolist()
    return [record for record, chance in zip(records, chances, strict=True) if chance < share]


def runs_of(records: Sequence[Record], count: int) -> list[Sequence[Record]]:
    cuts = [len(records) * run // count for run in range(count + 1)]
    return [records[start:end] for start, end in pairwise(cuts)]
