"""Scores every system on the same, current revisions of the dev and test sets."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from annotator.annotation.selectors import Labelled
from annotator.common.bulk import chunks
from annotator.projects import naming
from annotator.tagging.taggers import baseline_tagger, tagger_of, whole_tagger, working
from annotator.training.frozen import frozen_ids
from annotator.training.models import System
from annotator.training.sets import Sets
from models_engine.label_mapping import mapped
from models_engine.scoring.checked import comparable
from models_engine.scoring.counts import score
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Tagger
from models_engine.text.spans import Span, outer_spans

_MOST_DOMAINS = 30
_MOST_LEARNT = 0.02
"""A set imported after a run may repeat a few of its seeds, such as a dateline."""


def predicted_spans(system: System, sentence_id: int, labels: Collection[str]) -> list[Span]:
    spans = (Span(*span) for span in system.predictions[str(sentence_id)])
    label_map = system.label_map or naming.active().label_map
    found = mapped(spans, label_map) if label_map else spans
    known = [span for span in found if span.label in labels]
    return known if system.project.nested else outer_spans(known)


def seen_by(system: System, sentences: Iterable[Labelled]) -> list[Labelled]:
    return [s for s in sentences if str(s.sentence_id) in system.predictions]


def unseen_by(system: System, sentences: Iterable[Labelled]) -> list[Labelled]:
    return [s for s in sentences if str(s.sentence_id) not in system.predictions]


def remember(system: System, sentence_id: int, spans: Sequence[Span]) -> None:
    """An outside system's own labels stay, and the project's are kept as codes."""
    code = str if system.kind == System.Kind.OUTSIDE else naming.active().code
    system.predictions[str(sentence_id)] = [[*s[:2], code(s.label), s.confidence] for s in spans]


def rescore(system: System, sets: Sets, on_progress: Callable[[float], None]) -> None:
    """Updates `predictions` and `scores`, without saving."""
    if is_baseline := system.kind == System.Kind.BASELINE:
        system.predictions = {}  # It changes with the project's word lists and labels.
    labels = set(system.project.label_names())
    system.scores = {}
    learnt = learnt_by(system)
    for name, sentences in sets.scored.items():
        entities = sum(len(s.record.spans) for s in sentences)
        known = sum(len(s.record.spans) for s in sentences if s.fingerprint in learnt)
        if known > _MOST_LEARNT * entities:
            continue  # As when a seed import was undone and came back as the test set.
        if (unseen := unseen_by(system, sentences)) and (tagger := _tagger(system)):
            texts = {sentence.sentence_id: sentence.record.text for sentence in unseen}
            # While it is loaded: else each round would load every model for a few sentences.
            _tag(system, tagger, texts if is_baseline else texts | sets.upcoming, on_progress)
        if seen := seen_by(system, sentences):
            predicted = [predicted_spans(system, s.sentence_id, labels) for s in seen]
            system.scores[name] = _scores(seen, predicted)
            if len(seen) < len(sentences):
                system.scores[name]["partial"] = True


def _tag(
    system: System, tagger: Tagger, texts: dict[int, str], on_progress: Callable[[float], None]
) -> None:
    parts = list(chunks((pk for pk in texts if str(pk) not in system.predictions), 100))
    for done, ids in enumerate(parts):
        on_progress(done / len(parts))
        for pk, spans in zip(ids, tagger.tag([texts[pk] for pk in ids]), strict=True):
            remember(system, pk, spans)


def learnt_by(system: System) -> set[int]:
    if not system.version or system.is_brought:
        return set()
    return _learnt_in(system.version.job_id, system.project.created_at)


@lru_cache(maxsize=1)
def _learnt_in(job_id: int, created_at: datetime) -> set[int]:
    """A run's systems are scored one after another. The date tells reused ids apart."""
    return frozen_ids(job_id, "learnt")


def _tagger(system: System) -> Tagger | None:
    """None for a system that cannot tag here."""
    if system.kind == System.Kind.BASELINE:
        return baseline_tagger(system.project, system.name)
    if system.is_brought and not system.is_slow and working(system.version):
        return tagger_of(system.project, system.version)
    return None if system.is_slow else whole_tagger(system.path)


def _scores(sentences: Sequence[Labelled], tagged: Sequence[list[Span]]) -> dict[str, Any]:
    gold, predicted = comparable((sentence.record for sentence in sentences), tagged)
    by_domain = defaultdict(list)
    for index, sentence in enumerate(sentences):
        by_domain[sentence.domain].append(index)
    largest = sorted(by_domain.items(), key=lambda entry: -len(entry[1]))[:_MOST_DOMAINS]
    domains = {
        domain: score((gold[i] for i in indexes), (predicted[i] for i in indexes)).overall.to_json()
        for domain, indexes in sorted(largest)
    }
    groups = [sentence.drawn_with for sentence in sentences]
    return score_with_intervals(gold, predicted, groups) | {
        "sentences": len(gold),
        "domains": domains,
    }


def save_scores(systems: Sequence[System]) -> None:
    for system in systems:
        changes = {"predictions": system.predictions, "scores": system.scores}
        if system.is_slow:
            del changes["predictions"]  # Its own queue may have added some meanwhile.
        System.objects.filter(pk=system.pk).update(**changes)
