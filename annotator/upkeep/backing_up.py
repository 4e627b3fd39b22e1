"""Writes a backup while the server runs."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone

from annotator.common.files import in_home
from annotator.upkeep import archive
from annotator.upkeep.snapshot import Snapshot, paths_in_use, snapshot
from models_engine.messages import Refusal

DRAFT_SUFFIX = ".unfinished"
RESERVE_BYTES = 200 * 1024**2
"""What a backup leaves free, so that students can still save."""
_ATTEMPTS = 5


def write_backup(target: Path, *, pooled: bool = False) -> archive.Manifest:
    """Call with the upkeep lock. With `pooled`, files go beside the archive, and exports nowhere.

    A file never changes once a row refers to it, but it may be deleted after the snapshot. So the
    files are copied first, and if one has left the database meanwhile, all starts again.
    """
    missing_before: list[str] = []
    for _ in range(_ATTEMPTS):
        with suppress(_FilesChanged), snapshot() as moment, _draft_of(target) as draft:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as members:
                writer = Writer(members, target.parent, pooled)
                paths = moment.paths()
                missing = [path for path in sorted(paths) if not writer.add_files(in_home(path))]
                if missing != missing_before or not paths <= paths_in_use():
                    missing_before = missing
                    raise _FilesChanged
                if not pooled:
                    for export in sorted(in_home("exports").glob("*/corpus")):
                        writer.add_files(export)
                manifest = writer.add_tables(moment, missing)
            _read_back(draft)
            return manifest
    raise Refusal("Files kept being removed while the backup was made. Try again.")


class _FilesChanged(Exception):
    pass


class Writer:
    def __init__(self, members: zipfile.ZipFile, folder: Path, pooled: bool) -> None:
        self._members, self._folder, self._pooled = members, folder, pooled
        self._started_at = timezone.now()
        self._files: dict[str, str] = {}
        self._stored: set[str] = set()

    def add_files(self, source: Path) -> bool:
        """A file or a whole folder. False if it is not there."""
        try:
            found = [file for file in [source, *sorted(source.rglob("*"))] if file.is_file()]
            # Not what a file manager has left there, such as .DS_Store.
            ours = [file for file in found if archive.is_safe_path(_relative(file))]
            for file in ours:
                self._add_file(file)
        except FileNotFoundError:
            return False
        return bool(ours)

    def _add_file(self, file: Path) -> None:
        with file.open("rb") as stream:
            digest = self._files[_relative(file)] = archive.digest_of(stream)
            name, size = f"{archive.POOL}/{digest}", stream.tell()
            if digest not in self._stored and not (self._pooled and self._pool_has(digest)):
                self._require_room(size)
                stream.seek(0)
                with _draft_of(self._folder / name) if self._pooled else self._open(name) as copy:
                    shutil.copyfileobj(stream, copy)
            self._stored.add(digest)

    def _pool_has(self, digest: str) -> bool:
        """By content, so that a copy that has rotted is replaced."""
        pool = self._folder / archive.POOL
        pool.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError), (pool / digest).open("rb") as stream:
            return archive.digest_of(stream) == digest
        return False

    def add_tables(
        self,
        moment: Snapshot,
        missing: list[str],
        name: str = archive.MANIFEST,
        format: int = archive.FORMAT,
    ) -> archive.Manifest:
        counts = dict.fromkeys(moment.columns, 0)
        for table, columns in moment.columns.items():
            with self._open(archive.table_member(table)) as member:
                for rows in moment.rows(table, columns):
                    line = archive.encode_rows(rows)
                    self._require_room(len(line))
                    member.write(line)
                    counts[table] += len(rows)
        manifest = archive.Manifest(
            format=format,
            version=version("zhuanming"),
            created_at=self._started_at.isoformat(),
            migrations=moment.migrations,
            columns=moment.columns,
            rows=counts,
            files=self._files,
            missing=missing,
        )
        self._members.writestr(name, json.dumps(asdict(manifest)))
        return manifest

    def _open(self, name: str) -> IO[bytes]:
        return self._members.open(name, "w", force_zip64=True)

    def _require_room(self, size: int) -> None:
        if shutil.disk_usage(self._folder).free < size + RESERVE_BYTES:
            raise Refusal(
                "There is too little space for a backup in %(folder)s.", folder=str(self._folder)
            )


def _relative(file: Path) -> str:
    return file.relative_to(settings.HOME).as_posix()


def _read_back(draft: IO[bytes]) -> None:
    with zipfile.ZipFile(draft) as members:
        if members.testzip():
            raise Refusal("The backup did not read back as it was written. Check the disk.")


@contextmanager
def _draft_of(target: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that gets its name once it is whole."""
    handle, name = tempfile.mkstemp(DRAFT_SUFFIX, ".", target.parent)
    try:
        with os.fdopen(handle, "w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(handle)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
