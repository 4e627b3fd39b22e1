"""Scores every system on the same, current revisions of the dev and test sets."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from annotator.annotation.selectors import Labelled
from annotator.common.bulk import chunks
from annotator.tagging.taggers import baseline_tagger, trained_tagger
from annotator.training.models import FrozenSeeds, System
from annotator.training.sets import Sets
from models_engine.scoring.counts import score
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Tagger
from models_engine.text.spans import Span

_MOST_DOMAINS = 30
_MOST_LEARNT = 0.02
"""A set imported after a run may repeat a few of its seeds, such as a dateline."""


def predicted_spans(system: System, sentence_id: int) -> list[Span]:
    return [Span(*span) for span in system.predictions[str(sentence_id)]]


def predicted_in(
    system: System, sentences: Sequence[Labelled], labels: Collection[str]
) -> list[list[Span]]:
    return [
        [span for span in predicted_spans(system, s.sentence_id) if span.label in labels]
        for s in sentences
    ]


def seen_by(system: System, sentences: Iterable[Labelled]) -> list[Labelled]:
    return [s for s in sentences if str(s.sentence_id) in system.predictions]


def unseen_by(system: System, sentences: Iterable[Labelled]) -> list[Labelled]:
    return [s for s in sentences if str(s.sentence_id) not in system.predictions]


def remember(system: System, sentence: Labelled, spans: Sequence[Span]) -> None:
    system.predictions[str(sentence.sentence_id)] = [list(span) for span in spans]


def rescore(system: System, sets: Sets, on_progress: Callable[[float], None]) -> None:
    """Updates `predictions` and `scores`, without saving."""
    if system.kind == System.Kind.BASELINE:
        system.predictions = {}  # It changes with the project's word lists and labels.
    labels = set(system.project.label_names())
    system.scores = {}
    learnt = _learnt_by(system)
    for name, sentences in sets.scored.items():
        entities = sum(len(s.record.spans) for s in sentences)
        known = sum(len(s.record.spans) for s in sentences if s.fingerprint in learnt)
        if known > _MOST_LEARNT * entities:
            continue  # As when a seed import was undone and came back as the test set.
        unseen = unseen_by(system, sentences)
        is_partial = bool(unseen) and system.is_neural
        if is_partial:
            sentences, unseen = seen_by(system, sentences), []
            if not sentences:
                continue
        if unseen and system.kind == System.Kind.OUTSIDE:
            continue  # A score on a part of the set could not be compared.
        for done, chunk in enumerate(parts := list(chunks(unseen, 100))):
            on_progress(done / len(parts))
            tagged = _tagger(system).tag([sentence.record.text for sentence in chunk])
            for sentence, spans in zip(chunk, tagged, strict=True):
                remember(system, sentence, spans)
        system.scores[name] = _scores(sentences, predicted_in(system, sentences, labels))
        if is_partial:
            system.scores[name]["partial"] = True


def _learnt_by(system: System) -> set[int]:
    return _learnt_in(system.version.job_id, system.project.created_at) if system.version else set()


@lru_cache(maxsize=1)
def _learnt_in(job_id: int, created_at: datetime) -> set[int]:
    """A run's systems are scored one after another. The date tells reused ids apart."""
    return set(FrozenSeeds.objects.values_list("learnt", flat=True).get(job=job_id))


def _tagger(system: System) -> Tagger:
    if system.kind == System.Kind.BASELINE:
        return baseline_tagger(system.project, system.name)
    return trained_tagger(system.path)


def _scores(sentences: Sequence[Labelled], predicted: Sequence[list[Span]]) -> dict[str, Any]:
    gold = [sentence.record.spans for sentence in sentences]
    by_domain = defaultdict(list)
    for index, sentence in enumerate(sentences):
        by_domain[sentence.domain].append(index)
    largest = sorted(by_domain.items(), key=lambda entry: -len(entry[1]))[:_MOST_DOMAINS]
    domains = {
        domain: score((gold[i] for i in indexes), (predicted[i] for i in indexes)).overall.to_json()
        for domain, indexes in sorted(largest)
    }
    return score_with_intervals(gold, predicted) | {"sentences": len(gold), "domains": domains}


def save_scores(systems: Sequence[System]) -> None:
    for system in systems:
        changes = {"predictions": system.predictions, "scores": system.scores}
        if system.is_neural:
            del changes["predictions"]  # The neural queue may have added some meanwhile.
        System.objects.filter(pk=system.pk).update(**changes)
