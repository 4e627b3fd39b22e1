"""The corrected sentences that can stand for the corpus, beside what the machines say of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q

from annotator.annotation.models import Batch
from annotator.annotation.selectors import Labelled, labelled
from annotator.annotation.splits import DEV, HELD_OUT, IN_NO_SET, TEST, scored_items
from annotator.projects.models import Project
from annotator.tagging.models import Layer
from annotator.tagging.selectors import LayerReader, MachineTags
from annotator.training.models import System
from annotator.training.scoring import learnt_by, predicted_spans, seen_by
from annotator.training.sets import FAIRLY_READ
from models_engine.formats.links import MODEL
from models_engine.method.held_out import FEWEST_DEV_ENTITIES
from models_engine.method.selection import RANDOM
from models_engine.scoring.checked import checked_spans
from models_engine.scoring.weighting import Checked, Tagged
from models_engine.text.records import Record
from models_engine.text.spans import Span

UNCHOSEN = FAIRLY_READ | Q(batch__strategy__in=[RANDOM, Batch.RANDOM_DOCUMENTS])
"""Finds the items that were not picked for being hard or doubtful."""
_RUNNING_TEXT = Q(batch__strategy__in=Batch.RUNNING_TEXT)
_MOST_RUNNING_TEXT = 0.1
_MOST_SENTENCES_OF_A_SET = 3_000


def has_chosen_seeds(project: Project) -> bool:
    """Whether the held-out share has sentences that were picked for being hard or doubtful."""
    return scored_items(project, HELD_OUT).exclude(UNCHOSEN | _RUNNING_TEXT).exists()


def held_out_flatters(project: Project) -> bool:
    """Whether much of it lies amid seeds of the same documents, whose names the models know."""
    if not project.batches.filter(strategy__in=Batch.RUNNING_TEXT).exists():
        return False
    held_out = scored_items(project, HELD_OUT)
    return held_out.filter(_RUNNING_TEXT).count() > _MOST_RUNNING_TEXT * held_out.count()


Sieve = Callable[[Iterable[Record]], Iterable[Record]]
"""Lets some of the machine's sentences through."""
_Compared = tuple[Labelled, list[Span], str]
"""With the spans and the name of a source."""


def _sifted(compared: Sequence[_Compared], sieve: Sieve) -> list[_Compared]:
    as_unread = {"tagged_by": MODEL, "set": IN_NO_SET}
    records = [Record(one.record.text, spans, provenance=as_unread) for one, spans, _ in compared]
    kept = set(map(id, sieve(records)))
    return [each for each, record in zip(compared, records, strict=True) if id(record) in kept]


class _Facts(NamedTuple):
    set_name: str
    block_id: int
    slot: int
    is_blind: bool
    upload_id: int | None


class Sample:
    """Test, dev and held-out sentences together, each for the sources that have not learnt it."""

    def __init__(self, project: Project, layer: Layer, sieve: Sieve | None = None) -> None:
        self._project, self._layer = project, layer
        self._facts: dict[int, _Facts] = {}
        sentences = [one for name in (TEST, DEV, HELD_OUT) for one in self._read(name)]
        self.labels = frozenset(project.label_names())
        complete = [one for one in sentences if not one.record.unchecked_labels]
        if sum(len(one.record.spans) for one in complete) >= FEWEST_DEV_ENTITIES:
            sentences = complete
        self.labels = self.labels.difference(*(one.record.unchecked_labels for one in sentences))

        live = layer.version
        self._self_taught = layer.source if live and live.has_learnt_machine_tags else None
        tagged = list(self._compared(sentences))
        compared = [self._checked(*each) for each in (_sifted(tagged, sieve) if sieve else tagged)]
        entities: Counter[str] = Counter()
        for _, checked in compared:
            entities[checked.tagged.source] += len(checked.gold)
        self.sources = {name for name, count in entities.items() if count >= FEWEST_DEV_ENTITIES}
        self.checked = [checked for _, checked in compared]
        used = [self._facts[pk] for pk in {pk for pk, _ in compared}]
        self.sentences = Counter(facts.set_name for facts in used)
        self.has_imported = any(facts.upload_id for facts in used)

    def comparable(self, tagged: Tagged) -> Tagged:
        """A model is surer of text whose machine tags it has learnt, without being more right."""
        if tagged.source != self._self_taught:
            return tagged
        return tagged._replace(spans=[Span(*span.key) for span in tagged.spans])

    def _read(self, name: str) -> list[Labelled]:
        items = scored_items(self._project, name).filter(UNCHOSEN)
        marks = items.order_by("sentence__fingerprint").values_list("sentence__fingerprint")
        for (last,) in marks[_MOST_SENTENCES_OF_A_SET : _MOST_SENTENCES_OF_A_SET + 1]:
            items = items.filter(sentence__fingerprint__lt=last)
        for pk, block_id, slot, is_blind, upload_id in items.values_list(
            "sentence", "sentence__block", "sentence__slot", "blind", "batch__upload"
        ):
            self._facts[pk] = _Facts(name, block_id, slot, is_blind, upload_id)
        # Work goes on between the two queries.
        return [one for one in labelled(self._project, items) if one.sentence_id in self._facts]

    def _compared(self, sentences: Sequence[Labelled]) -> Iterator[_Compared]:
        """Overlays cover people's sentences more than the rest, so each source is read apart."""
        systems = self._project.systems.filter(
            kind=System.Kind.VERSION, name__in=self._layer.sources
        )
        learnt = {}
        for system in systems.select_related("version", "project"):
            learnt[system.name] = learnt_by(system)
            for one in seen_by(system, sentences) if system.is_slow else ():
                if one.fingerprint not in learnt[system.name]:
                    spans = predicted_spans(system, one.sentence_id, self.labels)
                    yield one, spans, system.name
        by_block = defaultdict(list)
        for one in sentences:
            by_block[self._facts[one.sentence_id].block_id].append(one)
        state = (
            self._project.created_at,
            self.labels,
            tuple(self._layer.beaten_uploads),
            self._uploads(),
        )
        for block_id, in_block in by_block.items():
            slots = tuple(self._facts[one.sentence_id].slot for one in in_block)
            tagged = _quick_tags(self._layer, block_id, slots, state)
            for one, (spans, source) in zip(in_block, tagged, strict=True):
                if one.fingerprint not in learnt.get(source, ()):
                    yield one, spans, source

    def _uploads(self) -> tuple[int, ...]:
        return tuple(self._project.uploads.filter(published=True).values_list("pk", flat=True))

    def _checked(self, one: Labelled, spans: Iterable[Span], source: str) -> tuple[int, Checked]:
        found, gold = (
            checked_spans((s for s in some if s.label in self.labels), one.record.unchecked)
            for some in (spans, one.record.spans)
        )
        tagged = self.comparable(Tagged(source, one.domain, len(one.record.text), found))
        facts = self._facts[one.sentence_id]
        return one.sentence_id, Checked(tagged, gold, facts.is_blind and not facts.upload_id)


@lru_cache(maxsize=2 * _MOST_SENTENCES_OF_A_SET)
def _quick_tags(
    layer: Layer, block_id: int, slots: tuple[int, ...], state: Hashable
) -> list[MachineTags]:
    """A sample lies in most of the blocks, whose tags change only with the `state`."""
    reader = LayerReader(layer, with_overlays=False)
    return [reader.tags(block_id, slot) for slot in slots]
