"""The edits that the highlights have lately saved at the desk."""

from typing import Any

from annotator.annotation.models import Assignment
from annotator.projects.models import Project
from models_engine.scoring.edits import count_edits
from models_engine.text.spans import spans_from_json

_MOST_SENTENCES = 1_000


def edits_saved(project: Project) -> dict[str, Any] | None:
    """Over the latest answers that began from a machine's highlights; None if there is none.

    From a blank sentence, each name takes one edit. The saving is negative where the highlights
    were worse than none.
    """
    left_out = project.memberships.filter(left_out=True).values("user")
    aided = project.assignments.filter(
        state=Assignment.State.SUBMITTED, guessed__isnull=False, latest__isnull=False
    )
    latest = aided.exclude(user__in=left_out).order_by("-finished_at")[:_MOST_SENTENCES]
    rows = list(latest.values_list("shown", "latest__spans"))
    if not rows:
        return None
    made = sum(count_edits(*map(spans_from_json, row)) for row in rows)
    from_blank = sum(len(spans) for _, spans in rows)
    return {
        "sentences": len(rows),
        "made": made,
        "from_blank": from_blank,
        "saved": from_blank - made,
        "saved_share": 1 - made / from_blank if from_blank else None,
    }
