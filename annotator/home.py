"""The folder that holds all state."""

import errno
import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from models_engine.messages import Message, Refusal

_LONGEST_PATH = 140
"""Inside the folder. Windows ends a whole path at 260 characters, unless it is set otherwise."""


def home_folder() -> Path:
    chosen = os.environ.get("ZHUANMING_HOME")
    home = Path(chosen).expanduser() if chosen else user_data_path("zhuanming", appauthor=False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        try_writing_in(home)
    except OSError as error:
        # On a full disk, commands must still start: pruning makes room.
        if not (error.errno in (errno.ENOSPC, errno.EDQUOT) and home.is_dir()):
            raise Refusal(
                "%(problem)s Zhuanming keeps its data there; ZHUANMING_HOME names another folder.",
                problem=not_writable(home, error),
            ) from None
    return home.resolve()


def try_writing_in(folder: Path) -> None:
    """Not with `tempfile`, which on Windows takes a denial for a name in use, and tries on."""
    probe = folder / f".probe-{secrets.token_hex(8)}".ljust(_LONGEST_PATH, "_")
    probe.touch(exist_ok=False)
    probe.unlink()


def not_writable(folder: Path, error: OSError) -> Message:
    if error.errno in (errno.ENOENT, errno.ENAMETOOLONG) and folder.is_dir():
        return Message(
            "The path %(folder)s is too long for the files that go inside it.", folder=str(folder)
        )
    return Message(
        "Nothing can be written in %(folder)s (%(reason)s). Check the disk and the "
        "folder's permissions.",
        folder=str(folder),
        reason=error.strerror or "",
    )


def secret_key(home: Path) -> str:
    """The installation's key, made on first use by whichever process comes first."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50), encoding="ascii")
        return path.read_text(encoding="ascii").strip()
