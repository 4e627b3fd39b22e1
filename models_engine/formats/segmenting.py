"""Word boundaries for records that come without any."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from models_engine.tagger import Tagger
from models_engine.text.records import Record

_BATCH = 1000


@cache
def _segmenter() -> Tagger:
    # Numba and the lexicon take a while to load, and no other format needs them.
    from models_engine.loading import untrained_tagger

    return untrained_tagger("fmm", labels=())


def with_words(records: Iterable[Record]) -> Iterator[Record]:
    """The records, with the text between their entities cut up by maximum matching if need be."""
    remaining = iter(records)
    while batch := list(islice(remaining, _BATCH)):
        texts = [_without_entities(record) for record in batch if record.words is None]
        analyses = iter(_segmenter().analyse(texts) if texts else ())
        for record in batch:
            yield replace(record, words=next(analyses).words) if record.words is None else record


def _without_entities(record: Record) -> str:
    """Blanks the entities out, so that no word reaches into one."""
    characters = list(record.text)
    for span in record.spans:
        characters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(characters)
