"""Writes the pinned requirements, sealed so that a check needs no network."""

import hashlib
import json
import os
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import OLDEST_PYTHON
from .platforms import MACHINES, PYTHONS

# Each file, with the extras that it adds. The first constrains the others.
LOCKS = {"requirements.txt": (), "requirements-dev.txt": ("dev",)}


def lock(root: Path, uv: str | Path, uv_arguments: Sequence[str]) -> None:
    """Resolves for every platform at once. Pins that still fit are kept."""
    for name, extras in LOCKS.items():
        command: list[str | Path] = [uv, "pip", "compile", "pyproject.toml", "--universal", "-q"]
        command += ["--no-header", "--no-annotate", "--python-version", "%d.%d" % OLDEST_PYTHON]
        command += ["--output-file", name, *(f"--extra={extra}" for extra in extras)]
        if extras:
            command += ["--constraints", "requirements.txt"]
        subprocess.run([*command, *uv_arguments], cwd=root, check=True)
        seal(root, name)


def unbuilt(root: Path, uv: str | Path) -> Iterator[str]:
    """What uv says of each supported machine and Python for which a pin has no wheel."""
    command: list[str | Path] = [uv, "pip", "compile", "-q", "--no-deps"]
    command += ["requirements.txt", "constraints-neural.txt"]
    command += ["--only-binary", ":all:", "--no-binary", "jieba"]  # It is plain Python.
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    for machine in MACHINES.values():
        for python in PYTHONS:
            target = ["--python-platform", machine, "--python-version", python]
            done = subprocess.run([*command, *target], cwd=root, env=env, capture_output=True)
            if done.returncode:
                yield f"{machine}, Python {python}: {done.stderr.decode()}"


def seal(root: Path, name: str) -> None:
    (root / name).write_text(_sealed(root, name), encoding="utf-8", newline="\n")


def out_of_step(root: Path) -> list[str]:
    """The files whose pins, or whose part of pyproject.toml, changed since they were sealed."""
    return [
        name for name in LOCKS if (root / name).read_text(encoding="utf-8") != _sealed(root, name)
    ]


def _sealed(root: Path, name: str) -> str:
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = list(project["dependencies"])
    for extra in LOCKS[name]:
        wanted += project["optional-dependencies"][extra]
    lines = (root / name).read_text(encoding="utf-8").splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    digest = hashlib.sha256(json.dumps([project["requires-python"], sorted(wanted), pins]).encode())
    header = [
        "# Generated from pyproject.toml by scripts/lock. Do not edit.",
        f"# Checksum of the dependencies there and the pins here: {digest.hexdigest()[:16]}",
    ]
    return "\n".join([*header, *pins, ""])
