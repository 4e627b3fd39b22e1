"""The public corpora that benchmarks read. They are not part of the project."""

import os
import random
from pathlib import Path

from models_engine.formats.reading import read_records
from models_engine.text.records import Record

DATA = Path(os.environ.get("ZHUANMING_CORPORA", Path(__file__).parents[2] / "shared" / "data"))


def load(name: str) -> list[Record]:
    """The records of a file such as ``msra/train.bio``."""
    return list(read_records(DATA / name))


def shuffled(records: list[Record], seed: int = 0) -> list[Record]:
    """The order in which seeds are taken: a seed of N sentences is the first N."""
    order = list(range(len(records)))
    random.Random(seed).shuffle(order)
    return [records[index] for index in order]
