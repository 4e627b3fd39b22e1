"""Finds the programs that the checks need, wherever their installers put them."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
TOOL_FOLDERS = (TOOLS / "bin", TOOLS / "Library" / "bin", TOOLS)

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
FOLDERS_OFF_THE_PATH = (
    ("/usr/lib/postgresql", "*/bin"),
    ("/Applications", "Google Chrome.app/Contents/MacOS"),
    ("C:/Program Files", "PostgreSQL/*/bin"),
    ("C:/Program Files", "Google/Chrome/Application"),
    ("C:/Program Files (x86)", "Microsoft/Edge/Application"),
)


def search_path() -> str:
    """PATH, then the checkout's own tools, then where installers leave programs unlisted."""
    unlisted = [
        folder
        for base, pattern in FOLDERS_OFF_THE_PATH
        for folder in sorted(Path(base).glob(pattern), reverse=True)
    ]
    return os.pathsep.join([*os.get_exec_path(), *map(str, [*TOOL_FOLDERS, *unlisted])])


def find_program(program: str) -> str | None:
    """The program's path. "chromium" stands for $CHROMIUM, or else any browser built on it."""
    names: tuple[str, ...] = (program,)
    if program == "chromium":
        chosen = os.environ.get("CHROMIUM")
        names = (chosen,) if chosen else (*CHROMIUM_NAMES, "Google Chrome")
    path = search_path()
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def running_as_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def running_in_ci() -> bool:
    return os.environ.get("CI", "").lower() == "true"
