"""The time that correcting has taken, as the desk measured it."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, Sum

from annotator.annotation.models import Assignment, Item, Purpose
from annotator.annotation.selectors import items_of
from annotator.projects.models import Project

MS_AN_HOUR = 3_600_000
FEWEST_MINUTES = 2
_RECENT_HOURS = 5


class BatchEffort(NamedTuple):
    characters: int
    """Settled ones."""
    answered: int
    """Disputed ones too."""
    hours: float
    measured_hours: float


@dataclass(frozen=True)
class Effort:
    seed_batches: list[BatchEffort]
    hours: float
    """Measured, on all sets and check items."""

    @property
    def pace(self) -> float | None:
        """Seed characters for an hour of one person's work, in the latest batches.

        A sentence that two people correct takes the time of both.
        """
        timed: list[BatchEffort] = []
        for batch in reversed(self.seed_batches):
            if batch.hours and sum(b.measured_hours for b in timed) < _RECENT_HOURS:
                timed.append(batch)
        if sum(batch.measured_hours for batch in timed) * 60 < FEWEST_MINUTES:
            return None
        return sum(batch.answered for batch in timed) / sum(batch.hours for batch in timed) or None

    def hours_for(self, characters: int) -> float:
        """What the first so many corrected characters took. Imported ones took nothing."""
        hours = 0.0
        for batch in self.seed_batches:
            if batch.characters and characters > 0:
                hours += batch.hours * min(characters / batch.characters, 1)
            characters -= batch.characters
        return hours


def effort_of(project: Project) -> Effort:
    answer = Q(state=Assignment.State.SUBMITTED, is_check=False)
    times = project.assignments.values("item__batch").annotate(
        all_ms=Sum("active_ms"),
        answer_ms=Sum("active_ms", filter=answer, default=0),
        submitted=Sum("item__characters", filter=answer, default=0),
        timed=Sum("item__characters", filter=answer & Q(active_ms__gt=0), default=0),
    )
    by_batch = {row["item__batch"]: row for row in times}
    seeds = items_of(project).filter(batch__purpose=Purpose.SEED)
    sizes = seeds.values_list("batch").annotate(
        settled=Sum("characters", filter=Q(status__in=Item.SETTLED), default=0),
        disputed=Sum("characters", filter=Q(status=Item.Status.DISPUTED), default=0),
    )
    batches = []
    for batch_id, settled, disputed in sizes.order_by("batch__number"):
        measured = hours = 0.0
        if (time := by_batch.get(batch_id)) and time["timed"]:
            measured = int(time["answer_ms"]) / MS_AN_HOUR
            # An answer that came without a time is taken to have been as quick as the others.
            hours = measured * time["submitted"] / time["timed"]
        batches.append(BatchEffort(settled, settled + disputed, hours, measured))
    return Effort(batches, sum(int(row["all_ms"]) for row in by_batch.values()) / MS_AN_HOUR)
