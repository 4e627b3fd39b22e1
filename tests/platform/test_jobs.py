import errno
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotator.jobs import runner
from annotator.jobs.kinds import DEFAULT_QUEUE, FanOut, Finish, Interrupted, JobKind, StepDone
from annotator.jobs.models import Step, Worker
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal
from tests.platform.support import run_steps

log = []
FAULTS = {
    "refusal": Refusal("No such thing."),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
    "bug": KeyError("secret detail"),
    "database": OperationalError("gone"),
}


class Counting(JobKind):
    name = "counting"
    lane = "counting"
    start_share = 0

    def start(self):
        title = Message("Counting")
        return FanOut(step="shard", count=4, then="total", title=title, progress=(0, 1))

    def shard(self):
        if fault := self.job.params.get("fault"):
            raise FAULTS[fault]
        return StepDone(lambda: log.append((self.job.pk, self.step.index)))

    def total(self):
        return Finish(lambda: {"shards": len(log)})

    def clean_up(self):
        log.append((self.job.pk, "clean"))


@pytest.fixture
def start(project):
    log.clear()

    def start(**params):
        row = Project.objects.get(pk=project.id)
        return enqueue(Counting, project=row, user=None, title=Message("Count"), params=params).pk

    return start


def lose_leases():
    Step.objects.exclude(lease=None).update(lease_until=timezone.now() - timedelta(seconds=1))
    runner.release_expired_steps()


def test_progress_counts_finished_shards(start, supervisor):
    job = start()
    run_steps(most=2)
    assert supervisor.get(f"jobs/{job}/")["progress"] == 0.25
    run_steps()
    assert supervisor.get(f"jobs/{job}/")["result"] == {"shards": 4}


def test_a_worker_that_lost_its_lease_commits_nothing(start, supervisor):
    job = start()
    run_steps(most=1)
    slow = runner.claim(DEFAULT_QUEUE)
    lose_leases()
    with pytest.raises(Interrupted), slow.transaction():
        pass
    runner.run(slow)
    assert log == []
    run_steps()
    assert log == [(job, 0), (job, 1), (job, 2), (job, 3), (job, "clean")]


def test_a_step_that_keeps_failing_ends_the_job_with_a_message(start, supervisor):
    job = start(fault="database")
    for _ in range(runner.MAX_ATTEMPTS + 1):
        assert supervisor.get(f"jobs/{job}/")["error"] is None
        run_steps()
        lose_leases()
    assert "interrupted 5 times" in supervisor.get(f"jobs/{job}/")["error"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("refusal", "No such thing."), ("disk", "No space left"), ("bug", "unexpected error")],
)
def test_a_failing_step_fails_the_job_and_it_cleans_up(start, supervisor, fault, message):
    job = supervisor.wait({"id": start(fault=fault), "state": "queued"})
    assert job["state"] == "failed"
    assert message in job["error"]
    assert log == [(job["id"], "clean")]


def test_jobs_of_a_lane_take_turns_and_cancelling_waits_for_the_running_step(start, supervisor):
    first, second, third = start(), start(), start()
    run_steps(most=1)
    running = runner.claim(DEFAULT_QUEUE)
    supervisor.post(f"jobs/{second}/cancel/")
    assert supervisor.post(f"jobs/{first}/cancel/")["state"] == "cancelled"
    run_steps()
    assert log == [(second, "clean")]
    runner.run(running)
    run_steps()
    assert log[1:] == [(first, "clean"), *((third, step) for step in (0, 1, 2, 3, "clean"))]


def test_health_and_jobs_say_when_no_worker_answers(start, supervisor):
    job = start()
    assert supervisor.call("GET", "health/").status_code == 503
    assert supervisor.get(f"jobs/{job}/")["waiting_for_worker"]
    Worker.objects.create(name="here", queue=DEFAULT_QUEUE, seen_at=timezone.now())
    assert supervisor.call("GET", "health/").status_code == 200
    assert not supervisor.get(f"jobs/{job}/")["waiting_for_worker"]
