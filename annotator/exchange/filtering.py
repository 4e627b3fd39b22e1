"""Chooses the sentences of an export. One that is kept has all its spans."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotator.annotation.splits import EVALUATION
from annotator.annotation.tags import PERSON
from annotator.common.bulk import chunks
from models_engine.tagger import Analysis, Tagger
from models_engine.text.records import Record
from models_engine.text.spans import Span


@dataclass(frozen=True)
class Filters:
    tagged_by: str = ""
    sets: Sequence[str] = ()
    domains: Sequence[str] = ()
    min_confidence: float = 0.0

    def admit(self, record: Record) -> bool:
        return self.tagged_by in ("", record.provenance["tagged_by"]) and (
            not self.sets or record.provenance["set"] in self.sets
        )


def sure_enough(records: Iterable[Record], least: float, model: Tagger | None) -> Iterator[Record]:
    """People's sentences, and those where a model is sure both of its spans and of the rest.

    Untrained rules say nothing of what they may have missed. To keep their sentences without
    spans would leave a corpus that seems to have no entities.
    """
    for chunk in chunks((r for r in records if all(_is_sure(s, least) for s in _guesses(r))), 200):
        unread = [record for record in chunk if _is_open(record)]
        if model:
            analyses = zip(unread, model.analyse([record.text for record in unread]), strict=True)
            doubted = {
                id(r) for r, analysis in analyses if _chance_of_a_miss(r, analysis) > 1 - least
            }
        else:
            doubted = {id(record) for record in unread if not _guesses(record)}
        yield from (record for record in chunk if id(record) not in doubted)


def _is_open(record: Record) -> bool:
    """A model speaks for it, or for some of its labels."""
    provenance = record.provenance
    is_filled = bool(record.unchecked) and provenance["set"] not in EVALUATION
    return provenance["tagged_by"] != PERSON or is_filled


def _speaks_for(record: Record, span: Span) -> bool:
    if record.provenance["tagged_by"] != PERSON or span.label in record.unchecked_labels:
        return True
    is_guess = record.unchecked_inner and span.confidence is not None
    return is_guess and any(other.encloses(span) for other in record.spans)


def _guesses(record: Record) -> list[Span]:
    return [span for span in record.spans if _speaks_for(record, span)]


def _is_sure(span: Span, least: float) -> bool:
    return (span.confidence or 0) >= least


def _chance_of_a_miss(record: Record, analysis: Analysis) -> float:
    """The model's own spans count too, where other tags are shown in their place."""
    considered = (
        span for span in (*analysis.spans, *analysis.candidates) if _speaks_for(record, span)
    )
    elsewhere = (span for span in considered if not any(map(span.overlaps, record.spans)))
    return max((span.confidence or 0 for span in elsewhere), default=0)
