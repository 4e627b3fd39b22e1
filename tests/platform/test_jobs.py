import errno
import threading
import time
from datetime import timedelta

import psycopg2
import pytest
from django.utils import timezone

from annotator.common.bulk import delete_gradually
from annotator.jobs import broker, runner, services
from annotator.jobs.kinds import DEFAULT_QUEUE, FanOut, Finish, Interrupted, JobKind, StepDone
from annotator.jobs.models import Job, Step, Worker
from annotator.jobs.services import enqueue
from annotator.projects.models import Label, Project
from models_engine.messages import Message, Refusal
from tests.platform.support import run_steps

log = []
FAULTS = {
    "refusal": Refusal("No such thing."),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
    "bug": KeyError("secret detail"),
    "file": PermissionError(errno.EACCES, "Permission denied"),
    "memory": MemoryError(),
    "database": psycopg2.OperationalError("gone"),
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
        if (fault := self.job.params.get("fault_in_clean_up")) and len(log) < 20:
            raise FAULTS[fault]


@pytest.fixture
def start(project):
    log.clear()

    def start(**params):
        row = Project.objects.get(pk=project.id)
        return enqueue(Counting, project=row, user=None, title=Message("Count"), params=params).pk

    return start


def expire_leases():
    Step.objects.exclude(lease=None).update(lease_until=timezone.now() - timedelta(seconds=1))


def lose_leases():
    expire_leases()
    runner.release_expired_steps(runner.release_expired_steps(()))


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


def test_a_worker_that_was_held_up_and_lost_its_step_reads_and_deletes_nothing(start, monkeypatch):
    start()
    slow = runner.claim(DEFAULT_QUEUE)
    an_hour_on = time.time() + 3600
    monkeypatch.setattr("annotator.jobs.kinds.time.time", lambda: an_hour_on)
    with slow.fenced():
        assert Project.objects.exists()
    lose_leases()
    with pytest.raises(Interrupted), slow.fenced():
        delete_gradually(Label.objects.all())
    assert Label.objects.exists()


def test_a_live_worker_keeps_its_step_after_an_outage(start):
    start()
    step = runner.claim(DEFAULT_QUEUE)
    expire_leases()
    suspects = runner.release_expired_steps(())
    assert step.renew()
    runner.release_expired_steps(suspects)
    assert step.if_still_held().exists()


def test_a_failure_is_recorded_once_the_database_is_back(start, supervisor, monkeypatch):
    job = start(fault="refusal")
    run_steps(most=1)
    outages, end_step = [FAULTS["database"], FAULTS["disk"]], services.end_step

    def unreliable(*arguments):
        if outages:
            raise outages.pop()
        return end_step(*arguments)

    monkeypatch.setattr(services, "end_step", unreliable)
    monkeypatch.setattr(runner, "_PAUSE", timedelta(0))
    run_steps(most=1)
    assert supervisor.get(f"jobs/{job}/")["error"] == "No such thing."


@pytest.mark.parametrize(("fault", "attempts"), [("disk", 16), ("file", 5), ("bug", 1)])
def test_cleaning_up_outlasts_a_full_disk_and_tries_a_locked_file_again(start, fault, attempts):
    job = start(fault_in_clean_up=fault)
    run_steps()
    assert log.count((job, "clean")) == attempts
    assert not Step.objects.exists()


@pytest.mark.parametrize(("cancellable", "state"), [(True, "failed"), (False, "succeeded")])
def test_a_job_that_cannot_be_given_up_waits_for_room(
    start, supervisor, monkeypatch, cancellable, state
):
    monkeypatch.setattr(Counting, "cancellable", cancellable)
    job = start(fault="disk")
    run_steps(most=3)
    Job.objects.filter(pk=job).update(params={})
    run_steps()
    assert supervisor.get(f"jobs/{job}/")["state"] == state


def test_a_heartbeat_that_comes_late_does_not_shorten_the_lease(start, settings):
    start()
    step = runner.claim(DEFAULT_QUEUE)
    lease, settings.STEP_LEASE = settings.STEP_LEASE, timedelta(seconds=-1)
    assert step.renew()
    assert not runner.release_expired_steps(())
    expire_leases()
    settings.STEP_LEASE = lease
    assert step.renew()
    assert not runner.release_expired_steps(())


def test_waking_workers_does_not_wait_for_a_silent_broker(monkeypatch):
    asked, answered = threading.Event(), threading.Event()

    def send_task(*_, **__):
        asked.set()
        answered.wait(30)
        answered.set()

    monkeypatch.setattr(broker.app, "send_task", send_task)
    broker.wake(DEFAULT_QUEUE)
    assert asked.wait(30)
    assert not answered.is_set()
    answered.set()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("refusal", "No such thing."),
        ("disk", "disk is full"),
        ("file", "Permission denied"),
        ("memory", "out of memory"),
        ("database", "interrupted 5 times"),
        ("bug", "unexpected error"),
    ],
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
