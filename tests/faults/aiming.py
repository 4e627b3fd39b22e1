"""Chooses the moment of a fault by the job's own phases, which a busy machine does not shift."""

import time
from typing import NamedTuple

from tests.faults.deployment import PATIENCE_SECONDS

_LONG_SECONDS = 0.1


class Phase(NamedTuple):
    progress: float
    step: str


def phase_of(site, job):
    """None unless the job is running and a worker holds one of its steps."""
    held = site.rows(
        "SELECT stage_from, name FROM jobs_step JOIN jobs_job ON jobs_job.id = job_id"
        f" WHERE job_id = {job['id']} AND state = 'running' AND lease IS NOT NULL"
    )
    return Phase(*held[0]) if held else None


def has_ended(site, job):
    return not site.count(f"jobs_job WHERE id = {job['id']} AND finished_at IS NULL")


class Aim:
    """For one kind of job. It learns the phases by watching, and aims at each in turn."""

    def __init__(self, site, chance):
        self.site, self.chance = site, chance
        self._seconds = {}
        self._turns = []

    def target(self, *, surely):
        """A phase, and processor seconds into it. `surely` leaves out those that flash by."""
        if not self._turns:
            self._turns = self.chance.sample(sorted(self._seconds), len(self._seconds))
        phase = max(self._seconds, key=self._seconds.get) if surely else self._turns.pop()
        seconds = self._seconds[phase]
        return phase, self.chance.uniform(0, 0.8) * seconds * (seconds > _LONG_SECONDS)

    def chances(self, job, target):
        """Yields the busiest worker at each look from the target on, until the job has ended."""
        workers = self.site.workers()
        used, phase, began = _processor_seconds(workers), None, 0
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.025)
            earlier, used = used, _processor_seconds(workers)
            total, seen = sum(used.values()), phase_of(self.site, job)
            if seen != phase:
                if phase:
                    self._seconds[phase] = min(total - began, self._seconds.get(phase, total))
                phase, began = seen, total
            if not phase and has_ended(self.site, job):
                return
            if phase and target and used != earlier:
                wanted, seconds = target
                if phase.progress > wanted.progress or (
                    phase == wanted and total - began >= seconds
                ):
                    yield max(workers, key=lambda worker: used[worker] - earlier[worker])


def _processor_seconds(processes):
    return {process: sum(process.cpu_times()[:2]) for process in processes}
