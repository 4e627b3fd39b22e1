"""Brings a project to a number of submissions, as a term's work by a simulated class would."""

import subprocess
import sys
from typing import Any

from annotator.startup import set_up_django

STUDENT = "term"
"""The students' logins are this with a number."""


def add_submissions(server: Any, project: Any, count: int) -> None:
    """The project needs its corpus and a trained model. A tenth as much is left in the queue."""
    command = [sys.executable, "-m", __name__, str(project.id), str(count)]
    subprocess.run(command, env=server.env, check=True)
    project.api.patch(project.path, check_share=0.02)
    project.run("review/consistency/", doubts=False)
    for job in project.get("jobs/")["results"]:
        project.api.wait(job)


if __name__ == "__main__":
    set_up_django()
    from benchmarks.scale.term import Term

    Term(int(sys.argv[1])).simulate(int(sys.argv[2]))
