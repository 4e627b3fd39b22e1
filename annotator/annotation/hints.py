"""What the editor offers beside the highlights: other readings, word ends and label scores."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

from annotator.annotation.desk_model import desk_tagger
from annotator.annotation.models import DeskModel
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.tagging.overlays import prepared_analyses
from annotator.tagging.selectors import live_layer
from annotator.tagging.taggers import tagger_of
from models_engine.tagger import Analysis, Tagger
from models_engine.text.spans import Span, spans_to_json

_MOST_CANDIDATES = 30


def analyses(
    project: Project, sentences: Sequence[Sentence], at_desk: Sequence[Sentence] = ()
) -> list[Analysis]:
    """The desk model's for those `at_desk`; a slow model's where it has read ahead; or else the
    quick model's.
    """
    found: dict[int, Analysis] = {}
    model = DeskModel.objects.filter(project=project).first() if at_desk else None
    if model and (desk := desk_tagger(model)):
        found |= _analysed(desk, at_desk)
    if others := [sentence for sentence in sentences if sentence.pk not in found]:
        layer = live_layer(project)
        found |= prepared_analyses(layer, others)
        if others := [sentence for sentence in others if sentence.pk not in found]:
            found |= _analysed(tagger_of(project, layer.version), others)
    return [found[sentence.pk] for sentence in sentences]


def _analysed(tagger: Tagger, sentences: Sequence[Sentence]) -> dict[int, Analysis]:
    found = tagger.analyse([sentence.text for sentence in sentences])
    return {sentence.pk: analysis for sentence, analysis in zip(sentences, found, strict=True)}


def hints_from(analysis: Analysis, shown: Sequence[Span], labels: Sequence[str]) -> dict[str, Any]:
    """What the desk offers beside the highlights, which need not be this model's own."""
    known = {span.key for span in shown}
    others = [*analysis.spans, *analysis.candidates]
    candidates = [span for span in others if span.key not in known and span.label in labels]
    return {
        "candidates": spans_to_json(candidates[:_MOST_CANDIDATES]),
        "word_ends": [word.end for word in analysis.words],
        "label_scores": {
            label: [round(score, 2) for score in scores]
            for label, scores in analysis.label_scores.items()
            if label in labels
        },
    }


def as_if_chosen(analysis: Analysis, shown: Sequence[Span]) -> Analysis:
    """The analysis of a model that chose these spans, so that no hint betrays a planted error."""
    own = {span.key for span in analysis.spans}
    foreign = [span for span in shown if span.key not in own]
    ends = {word.end for word in analysis.words}
    scores = {label: list(values) for label, values in analysis.label_scores.items()}
    for start, end, label, _ in foreign:
        ends = (ends - set(range(start, end))) | {start, end}
        for at in range(start, end) if label in scores else ():
            top = max(scores.values(), key=itemgetter(at))
            top[at], scores[label][at] = scores[label][at], top[at]
    words = [Span(start, end, "") for start, end in pairwise(sorted(ends | {0}))]
    return Analysis(list(shown), analysis.candidates, words, scores)


def blind_hints() -> dict[str, Any]:
    """Even the model's word boundaries would give its entities away."""
    return {"candidates": [], "word_ends": [], "label_scores": {}}
