"""Installs the last commit as users would, outside the checkout, and runs the whole loop on it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.installations.whole_loop import whole_loop
from benchmarks.installations.wine import try_under_wine
from tests.support.server import ROOT, Zhuanming


def try_from_git(folder: Path) -> None:
    _try_with_pip(folder, f"git+{ROOT.as_uri()}")


def try_from_wheel(folder: Path) -> None:
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", str(folder)]
    subprocess.run([*build, f"git+{ROOT.as_uri()}"], check=True)
    _try_with_pip(folder, str(next(folder.glob("*.whl"))))


def _try_with_pip(folder: Path, source: str) -> None:
    """Without the pins, as pip chooses for someone who has no checkout."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "pip", "install", "-q", source], check=True)
    server = Zhuanming(folder / "home", "--workers", "1", command=(str(programs / "zhuanming"),))
    whole_loop(server, server.stop)


WAYS = {"wheel": try_from_wheel, "git": try_from_git, "wine": try_under_wine}


@click.command()
@click.argument("way", type=click.Choice(list(WAYS)))
@click.option("--keep", type=click.Path(path_type=Path), help="Work in this new folder.")
def main(way: str, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        if keep:
            keep.mkdir()
        WAYS[way]((keep or Path(temporary)).resolve())


if __name__ == "__main__":
    main()
