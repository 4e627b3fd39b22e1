"""Hits and plans as the API gives them and the pages show them."""

from collections import Counter, defaultdict
from typing import Any

from annotator.concordance.changes import Outcome
from annotator.concordance.planning import Plan, names_in_doubt
from annotator.concordance.query import Hit
from annotator.projects.shown_names import shown_name
from annotator.projects.stand_ins import login_of
from models_engine.text.spans import spans_to_json

EXAMPLES_OF_EACH = 30


def describe(hit: Hit) -> dict[str, Any]:
    line, item = hit.line, hit.line.item
    author = item.current.author if item and item.current and len(line.opinions) == 1 else None
    return {
        "id": hit.key,
        "sentence": line.sentence_id,
        "text": line.text,
        "start": hit.start,
        "end": hit.end,
        "spans": spans_to_json(hit.spans),
        "source": line.source,
        "status": item.status if item else None,
        "set": item.batch.purpose if item else None,
        "author": author and login_of(author.username),
        "author_name": author and shown_name(author),
    }


def preview(plan: Plan) -> dict[str, Any]:
    """The counts, and the first occurrences of each outcome before and after."""
    examples: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for step in plan.steps:
        for hit, outcome in zip(step.hits, step.edit.outcomes, strict=True):
            if len(examples[outcome]) < EXAMPLES_OF_EACH:
                after = {"outcome": outcome.value, "after": spans_to_json(step.edit.spans)}
                examples[outcome].append(describe(hit) | after)
    rows = [row for outcome in Outcome for row in examples[outcome]]
    return plan.summary() | {
        "digest": plan.digest,
        "longer_names": _longer_names(plan),
        "examples": rows,
    }


def _longer_names(plan: Plan) -> list[dict[str, Any]]:
    counts: Counter[str] = Counter()
    hits = (hit for step in plan.steps for hit in step.hits)
    for (text, _), count in names_in_doubt(plan.change, hits).items():
        counts[text] += count
    spare = plan.change.spare or ()
    return [{"text": text, "count": n, "spared": text in spare} for text, n in counts.most_common()]
