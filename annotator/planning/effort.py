"""The time that correcting has taken, as the desk measured it."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from annotator.annotation import counting, tallies
from annotator.annotation.models import Item, Purpose
from annotator.annotation.sizes import batch_sizes, of_set, settled
from annotator.projects.models import Project

MS_AN_HOUR = 3_600_000
FEWEST_MINUTES = 2
FEWEST_ANSWERS = 20
"""Fewer timed answers say too little about the others."""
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
    times, batches = tallies.read(project.pk, counting.EFFORT), []
    seeds = of_set(batch_sizes(project), Purpose.SEED)
    overall = sum((times[str(size.batch.pk)] for size in seeds), Counter[str]())
    for batch, _, characters in seeds:
        time, measured, hours = times[str(batch.pk)], 0.0, 0.0
        usual = time if time["timed_answers"] >= FEWEST_ANSWERS else overall
        if time["timed"] and usual["timed_answers"] >= FEWEST_ANSWERS:
            measured = time["answer_ms"] / MS_AN_HOUR
            # An answer that came without a time is taken to have been as quick as the others.
            untimed = time["submitted"] - time["timed"]
            hours = measured + untimed * usual["answer_ms"] / usual["timed"] / MS_AN_HOUR
        answered = settled(characters) + characters[Item.Status.DISPUTED]
        batches.append(BatchEffort(settled(characters), answered, hours, measured))
    return Effort(batches, sum(time["all_ms"] for time in times.values()) / MS_AN_HOUR)
