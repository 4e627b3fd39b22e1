"""The faults. Each begins while the workers are suspended in the middle of the job.

A fault is a generator. It strikes, and yields so that the workers may go on; then it waits,
repairs what an operator would, and yields whether it was felt.
"""

import time

import psutil

from tests.faults.aiming import has_ended
from tests.faults.clients import OUTAGES
from tests.faults.deployment import LEASE_SECONDS, PATIENCE_SECONDS, SERVER, wait_until

_STEP_LOST = "lost their worker"
_NO_SPACE = "disk is full"
_WAIT_FOR_ROOM = ("project-delete", "merge-labels", "split-label")


class Moment:
    def __init__(self, site, project, job, busiest_worker, chance):
        self.site, self.project, self.job = site, project, job
        self.busiest_worker, self.chance = busiest_worker, chance
        self.stalled_worker = None
        self.skip_log()

    def skip_log(self):
        self._log_length = len(self.site.log())

    def logged(self, words):
        return words in self.site.log()[self._log_length :]

    def job_has_ended(self):
        return has_ended(self.site, self.job)


def kill_worker(moment):
    moment.busiest_worker.kill()
    yield
    wait_until(lambda: moment.logged(_STEP_LOST) or moment.job_has_ended(), PATIENCE_SECONDS, 0.2)
    moment.site.replace_dead_workers()
    yield moment.logged(_STEP_LOST)


def stall_worker(moment):
    """It goes on after another has taken its step, unless it holds a lock that stops everyone."""
    moment.stalled_worker = moment.busiest_worker
    try:
        yield
        wait_until(lambda: moment.logged(_STEP_LOST), 3 * LEASE_SECONDS)
        time.sleep(moment.chance.uniform(0, LEASE_SECONDS))
        felt = moment.logged(_STEP_LOST) or not moment.job_has_ended()
    finally:
        moment.busiest_worker.resume()
    yield felt


def kill_web_server(moment):
    server = moment.site.server
    children = server.workers()
    server.kill()
    yield
    server.start(needs_worker=False)
    assert wait_until(lambda: not any(map(_is_alive, children)), 30), "Workers outlived the server."
    yield True


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_redis(moment):
    """It keeps nothing, and stays away until the job has ended."""
    moment.site.redis.kill()
    yield
    assert wait_until(moment.job_has_ended, PATIENCE_SECONDS, 0.2), "The job waits for Redis."
    moment.site.redis.start()
    yield True


def kill_postgresql(moment):
    moment.site.postgresql.kill()
    yield
    time.sleep(moment.chance.uniform(0, 2 * LEASE_SECONDS))
    moment.site.postgresql.start()
    yield True


def fill_disk(moment):
    """With the reserve, a job on SQLite must be able to fail before anyone frees space."""
    site = moment.site
    reserve = site.server.home / "reserve"
    if moment.chance.random() < 0.5:
        reserve.unlink(missing_ok=True)
    had_reserve = reserve.exists()
    with site.volume.full(but_for=moment.chance.choice([0, 0, 30_000, 200_000])):
        _upload_in_vain(moment.project)
        moment.skip_log()
        yield
        wait_until(lambda: moment.logged(_NO_SPACE), 3 * LEASE_SECONDS)
        time.sleep(moment.chance.uniform(0.5, 2 * LEASE_SECONDS))
        may_fail = moment.job.get("kind") not in _WAIT_FOR_ROOM
        if may_fail and had_reserve and not reserve.exists() and not site.postgresql:
            assert wait_until(moment.job_has_ended, 30), "The job cannot record its failure."
    if site.postgresql:
        _start_if_it_gave_up(site.postgresql)
    yield moment.logged(_NO_SPACE)


def _upload_in_vain(project):
    """Large enough for the web server to spool it to a temporary file."""
    file = ("long.txt", "南京。\n".encode() * 500_000)
    answer = project.api.call("POST", project.path + "imports/", {}, file)
    assert answer.status_code in OUTAGES, answer.text


def _start_if_it_gave_up(postgresql):
    """PostgreSQL shuts down when it cannot write its log."""
    wait_until(lambda: postgresql.answers() or not postgresql.running, PATIENCE_SECONDS)
    if not postgresql.running:
        postgresql.start()


FAULTS = {
    "worker": kill_worker,
    "stall": stall_worker,
    "web": kill_web_server,
    "disk": fill_disk,
    "redis": kill_redis,
    "postgresql": kill_postgresql,
}


def possible_in(site):
    lacking = set() if site.mode == SERVER else {"redis", "postgresql"}
    if not site.volume.can_fill:
        lacking.add("disk")
    return [name for name in FAULTS if name not in lacking]
