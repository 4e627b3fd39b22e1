"""Takes one project through its jobs undisturbed, then further ones with a fault in each job."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import psutil

from tests.faults import students, text
from tests.faults.aiming import Aim, phase_of
from tests.faults.deployment import PATIENCE_SECONDS, wait_until
from tests.faults.faults import FAULTS, Moment
from tests.faults.observer import Observer, half_states
from tests.faults.side_stages import SIDE_STAGES
from tests.faults.stages import DELETION, RETAGGING, STAGES, Story, stray_files

CLEAR_MESSAGES = ("The server's disk is full.",)
"""No other fault may fail a job."""
_SPARE_ROUNDS = 8


@dataclass
class Trial:
    stage: str
    fault: str | None
    """None if none was planned, or if it came too late or was not felt."""
    step: str = ""
    ending: str = ""
    looks: int = 0
    findings: list[str] = field(default_factory=list)


@dataclass
class State:
    view: dict
    rows: dict


def _as_far_as_needed(plan):
    story = [stage for stage in STAGES if stage not in SIDE_STAGES]
    needed = [stage for at, stage in enumerate(story) if any(plan[s] for s in story[at:])]
    return needed + [stage for stage in SIDE_STAGES if plan[stage]]


class Campaign:
    def __init__(self, site, *, seed, sentences, hurried=False, tell=lambda trial: None):
        """When `hurried`, every fault is aimed at its job's longest phase, and rarely misses."""
        self.site, self.seed, self.hurried, self.tell = site, seed, hurried, tell
        self.corpus = text.corpus(sentences)
        self.supervisor = site.server.create_supervisor()
        self.students = students.enrol(site.server, self.supervisor, seed)
        self.trials = []
        self.findings = []
        self._expected = {}
        self._aims = {stage: Aim(site, Random(f"{seed} {site.mode} {stage}")) for stage in STAGES}
        self._missed = set()

    def run(self, plan):
        """`plan` lists the faults for each stage. One that misses is tried in the next round."""
        plan = {stage: list(plan.get(stage, ())) for stage in STAGES}
        for student in self.students:
            student.start()
        try:
            self._round(defaultdict(list), _as_far_as_needed(plan))
            for _ in range(max(map(len, plan.values())) + _SPARE_ROUNDS):
                if stages := _as_far_as_needed(plan):
                    self._round(plan, stages)
        finally:
            for student in self.students:
                student.stop()
                self.findings += student.findings
        self.findings += self._lost_work()
        self.findings += [f"Never landed in {s}: {plan[s]}" for s in STAGES if plan[s]]
        self.findings += [f"{t.stage}, {t.fault}: {f}" for t in self.trials for f in t.findings]

    @property
    def submissions(self):
        return sum(len(student.acknowledged) for student in self.students)

    @property
    def setbacks(self):
        return sum((student.setbacks for student in self.students), Counter())

    def _round(self, plan, stages):
        story = Story(self.site, self.supervisor, self.corpus)
        for stage in stages:
            story.prepare(stage)
            self._try_next(story, stage, plan[stage])
            for _ in range(_SPARE_ROUNDS):
                if stage not in self._missed or not story.rewind(stage):
                    break
                self._try_next(story, stage, plan[stage])
        if plan[DELETION]:
            story.clear_away()

    def _try_next(self, story, stage, faults):
        trial = self._trial(story, stage, next(iter(faults), None))
        self.trials.append(trial)
        self.tell(trial)
        if trial.fault:
            faults.remove(trial.fault)
            self._missed.discard(stage)
        elif faults:
            self._missed.add(stage)

    def _trial(self, story, stage, fault):
        site, trial = self.site, Trial(stage, None)
        self._settle()
        site.give_up_spare_room()
        observer = Observer(site, story.project)
        before = State(observer.look(), story.row_counts())
        observer.start()
        try:
            job = self._disturb(story.project, story.start(stage), trial, fault)
            trial.ending = job["error"] or job["state"]
            if job["state"] != "succeeded":
                trial.findings += self._after_failure(job, story, observer, before)
                job = self.supervisor.wait(story.start(stage))
            assert job["state"] == "succeeded", job
        finally:
            observer.stop()
        self._settle()
        found = {"view": observer.look(), "rows": story.row_counts()} | story.outcome(stage, job)
        expected = self._expected.setdefault(stage, found)
        assert (stage in RETAGGING) == (expected["view"]["highlights"] != before.view["highlights"])
        trial.looks = len(observer.seen)
        trial.findings += [
            *observer.findings,
            *(f"Not as undisturbed: {name}" for name in found if found[name] != expected[name]),
            *(f"Seen half: {a}" for a in half_states(observer.seen, before.view, expected["view"])),
            *self._left_behind(),
            *self._lost_work(),
        ]
        return trial

    def _disturb(self, project, job, trial, fault):
        aim = self._aims[trial.stage]
        target = fault and aim.target(surely=self.hurried or trial.stage in self._missed)
        for busiest in aim.chances(job, target):
            chance = Random(f"{self.seed} {len(self.trials)}")
            if self._strike(fault, Moment(self.site, project, job, busiest, chance), trial):
                break
        return self.supervisor.wait(job, PATIENCE_SECONDS)

    def _strike(self, fault, moment, trial):
        """False if no worker holds a step of the job just now."""
        workers, course = self.site.workers(), FAULTS[fault](moment)
        for worker in workers:
            worker.suspend()
        try:
            if not (phase := phase_of(self.site, moment.job)):
                return False
            next(course)
        finally:
            for worker in set(workers) - {moment.stalled_worker}:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()
        if next(course):
            trial.fault, trial.step = fault, phase.step
        return True

    def _after_failure(self, job, story, observer, before):
        self._settle()
        findings = self._left_behind()
        if not (job["error"] or "").startswith(CLEAR_MESSAGES):
            findings.append(f"No clear message: {job['error']}")
        if (
            half_states(observer.seen, before.view, before.view)
            or story.row_counts() != before.rows
        ):
            findings.append("The failed job changed the project.")
        return findings

    def _settle(self):
        def is_calm():
            return self.site.workers_answer() and not self.site.count("jobs_step")

        assert wait_until(is_calm, PATIENCE_SECONDS, 0.2), "Workers are missing, or steps remain."

    def _left_behind(self):
        # A worker that lost its step may still be finding that out.
        wait_until(lambda: not stray_files(self.site), 10, 0.5)
        return [f"Left behind: {path}" for path in stray_files(self.site)]

    def _lost_work(self):
        names = students.lost_or_doubled(self.site, self.students)
        return [f"Lost or doubled: {names}"] if names else []
