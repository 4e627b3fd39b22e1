"""The whole server is killed while it works through a merge, and then through a split."""

from contextlib import suppress

import psutil
import pytest

from tests.faults.deployment import EMBEDDED, PATIENCE_SECONDS, SERVER, Deployment, wait_until
from tests.support.sentences import record

SENTENCES = 300
DISPUTED = "annotation_item WHERE status = 'disputed'"
MOVED = "annotation_revision WHERE kind = 'edit'"


def kill_everything(site):
    processes = [psutil.Process(site.server.process.pid), *site.workers()]
    for process in processes:
        process.kill()
    site.server.process.wait()
    with suppress(psutil.Error):
        psutil.wait_procs(processes[1:], 1)


def killed_during(site, project, job, has_begun):
    """The job's result after a restart. On a busy machine it may have got further."""
    assert wait_until(has_begun, PATIENCE_SECONDS, 0.01)
    kill_everything(site)
    site.replace_dead_workers()
    site.server.start()
    return project.api.finish(job)


def labels_in(project):
    rows = project.export()
    assert not any(row.get("unchecked_labels") for row in rows)
    return [span["label"] for row in rows for span in row["spans"]]


@pytest.mark.parametrize("mode", [EMBEDDED, SERVER])
def test_a_merge_and_a_split_are_done_after_a_kill(mode):
    with Deployment(mode) as site:
        supervisor = site.server.create_supervisor()
        project = supervisor.new_project(labels=["LOC", "GPE"], auto_train_characters=0)
        for label in ("LOC", "GPE"):
            rows = [record(f"第{n}次到[{label} 南京]") for n in range(SENTENCES)]
            project.add(rows, f"{label}.jsonl", role="seed")
        assert site.count(DISPUTED) == SENTENCES
        kept, gone = (label["id"] for label in project.get("labels/"))

        job = project.post(f"labels/{gone}/merge/", into=kept)
        killed_during(site, project, job, lambda: site.count(DISPUTED) < SENTENCES)
        assert (site.count(DISPUTED), labels_in(project)) == (0, ["LOC"] * SENTENCES)

        job = project.post(f"labels/{kept}/split/", name="City", moved=["南京"])
        result = killed_during(site, project, job, lambda: site.count(MOVED))
        assert result == {"sentences": SENTENCES, "sorted": SENTENCES, "queued": 0, "left": 0}
        assert (site.count(MOVED), labels_in(project)) == (2 * SENTENCES, ["City"] * SENTENCES)
