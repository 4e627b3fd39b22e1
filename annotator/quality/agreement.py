"""Agreement on the sentences that two people answered."""

from collections import Counter, defaultdict
from typing import Any

from annotator.annotation.tallies import read
from annotator.projects.models import Project
from annotator.quality.counting import PAIR
from models_engine.scoring.agreement import Tally, agreement


def agreement_report(project: Project, purpose: str = "") -> dict[str, Any]:
    """Overall and by pair, each also by label. A pair with someone left out is in no total."""
    members = {member.user_id: member for member in project.memberships.select_related("user")}
    overall: dict[str, Tally] = defaultdict(Tally)
    pairs = []
    for (first, second), counts in sorted(_by_pair(project, purpose).items()):
        if not (sentences := counts.pop("sentences", 0)):
            continue
        labels = {name.rpartition(" ")[0] for name in +counts}
        tallies = {
            label: Tally(*(counts[f"{label} {field}"] for field in Tally._fields))
            for label in labels
        }
        pair = [members[first], members[second]]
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


def _by_pair(project: Project, purpose: str) -> dict[tuple[int, int], Counter[str]]:
    by_pair: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for key, counts in read(project.pk, PAIR).items():
        its_purpose, first, second = key.split()
        if purpose in ("", its_purpose):
            by_pair[int(first), int(second)].update(counts)
    return by_pair
