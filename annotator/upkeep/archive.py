"""The backup's format, and reading it. docs/formats.md describes the members."""

import base64
import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from annotator.upkeep.schema import Migration, unknown_among
from models_engine.messages import Refusal

FORMAT = 1
MANIFEST = "manifest.json"
POOL = "files"
"""Holds files under their SHA-256: in the archive, or beside it for automatic backups."""
FOLDERS = ("uploads", "models", "exports")

_SAFE_PATH = re.compile(rf"({'|'.join(FOLDERS)})(/[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*)+")
_DIGEST = re.compile("[0-9a-f]{64}")
_UNREADABLE = (
    zipfile.BadZipFile, zlib.error, EOFError, RuntimeError,
    AttributeError, KeyError, TypeError, ValueError,
)  # fmt: skip


@dataclass
class Manifest:
    format: int
    version: str
    created_at: str
    migrations: list[Migration]
    columns: dict[str, list[str]]
    rows: dict[str, int]
    files: dict[str, str]
    """Digests, by path under the home folder."""
    missing: list[str]
    """Paths that rows refer to, but that were gone already."""


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def is_safe_path(path: str) -> bool:
    return _SAFE_PATH.fullmatch(path) is not None


def digest_of(stream: Any) -> str:
    return hashlib.file_digest(stream, "sha256").hexdigest()


def encode_rows(rows: Sequence[Sequence[Any]]) -> bytes:
    text = json.dumps(rows, ensure_ascii=False, separators=(",", ":"), default=portable)
    return text.encode() + b"\n"


def portable(value: Any) -> Any:
    """As SQLite stores it, which PostgreSQL also accepts. JSON columns arrive as text."""
    if isinstance(value, bytes | memoryview):
        return {"base64": base64.b64encode(value).decode("ascii")}
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, date):
        return str(value)
    if isinstance(value, UUID):
        return value.hex
    raise TypeError(f"Backups cannot hold a {type(value).__name__}.")


class Archive:
    def __init__(self, path: Path, members: zipfile.ZipFile) -> None:
        self.path, self._members = path, members
        fields = json.loads(members.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise _too_new(path, fields["version"])
        self.manifest = Manifest(**fields)
        self.migrations = {(app, name) for app, name in self.manifest.migrations}

    def rows(self, table: str) -> Iterator[list[list[Any]]]:
        """Some at a time."""
        with self._members.open(table_member(table)) as lines:
            for line in lines:
                yield json.loads(line, object_hook=lambda blob: base64.b64decode(blob["base64"]))

    def open_file(self, digest: str) -> IO[bytes]:
        name = f"{POOL}/{digest}"
        if name in self._members.NameToInfo:
            return self._members.open(name)
        if not (self.path.parent / name).is_file():
            raise Refusal(
                "%(file)s keeps its uploads and models in the folder “files” beside it, and some "
                "are not there. Copy the whole backup folder.",
                file=self.path.name,
            )
        return (self.path.parent / name).open("rb")

    def check(self) -> None:
        """Reads everything, and refuses a backup that this program could not restore."""
        if unknown_among(self.migrations):
            raise _too_new(self.path, self.manifest.version)
        with _reading(self.path):
            for table, columns in self.manifest.columns.items():
                fitting = sum(len(row) == len(columns) for rows in self.rows(table) for row in rows)
                if fitting != self.manifest.rows[table]:
                    raise ValueError(table)
            for path, digest in self.manifest.files.items():
                if not (is_safe_path(path) and _DIGEST.fullmatch(digest)):
                    raise ValueError(repr(path))
            for digest, path in {d: path for path, d in self.manifest.files.items()}.items():
                with self.open_file(digest) as stream:
                    if digest_of(stream) != digest:
                        raise ValueError(path)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with _reading(path):
        members = zipfile.ZipFile(path)
    with members:
        with _reading(path):
            archive = Archive(path, members)
        yield archive


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise Refusal(
            "%(file)s is damaged, or is not a Zhuanming backup (%(reason)s).",
            file=path.name,
            reason=str(error),
        ) from None


def _too_new(path: Path, version: str) -> Refusal:
    return Refusal(
        "%(file)s was made by a newer version of Zhuanming (%(version)s). Upgrade first.",
        file=path.name,
        version=version,
    )
