"""Times a backup and a restore of the installation that the environment names.

    ZHUANMING_HOME=… [DATABASE_URL=…] python -m benchmarks.backups [--into DATABASE_URL]

The restore goes into a throwaway folder, on SQLite or in the empty database given with ``--into``.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil


def measure(arguments: list[str], environment: dict[str, str]) -> None:
    started, peak, seconds = time.monotonic(), 0, 0.0
    command = [sys.executable, "-m", "annotator", *arguments]
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, seconds = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.1)
    if process.returncode:
        raise click.ClickException(f"{arguments[0]} failed.")
    took = time.monotonic() - started
    click.echo(f"{arguments[0]}: {took:.0f} s, {seconds:.0f} processor s, {peak / 1e6:.0f} MB")


@click.command()
@click.option("--into", default="", help="An empty PostgreSQL database.")
def main(into: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        backup = Path(folder) / "backup.zip"
        measure(["backup", str(backup)], {})
        click.echo(f"file: {backup.stat().st_size / 1e6:.0f} MB")
        target = {"ZHUANMING_HOME": f"{folder}/home", "DATABASE_URL": into, "REDIS_URL": ""}
        measure(["restore", str(backup)], target)


if __name__ == "__main__":
    main()
