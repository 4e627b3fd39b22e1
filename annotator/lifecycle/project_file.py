"""The project file's format, and reading one that anybody may have made.

It is laid out as a backup is: tables as the migrations in its manifest shape them, and files by
their digests. docs/formats.md describes it.
"""

import base64
import errno
import json
import shutil
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import DataError, IntegrityError
from django.db.migrations.loader import MigrationLoader

from annotator.lifecycle.tables import is_ours
from annotator.upkeep import archive
from annotator.upkeep.backing_up import RESERVE_BYTES
from annotator.upkeep.schema import Migration, unknown_among
from models_engine.messages import Refusal

FORMAT = 1
MANIFEST = "project.json"
"""Not a backup's name, so that neither is taken for the other."""
PEOPLE, PEOPLE_COLUMNS = "auth_user", ["id", "username", "first_name"]
PROJECT_FORMAT = "project"
"""Its name among the formats of exports."""
SUFFIX = ".zhuanming"
LARGEST_FILE = 16 * 1024**3
LONGEST_LINE = 64 * 1024**2

_MOST_EXPANSION, _ANYWAY_BYTES = 100, 256 * 1024**2
_MOST_FILES = 100_000
_ROOM_FOR_ROWS = 3
"""What a database takes for each byte of them, with its indexes and its log."""
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError,
    ArithmeticError, AttributeError, LookupError, TypeError, ValueError,
    DataError, IntegrityError, ObjectDoesNotExist, ValidationError,
)  # fmt: skip


def damaged(part: str) -> Refusal:
    return Refusal(
        "This file is damaged or incomplete (%(part)s), so nothing was imported. Copy it again, "
        "or export the project again.",
        part=part,
    )


@contextmanager
def reading(part: str) -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        raise damaged(part) from error
    except OSError as error:
        if error.errno in (errno.EINVAL, errno.ENAMETOOLONG, errno.ENOTDIR, errno.EEXIST):
            raise damaged(part) from error
        raise


@cache
def own_migrations() -> frozenset[Migration]:
    """Not those of libraries, of which the other installation may have newer ones."""
    return frozenset(node for node in MigrationLoader(None).graph.nodes if is_ours(node[0]))


class ProjectFile(archive.Archive):
    def __init__(self, path: Path, members: zipfile.ZipFile) -> None:
        self.path, self._members = path, members
        if MANIFEST not in members.NameToInfo:
            raise Refusal(
                "This is not a project file. Make one under “Archive, move, delete”. "
                "A backup is restored with “zhuanming restore”."
            )
        # Python unpacks the other methods without a limit.
        if not {m.compress_type for m in members.infolist()} <= {0, zipfile.ZIP_DEFLATED}:
            raise ValueError
        fields = json.loads(next(self._lines(MANIFEST)))
        if fields["format"] > FORMAT or unknown_among(
            {*map(tuple, fields["migrations"])} - own_migrations()
        ):
            raise Refusal(
                "This file was made by a newer version of Zhuanming (%(version)s). Ask the "
                "administrator to upgrade this installation first.",
                version=str(fields["version"])[:20],
            )
        self.manifest = archive.Manifest(**fields)
        self.migrations = {(app, name) for app, name in self.manifest.migrations}
        self._refuse_if_too_large()

    @property
    def is_current(self) -> bool:
        return self.migrations == own_migrations()

    def _refuse_if_too_large(self) -> None:
        """By the sizes that the zip states. Python unpacks no more than those."""
        size_of, files = self._members.getinfo, self.manifest.files
        if len(files) > _MOST_FILES or not all(map(archive.is_safe_path, files)):
            raise ValueError
        in_rows = sum(size_of(archive.table_member(name)).file_size for name in self.manifest.rows)
        sizes = {d: size_of(f"{archive.POOL}/{d}").file_size for d in files.values()}
        unpacked = in_rows + sum(sizes.values())
        if unpacked > _MOST_EXPANSION * self.path.stat().st_size + _ANYWAY_BYTES:
            raise Refusal(
                "This file would unpack to %(megabytes)s MB, far more than a project of its size "
                "holds. It was not imported.",
                megabytes=unpacked // 1024**2,
            )
        needed = _ROOM_FOR_ROWS * in_rows + sum(map(sizes.__getitem__, files.values()))
        if needed + RESERVE_BYTES > (free := shutil.disk_usage(settings.HOME).free):
            raise Refusal(
                "This project needs about %(needed)s MB, and the server has %(free)s MB free.",
                needed=(needed + RESERVE_BYTES) // 1024**2,
                free=free // 1024**2,
            )

    def _lines(self, member: str) -> Iterator[bytes]:
        with self._members.open(member) as stream:
            while line := stream.readline(LONGEST_LINE + 1):
                if len(line) > LONGEST_LINE:
                    raise ValueError
                yield line

    def rows(self, table: str) -> Iterator[list[list[Any]]]:
        left, width = self.manifest.rows[table], len(self.manifest.columns[table])
        for line in self._lines(archive.table_member(table)):
            rows = json.loads(line, object_hook=lambda blob: base64.b64decode(blob["base64"]))
            if set(map(type, rows)) != {list} or set(map(len, rows)) != {width}:
                raise ValueError
            left -= len(rows)
            yield rows
        if left:
            raise ValueError

    def open_file(self, digest: str) -> IO[bytes]:
        return self._members.open(f"{archive.POOL}/{digest}")

    def check_files(self, report: Callable[[float], None]) -> None:
        digests = set(self.manifest.files.values())
        for done, digest in enumerate(digests):
            report(done / len(digests))
            with reading(archive.POOL), self.open_file(digest) as stream:
                if archive.digest_of(stream) != digest:
                    raise ValueError


@contextmanager
def open_project_file(path: Path) -> Iterator[ProjectFile]:
    with path.open("rb") as stream:
        try:
            members = zipfile.ZipFile(stream)
        except (*_SIGNS_OF_DAMAGE, OSError):
            raise Refusal(
                "This is not a project file, or its end is missing, so nothing was imported. Copy "
                "it again, or export the project again."
            ) from None
        with reading(MANIFEST):
            file = ProjectFile(path, members)
        yield file
