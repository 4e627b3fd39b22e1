"""How right the tags of one export probably are, from the very sentences that it holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.annotation.tags import PERSON
from annotator.corpus.naming import domain_in
from annotator.planning.accuracy import MOST_SENTENCES, accuracy_of, corrections_by_people
from annotator.planning.judging import Sample, Sieve
from annotator.projects.models import Project
from annotator.tagging.models import Layer
from models_engine.scoring.weighting import ByPeople, Tagged
from models_engine.text.records import Record


class Gauge:
    def __init__(self, project: Project, layer: Layer) -> None:
        self._project, self._layer = project, layer
        self._machine: list[Tagged] = []
        self._seen, self._one_in = 0, 1
        self._characters: Counter[str] = Counter()
        self._by_people: Counter[str] = Counter()

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.provenance["tagged_by"] == PERSON:
                self._by_people.update(span.label for span in record.spans)
            else:
                self._note_machine(record)
            yield record

    def _note_machine(self, record: Record) -> None:
        """Keeps an even sample, however many there turn out to be."""
        domain, size = domain_in(record.meta), len(record.text)
        self._characters[domain] += size
        if self._seen % self._one_in == 0:
            self._machine.append(Tagged(record.provenance["source"], domain, size, record.spans))
            if len(self._machine) == 2 * MOST_SENTENCES:
                self._machine, self._one_in = self._machine[::2], 2 * self._one_in
        self._seen += 1

    def estimate(self, sieve: Sieve | None = None) -> dict[str, Any] | None:
        """As `corpus_accuracy`. `sieve` is what has left out the machine's doubtful sentences."""
        if not self._machine:
            return None
        sample = Sample(self._project, self._layer, sieve)
        everywhere = corrections_by_people(self._project, sample.labels)
        entities = sum(self._by_people[label] for label in sample.labels)
        share = entities / max(everywhere.entities, 1)
        by_people = ByPeople(entities, share * everywhere.removed, share * everywhere.added)
        return accuracy_of(self._project, sample, self._machine, self._characters, by_people)
