"""The lines that a ruling touches, with the supervisor's ticks, which the address holds."""

from django.http import HttpRequest

from annotator.concordance.queuing import MOST_QUEUED
from annotator.guideline.differences import Choices, Kind, Reason
from annotator.guideline.touching import Touched
from frontend.views.pages import Context, page_of
from frontend.views.search import rows_of

_MOST_NAMES = 200
"""The rarer ones are ticked with their reason, or line by line."""


def is_choosing(request: HttpRequest) -> bool:
    """The page's script has written the address, so what that leaves out is not chosen."""
    return "chosen" in request.GET


def touched_lines(request: HttpRequest, touched: Touched, choices: Choices) -> Context:
    counts = touched.kinds
    only = next((kind for kind in counts if kind.key == request.GET.get("kind")), None)
    listed = [finding for finding in touched.findings if not only or only in finding.hits]
    # By what was found and not by what is ticked, so that no line moves under the pointer.
    places = {kind: place for place, kind in enumerate(counts)}
    lines = [(only or min(finding.hits, key=places.__getitem__), finding) for finding in listed]
    page = page_of(request, sorted(lines, key=lambda line: places[line[0]]))
    rows = rows_of([finding.hits[kind] for kind, finding in page])
    return {
        "text": touched.text,
        "strings": touched.strings,
        "groups": _groups(touched, choices),
        "only": only,
        "page": page,
        "rows": [
            row | {"why": kind.title, "is_queued": finding.is_queued}
            for row, (kind, finding) in zip(rows, page, strict=True)
        ],
        "found": len(touched.findings),
        "queued": len(touched.seed),
        "too_many": len(touched.seed) > MOST_QUEUED,
        "most_queued": MOST_QUEUED,
        "evaluation": rows_of(touched.evaluation),
        "evaluation_count": len(touched.evaluation),
    }


def _groups(touched: Touched, choices: Choices) -> list[Context]:
    """Each reason, and under it the names that it has."""
    counts = touched.kinds
    chosen = [f for f in touched.findings if str(f.hit.line.sentence_id) in choices.ticks]

    def tick(kind: Kind, members: list[Kind]) -> Context:
        lines = [f.hit.line.sentence_id for f in chosen if not f.hits.keys().isdisjoint(members)]
        return {
            "kind": kind,
            "count": counts.get(kind),
            "is_ticked": all(map(choices.takes_kind, members)),
            "overrules": " ".join(map(str, lines)),
        }

    groups = []
    for reason in Reason:
        if members := [kind for kind in counts if kind.reason == reason]:
            names = [tick(kind, [kind]) for kind in members[:_MOST_NAMES] if kind.name]
            groups.append(tick(Kind(reason), members) | {"names": names})
    return groups
