"""Makes the checkout's .venv and keeps it in step with the pinned requirements."""

import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from . import refuse
from .platforms import fitting_python, require_room_for_paths
from .programs import ROOT

VENV = ROOT / ".venv"
VENV_PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = VENV_PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# The longest paths inside .venv, with some room to spare.
_LONGEST_PATH, _LONGEST_PATH_OF_TORCH = 140, 200

Command = Sequence[str | Path]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(command: Command) -> bool:
    """Runs it in the checkout, keeping standard output for the program that was asked for."""
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode == 0


def run_when_changed(command: Command, inputs: Sequence[str], stamp: Path) -> bool:
    """Runs the command unless it last succeeded here on the same input files."""
    digest = hashlib.sha256(repr((ROOT, command)).encode())
    for name in inputs:
        digest.update((ROOT / name).read_bytes())
    if stamp.exists() and stamp.read_bytes() == digest.digest():
        return True
    stamp.unlink(missing_ok=True)
    say(f"Installing from {' and '.join(inputs)}. The first time takes a few minutes.")
    if not succeeds(command):
        return False
    stamp.write_bytes(digest.digest())
    return True


def make_venv() -> None:
    # A virtual environment breaks when it is moved, or when its Python is removed.
    stamp, place = VENV / "place.stamp", os.fsencode(VENV)
    moved = stamp.exists() and stamp.read_bytes() != place
    if moved or not _venv_has_pip():
        python = fitting_python()
        say(f"Creating {VENV}")
        if not succeeds([python, "-m", "venv", "--clear", VENV]):
            sys.exit("Could not create .venv. On Debian and Ubuntu, install python3-venv first.")
    stamp.write_bytes(place)


def _venv_has_pip() -> bool:
    if not PYTHON.exists():
        return False
    return subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0


def pip_install(name: str, arguments: Sequence[str], inputs: Sequence[str]) -> None:
    command: Command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    if not run_when_changed(command, inputs, VENV / f"{name}.stamp"):
        refuse(
            "The installation failed; pip says why above. If it could not download, choose a "
            "mirror near you, as README.md describes. Then run this again.",
            "安装失败，原因见上。如果是无法下载，请按 README.zh.md 的说明改用国内镜像，然后重试。",
        )


def install_project(requirements: str = "requirements.txt") -> None:
    make_venv()
    require_room_for_paths(VENV, _LONGEST_PATH)
    pip_install(requirements, ["-r", requirements, "-e", "."], [requirements, "pyproject.toml"])


def install_neural_extra() -> None:
    require_room_for_paths(VENV, _LONGEST_PATH_OF_TORCH)
    pins = ["requirements.txt", "constraints-neural.txt"]
    arguments = [*(f"--constraint={name}" for name in pins), "-e", ".[neural]"]
    pip_install("neural", arguments, [*pins, "pyproject.toml"])


def hand_over(command: Command) -> NoReturn:
    """Becomes the command, so that it gets the signals and gives the exit status."""
    if os.name == "nt":
        # Windows has no real exec. Its Ctrl+C reaches the child too, which stops in its own time.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], [str(part) for part in command])
