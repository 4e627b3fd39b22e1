"""Decides whose highlights students see. Only dev or held-out text has a say, never test."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.common.bulk import chunks
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.tagging.selectors import highlighting_of, suggestions_in
from annotator.training.models import System
from annotator.training.scoring import predicted_spans
from annotator.training.sets import Sets
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.method.held_out import merit
from models_engine.scoring.counts import score


def choose_live(project: Project, systems: Sequence[System], sets: Sets) -> System:
    """The pinned version, or else the best one that the policy allows; of equals, the newest."""
    versions = [system for system in systems if system.kind == System.Kind.VERSION]
    if pinned := highlighting_of(project).pinned:
        return next(system for system in versions if system.version == pinned)
    untrained = [
        s for s in systems if (s.kind, s.name) == (System.Kind.BASELINE, FIRST_HIGHLIGHTER)
    ]
    if project.live_policy == Project.LivePolicy.TRIGRAM:
        trigrams = [s for s in versions if s.version and s.version.engine == "trigram"]
        candidates = trigrams or untrained
    else:
        candidates = untrained + versions

    def merit_of(system: System) -> tuple[float, int]:
        f = system.scores.get(sets.tuning_name, {}).get("f")
        return merit(f, system.version.number if system.version else 0)

    return max(candidates, key=merit_of)


def beaten_uploads(system: System, sets: Sets) -> list[int]:
    """The uploads whose suggestions a trained model beats on the dev sentences among them."""
    if system.kind != System.Kind.VERSION:
        return []
    gold = {sentence.sentence_id: sentence.record.spans for sentence in sets.tuning}
    places = [
        place
        for chunk in chunks(gold)
        for place in Sentence.objects.filter(pk__in=chunk).values_list("pk", "block_id", "slot")
    ]
    suggestions = suggestions_in({block_id for _, block_id, _ in places})
    compared = defaultdict(list)
    for sentence_id, block_id, slot in places:
        if block_id in suggestions:
            upload_id, unpacked = suggestions[block_id]
            if (suggested := unpacked.spans(slot)) is not None:
                predicted = predicted_spans(system, sentence_id)
                compared[upload_id].append((gold[sentence_id], suggested, predicted))
    beaten = []
    for upload_id, rows in compared.items():
        right, theirs, ours = zip(*rows, strict=True)
        if (score(right, ours).overall.f or 0) > (score(right, theirs).overall.f or 0):
            beaten.append(upload_id)
    return sorted(beaten)
