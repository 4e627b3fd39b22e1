"""Times searches and bulk fixes. On SQLite, unless DATABASE_URL names a scratch database."""

import os
import tempfile
import time

import click
from django.core.management import call_command

from annotator.startup import set_up_django


@click.command()
@click.option("--characters", default=80_000_000)
@click.option("--home", help="Keep the corpus in this folder, for another run.")
@click.option("--cpu", is_flag=True, help="Report this process's CPU time, for a busy machine.")
def main(characters: int, home: str | None, cpu: bool) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["ZHUANMING_HOME"] = home or scratch
        set_up_django()
        call_command("migrate", verbosity=0)
        from benchmarks.search.timing import measure  # Its models need Django to be set up.

        measure(characters, time.process_time if cpu else time.perf_counter)


main()
