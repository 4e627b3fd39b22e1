"""The quick path: a CRF for the desk alone, whose training never grows with the corpus."""

from collections.abc import Sequence

from models_engine.lexicon.rules import RulesTagger
from models_engine.method.inputs import Report
from models_engine.tagger import Analysis, Tagger
from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order

FIRST_AT = 20
"""Corrected sentences."""
MOST_SEED_CHARACTERS = 250_000
RAW_CHARACTERS = 600_000

_GROWTH, _FEWEST_NEW = 0.1, 10
_WORTH_SHOWING = 0.3
"""Below what is best for F: a near miss costs one edit, and so does a name that is not shown."""


def due_after(sentences: int) -> int:
    """How many sentences must be new or changed before a model of so many is replaced."""
    if sentences < FIRST_AT:
        return FIRST_AT - sentences
    return max(round(_GROWTH * sentences), _FEWEST_NEW)


def train_desk_model(
    seeds: Sequence[Record],
    raw: Sequence[str],
    rules: RulesTagger,
    report: Report,
) -> Tagger:
    """It starts from the project's `rules`, and has their lexicon and labels."""
    # The web server needs the rest of this module, and none of the kernels that learn.
    from models_engine.crf.training import train_crf
    from models_engine.nesting.training import outer_layer, with_inner

    lexicon, labels = rules.lexicon, rules.labels
    flat = outer_layer(seeds, labels)
    outer = train_crf(flat, lexicon, labels, raw_shards=[lambda: raw], rules=rules, report=report)
    return with_inner(outer, seeds, lexicon)


def worth_showing(analysis: Analysis) -> list[Span]:
    spans = list(analysis.spans)
    for candidate in analysis.candidates:
        is_likely = (candidate.confidence or 0) >= _WORTH_SHOWING
        if is_likely and not any(map(candidate.overlaps, spans)):
            spans.append(candidate)
    return in_text_order(spans)
