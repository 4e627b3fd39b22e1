"""Which corrected sentences train, which choose between models, and which only report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from django.db.models import F, QuerySet

from annotator.annotation.models import Item, Purpose
from annotator.annotation.selectors import Labelled, labelled, labelled_sentences, settled_items
from annotator.projects.models import Project
from models_engine.method.held_out import FEWEST_DEV_ENTITIES, ONE_IN, is_held_out

DEV, HELD_OUT, TEST = "dev", "held-out", "test"


@dataclass
class Sets:
    seeds: list[Labelled]
    """All of them, the held-out share included; none in `scoring_sets`."""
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


def held_out_items(project: Project) -> QuerySet[Item]:
    seeds = settled_items(project, Purpose.SEED)
    return seeds.alias(lot=F("sentence__fingerprint") % ONE_IN).filter(lot=0)


def current_sets(project: Project) -> Sets:
    seeds = labelled_sentences(project, Purpose.SEED)
    return _sets(project, seeds, lambda: (s for s in seeds if is_held_out(s.record.text)))


def scoring_sets(project: Project) -> Sets:
    """Without the seeds, which are by far the most to read."""
    return _sets(project, [], lambda: labelled(project, held_out_items(project)))


def _sets(
    project: Project, seeds: list[Labelled], held_out: Callable[[], Iterable[Labelled]]
) -> Sets:
    dev, test = (labelled_sentences(project, purpose) for purpose in (Purpose.DEV, Purpose.TEST))
    in_test = {sentence.fingerprint for sentence in test}
    dev = [sentence for sentence in dev if sentence.fingerprint not in in_test]
    if sum(len(sentence.record.spans) for sentence in dev) >= FEWEST_DEV_ENTITIES:
        return Sets(seeds, dev, DEV, test)
    return Sets(seeds, [s for s in held_out() if s.fingerprint not in in_test], HELD_OUT, test)
