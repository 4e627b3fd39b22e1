"""Trains the inner tagger. It needs nothing of the outer one, so one serves every engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import Floats, aligned_zeros
from models_engine.crf.examples import runs_of
from models_engine.crf.memory import NameCounts
from models_engine.lexicon.lexicon import Lexicon
from models_engine.nesting.features import LONGEST_PART, Memories, Parent, Parts, features
from models_engine.nesting.inner import CHARACTERS_AT_ONCE, InnerTagger, kinds_of
from models_engine.nesting.network import NONE, learn_parts, priors_for
from models_engine.nesting.tagger import NestedTagger
from models_engine.scoring.checked import checked_spans
from models_engine.tagger import Tagger
from models_engine.text.batches import batches
from models_engine.text.records import Record
from models_engine.text.spans import Span, is_nested, outer_spans, with_parents

MOST_PARTS = 1_500_000
"""Features take 130 bytes a part, so beyond this training uses a sample of the spans."""

_FOLDS = 5
_EPOCHS, _RATE, _FIRST_SQUARE = 3, 0.07, 0.1
_ROWS_FOR_EACH_INNER_SPAN = 64
_FEWEST_ROWS, _MOST_ROWS = 2**12, 2**17

Report = Callable[[float], None]


class _Family(NamedTuple):
    parent: Parent
    children: list[Span]
    """The spans directly inside it, counted from its start."""
    unchecked_labels: frozenset[str]


class _Examples(NamedTuple):
    """By part."""

    hashes: NDArray[np.uint32]
    truths: NDArray[np.int32]
    families: NDArray[np.int32]


def outer_layer(records: Iterable[Record], labels: Sequence[str]) -> list[Record]:
    """What an engine learns from: the outer ones of the spans that were checked."""
    checked = [_checked(record, labels) for record in records]
    for record in checked:
        record.spans = outer_spans(record.spans)
    return checked


def with_inner(
    outer: Tagger, records: Sequence[Record], lexicon: Lexicon, report: Report = lambda _: None
) -> Tagger:
    """The tagger, which has learnt the records' `outer_layer`, with their inner spans too.

    If they have none, it is the tagger itself.
    """
    inner = train_inner(records, lexicon, outer.labels, report)
    return NestedTagger(outer, inner) if inner else outer


def train_inner(
    records: Sequence[Record], lexicon: Lexicon, labels: Sequence[str], report: Report
) -> InnerTagger | None:
    """The same input always gives the same model. The records are best in document order."""
    if not any(is_nested(record.spans) for record in records):
        return None
    runs = runs_of([_checked(record, labels) for record in records], _FOLDS)
    folds = _worth_learning([[f for record in run for f in _families(record)] for run in runs])
    families = [family for fold in folds for family in fold]
    parent_labels = sorted({family.parent.label for family in families})
    inner_labels = sorted({child.label for family in families for child in family.children})
    if not inner_labels:
        return None
    insides = [[Record(family.parent.text, family.children) for family in fold] for fold in folds]
    counts = NameCounts(runs, labels), NameCounts(insides, labels)

    # As in the CRF, a span is shown memories that never saw it, or it would trust them too far.
    examples: list[_Examples] = []
    done = 0
    for number, fold in enumerate(folds):
        memories = Memories(*(count.memory(number) for count in counts))
        for batch in batches([family.parent.text for family in fold], CHARACTERS_AT_ONCE):
            report(0.7 * done / len(families))
            own, parts = families[done : done + len(batch.texts)], Parts.of(batch)
            kinds = kinds_of([family.parent for family in own], parent_labels)
            hashes, truths = (
                features(parts, kinds, memories, lexicon),
                _truths(parts, own, inner_labels),
            )
            examples.append(_Examples(hashes, truths, (done + parts.owners).astype(np.int32)))
            done += len(own)
    allowed = [
        [label not in family.unchecked_labels for label in inner_labels] for family in families
    ]
    joined = _Examples(*map(np.concatenate, zip(*examples, strict=True)))
    weights = _learnt(joined, np.array(allowed), lambda at: report(0.7 + 0.3 * at))
    memories = Memories(*(count.memory() for count in counts))
    return InnerTagger(parent_labels, inner_labels, memories, lexicon, weights)


def _checked(record: Record, labels: Sequence[str]) -> Record:
    spans = checked_spans((span for span in record.spans if span.label in labels), record.unchecked)
    return Record(
        record.text,
        spans,
        unchecked_labels=record.unchecked_labels,
        unchecked_inner=record.unchecked_inner,
    )


def _families(record: Record) -> Iterator[_Family]:
    families: dict[Span, _Family] = {}
    for span, around in () if record.unchecked_inner else with_parents(record.spans):
        parent = Parent(record.text[span.start : span.end], span.label, not around)
        families[span] = _Family(parent, [], record.unchecked_labels)
        if around:
            families[around[-1]].children.append(span.shifted(-around[-1].start))
    return iter(families.values())


def _worth_learning(folds: list[list[_Family]]) -> list[list[_Family]]:
    """Those of the labels that ever hold a span, or as many of them as there is room for."""
    labels = {family.parent.label for fold in folds for family in fold if family.children}
    folds = [[family for family in fold if family.parent.label in labels] for fold in folds]
    lengths = np.array([len(family.parent.text) for fold in folds for family in fold])
    parts = (lengths * np.minimum((lengths + 1) / 2, LONGEST_PART)).sum()
    random = np.random.default_rng(0)
    return [list(compress(fold, random.random(len(fold)) * parts < MOST_PARTS)) for fold in folds]


def _truths(parts: Parts, families: Sequence[_Family], labels: Sequence[str]) -> NDArray[np.int32]:
    children = [
        (offset + child.start, offset + child.end, labels.index(child.label) - NONE)
        for offset, family in zip(parts.batch.starts.tolist(), families, strict=False)
        for child in family.children
    ]
    return parts.values_of(*np.array(children, np.int64).reshape(-1, 3).T) + NONE


def _learnt(examples: _Examples, allowed: NDArray[np.bool_], report: Report) -> Floats:
    """`allowed` is by family and label."""
    hashes, truths, families = examples
    wanted = _ROWS_FOR_EACH_INNER_SPAN * np.count_nonzero(truths != NONE)
    rows = 1 << int(np.clip(wanted, _FEWEST_ROWS, _MOST_ROWS) - 1).bit_length()
    weights, squares, errors = (aligned_zeros(n, allowed.shape[1]) for n in (rows, rows, 1))
    squares[:] = _FIRST_SQUARE
    priors, random = priors_for(allowed), np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        report(epoch / _EPOCHS)
        order = random.permutation(len(truths))
        learn_parts(weights, squares, hashes, truths, priors, families, order, _RATE, errors)
    weights[:] = weights.astype(np.float16)  # As it is saved.
    return weights
