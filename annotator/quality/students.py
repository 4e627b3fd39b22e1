"""Each student's accuracy and pace, and who stands out from the class."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Count

from annotator.annotation import tallies
from annotator.annotation.progress import member_progress
from annotator.projects.models import Project
from annotator.quality.counting import GRADES, SLIPS
from annotator.quality.models import BoundarySlip
from models_engine.messages import Message
from models_engine.scoring.counts import Counts
from models_engine.scoring.rates import Rate, chance_of_excess, chance_of_majority

FALSE_ALARMS = 0.01
"""The chance, shared among all tests, of singling out anyone in a class of equals."""
LEAST_RATIO = 2
"""With much work any difference is significant. Only this many times the others' rate matters."""

_RATE_TESTS = 4

Finding = dict[str, Any]


def student_report(project: Project) -> list[dict[str, Any]]:
    """Everyone who has submitted something."""
    cohort = _Cohort(project)
    users = dict(project.memberships.values_list("pk", "user_id"))
    rows = []
    for member in member_progress(project):
        if not member["sentences"]:
            continue
        totals = cohort.totals[users[member["id"]]]
        shared = (
            "id",
            "name",
            "username",
            "active",
            "left_out",
            "sentences",
            "characters_per_hour",
        )
        rows.append(
            {
                **{name: member[name] for name in shared},
                **{name: totals[name] for name in ("graded", "checks", "planted", "passed")},
                "passed_share": Rate(totals["passed"], totals["planted"]).share,
                "accuracy": accuracy_of(totals, "all"),
                "check_accuracy": accuracy_of(totals, "check"),
                "findings": cohort.findings(users[member["id"]]),
            }
        )
    return rows


def singled_out(project: Project) -> list[dict[str, Any]]:
    """The members with findings, except those who are left out already."""
    cohort = _Cohort(project)
    return [
        {"id": member.pk, "name": member.name, "findings": findings}
        for member in project.memberships.filter(left_out=False).select_related("user")
        if (findings := cohort.findings(member.user_id))
    ]


def accuracy_of(totals: Mapping[str, int], of: str) -> dict[str, Any]:
    return Counts(*(totals[f"{of}_{name}"] for name in ("correct", "predicted", "gold"))).to_json()


class _Cohort:
    """Compares each student with all others. A trial is a sentence: its spans err together."""

    def __init__(self, project: Project) -> None:
        self.totals: dict[int, Counter[str]] = defaultdict(Counter)
        for user, counts in tallies.read(project.pk, GRADES).items():
            if counts["graded"]:
                self.totals[int(user)] = counts
        self.slips = BoundarySlip.objects.filter(grade__project=project)
        self.habits: dict[int, list[list[str]]] = defaultdict(list)
        for user, counts in tallies.read(project.pk, SLIPS).items():
            for habit, count in (+counts).items():
                self.totals[int(user)][habit] = count
                self.habits[int(user)].append(habit.split())
        self.everyone = sum(self.totals.values(), Counter[str]())
        tests = _RATE_TESTS + len(BoundarySlip.Kind) * project.labels.count()
        self.level = FALSE_ALARMS / (tests * max(len(self.totals), 1))

    def findings(self, user: int) -> list[Finding]:
        return [*self._carelessness(user), *self._habits(user)]

    def _excess(self, user: int, events: str, trials: str) -> dict[str, int] | None:
        """The figures, if the student's rate stands out."""
        own = Rate(self.totals[user][events], self.totals[user][trials])
        others = Rate(self.everyone[events] - own.events, self.everyone[trials] - own.trials)
        if not own.share or others.share is None or own.share < LEAST_RATIO * others.share:
            return None
        if chance_of_excess(own, others) > self.level:
            return None
        return {"count": own.events, "of": own.trials, "others": round(100 * others.share)}

    def _carelessness(self, user: int) -> Iterator[Finding]:
        planted = Rate(self.totals[user]["passed"], self.totals[user]["planted"])
        if figures := self._excess(user, "passed", "planted"):
            message = Message(
                "Let %(count)s of %(of)s planted errors pass; the others let %(others)s%% pass.",
                **figures,
            )
            yield {"kind": "careless", "message": message, **figures}
        elif figures := self._excess(user, "unchanged", "shown_wrong"):
            message = Message(
                "Changed nothing in %(count)s of %(of)s sentences with wrong highlights; "
                "the others in %(others)s%%.",
                **figures,
            )
            yield {"kind": "careless", "message": message, **figures}
        elif chance_of_majority(planted) <= self.level:
            figures = {"count": planted.events, "of": planted.trials}
            message = Message("Let %(count)s of %(of)s planted errors pass.", **figures)
            yield {"kind": "careless", "message": message, **figures}
        elif figures := self._excess(user, "misreadings", "graded"):
            message = Message(
                "Missed, added or mistyped an entity in %(count)s of %(of)s reviewed sentences; "
                "the others in %(others)s%%.",
                **figures,
            )
            yield {"kind": "inaccurate", "message": message, **figures}

    def _habits(self, user: int) -> Iterator[Finding]:
        for label, kind in sorted(self.habits[user]):
            if not (figures := self._excess(user, f"{label} {kind}", "with_entities")):
                continue
            slips = self.slips.filter(grade__user=user, label=label, kind=kind)
            commonest = slips.values_list("text").annotate(count=Count("*"))
            texts = [text for text, _ in commonest.order_by("-count", "text")[:3]]
            example = slips.filter(text=texts[0]).values("given", "right").earliest("pk")
            message = Message(
                "%(habit)s, as in “%(given)s” for “%(right)s”: in %(count)s of %(of)s reviewed "
                "sentences with entities; the others in %(others)s%%.",
                habit=_habit(kind, label=label, texts="、".join(texts)),
                **example,
                **figures,
            )
            details = {"label": label, "boundary": kind, "texts": texts, "example": example}
            yield {"kind": "habit", "message": message, **details, **figures}


def _habit(kind: str, **values: str) -> Message:
    match kind:
        case BoundarySlip.Kind.STARTS_EARLY:
            return Message("Starts %(label)s too early, taking in %(texts)s", **values)
        case BoundarySlip.Kind.STARTS_LATE:
            return Message("Starts %(label)s too late, leaving out %(texts)s", **values)
        case BoundarySlip.Kind.ENDS_EARLY:
            return Message("Ends %(label)s too early, leaving out %(texts)s", **values)
        case _:
            return Message("Ends %(label)s too late, taking in %(texts)s", **values)
