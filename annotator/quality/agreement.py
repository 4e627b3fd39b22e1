"""Agreement on the sentences that two people answered."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Sum

from annotator.projects.models import Project
from models_engine.scoring.agreement import Tally, agreement


def agreement_report(project: Project, purpose: str = "") -> dict[str, Any]:
    """Overall and by pair, each also by label. A pair with someone left out is in no total."""
    rows = project.pair_tallies.filter(purpose=purpose) if purpose else project.pair_tallies.all()
    members = {member.user_id: member for member in project.memberships.select_related("user")}
    by_pair: dict[tuple[int, int], dict[str, Tally]] = defaultdict(dict)
    sums = rows.values_list("first", "second", "label").annotate(*(Sum(f) for f in Tally._fields))
    for first, second, label, *counts in sums:
        by_pair[first, second][label] = Tally(*counts)
    overall: dict[str, Tally] = defaultdict(Tally)
    pairs = []
    sizes = rows.values_list("first", "second").annotate(Count("item", distinct=True))
    for first, second, sentences in sizes.order_by("first", "second"):
        tallies, pair = by_pair[first, second], [members[first], members[second]]
        counts_in_total = not any(member.left_out for member in pair)
        if counts_in_total:
            for label, tally in tallies.items():
                overall[label] = overall[label].plus(tally)
        pairs.append(
            {
                "members": [{"id": member.pk, "name": member.name} for member in pair],
                "sentences": sentences,
                "left_out": not counts_in_total,
                **agreement(tallies),
            }
        )
    compared = sum(pair["sentences"] for pair in pairs if not pair["left_out"])
    return agreement(overall) | {"sentences": compared, "pairs": pairs}
