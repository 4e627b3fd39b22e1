"""Which corrected sentences train, which choose between models, and which only report."""

from dataclasses import dataclass
from itertools import groupby

from annotator.annotation.models import Purpose
from annotator.annotation.selectors import Labelled, labelled_sentences
from annotator.projects.models import Project
from models_engine.method.held_out import FEWEST_DEV_ENTITIES, is_held_out

DEV, HELD_OUT, TEST = "dev", "held-out", "test"


@dataclass
class Sets:
    seeds: list[Labelled]
    """All of them, the held-out share included."""
    tuning: list[Labelled]
    tuning_name: str
    test: list[Labelled]

    @property
    def batches(self) -> list[list[Labelled]]:
        return [list(batch) for _, batch in groupby(self.seeds, lambda seed: seed.batch)]

    @property
    def scored(self) -> dict[str, list[Labelled]]:
        named = {self.tuning_name: self.tuning, TEST: self.test}
        return {name: sentences for name, sentences in named.items() if sentences}


def current_sets(project: Project) -> Sets:
    seeds, dev, test = (labelled_sentences(project, purpose) for purpose in Purpose)
    in_test = {sentence.fingerprint for sentence in test}
    dev = [sentence for sentence in dev if sentence.fingerprint not in in_test]
    if sum(len(sentence.record.spans) for sentence in dev) >= FEWEST_DEV_ENTITIES:
        return Sets(seeds, dev, DEV, test)
    held_out = [s for s in seeds if s.fingerprint not in in_test and is_held_out(s.record.text)]
    return Sets(seeds, held_out, HELD_OUT, test)
