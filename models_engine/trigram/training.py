"""Builds a trigram tagger from evidence. The paper's method, in `method`, is made of these."""

from functools import partial

from models_engine.trigram.class_models import estimate_class_models
from models_engine.trigram.classes import Classes
from models_engine.trigram.context import ContextModel
from models_engine.trigram.evidence import Evidence
from models_engine.trigram.smoothing import KNESER_NEY, estimate_context
from models_engine.trigram.tagger import TrigramTagger, Weights
from models_engine.trigram.unigram import smooth_unigram


def context_model(
    classes: Classes, evidence: Evidence, smoothing: str = KNESER_NEY
) -> ContextModel:
    unigram = partial(smooth_unigram, classes, evidence.overruled)
    return estimate_context(evidence.trigrams, smoothing, classes.boundary, unigram)


def tagger_from_evidence(
    classes: Classes,
    evidence: Evidence,
    smoothing: str = KNESER_NEY,
    weights: Weights | None = None,
) -> TrigramTagger:
    return TrigramTagger(
        classes,
        context_model(classes, evidence, smoothing).compile(),
        estimate_class_models(classes, evidence.names),
        weights or Weights.default(len(classes.labels)),
    )
