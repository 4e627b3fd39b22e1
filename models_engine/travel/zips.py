"""Packs a model's folder into a zip, and unpacks one that nobody vouches for."""

import re
import shutil
import zlib
from errno import EINVAL
from importlib.resources import files
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from models_engine import storage
from models_engine.formats.limits import MEGABYTE, max_unpacked_bytes
from models_engine.messages import Refusal
from models_engine.relabelling import LABEL_MAP_FILE, label_map_bytes

NOTICE = "NOTICE.txt"
LARGEST_ZIP = 1024 * MEGABYTE
_MOST_MEMBERS = 1_000
_LARGEST_JSON = 50 * MEGABYTE
_DEVICE = r"(?!(con|prn|aux|nul|com\d|lpt\d)[./])"
_MODEL_FILE = re.compile(
    rf"({_DEVICE}[\w-]{{1,40}}/){{0,3}}{_DEVICE}[\w-][\w.-]{{0,80}}\.(json|np[yz]|safetensors|txt)",
    re.ASCII | re.IGNORECASE,
)
"""Whatever else a zip holds is left in it."""
_UNREADABLE = (
    BadZipFile, EOFError, RuntimeError, ValueError, zlib.error,
    FileExistsError, NotADirectoryError, IsADirectoryError,
)  # fmt: skip


def write_zip(folder: Path, stream: IO[bytes], label_map: dict[str, str] | None = None) -> None:
    """A `label_map` takes the place of the folder's own."""
    added = {NOTICE: files("models_engine.travel").joinpath("data", NOTICE).read_bytes()}
    if label_map:
        added[LABEL_MAP_FILE] = label_map_bytes(label_map)
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
        for name, content in added.items():
            packed.writestr(name, content)
        for path in sorted(folder.rglob("*")):
            if path.is_file() and (name := path.relative_to(folder).as_posix()) not in added:
                packed.write(path, name)


def unpack_zip(archive: Path, folder: Path, name: str) -> None:
    """Into a new folder. `name` is what the user calls the file."""
    try:
        with ZipFile(archive) as packed, storage.atomic_folder(folder) as draft:
            for path, member in _model_files(packed.infolist(), archive.stat().st_size, name):
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                with packed.open(member) as source, storage.durable_file(draft / path) as target:
                    shutil.copyfileobj(source, target)
    except (*_UNREADABLE, OSError) as error:
        # A damaged header may point before the file's start.
        if not isinstance(error, _UNREADABLE) and error.errno != EINVAL:
            raise
        raise Refusal(
            "%(file)s is not a zip file, or is damaged or cut off. Download the model again.",
            file=name,
        ) from None


def _model_files(members: list[ZipInfo], size: int, name: str) -> list[tuple[str, ZipInfo]]:
    """By their paths in the model's folder, which may have been zipped again inside another."""
    if (
        len(members) > _MOST_MEMBERS
        or sum(member.file_size for member in members) > max_unpacked_bytes(size)
        or any(m.filename.endswith(".json") and m.file_size > _LARGEST_JSON for m in members)
    ):
        raise Refusal("%(file)s unpacks to far more than a model holds.", file=name)
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise BadZipFile  # Python unpacks its other methods without a bound.
    paths = {PurePosixPath(member.filename.replace("\\", "/")): member for member in members}
    for path in paths:
        if ".." in path.parts or PureWindowsPath(path).anchor:
            raise Refusal(
                "%(file)s holds a path that leads out of its folder: %(path)s",
                file=name,
                path=str(path)[:200],
            )
    folders = [path.parent for path in paths if path.name == storage.MANIFEST]
    root = min(folders, key=lambda folder: len(folder.parts), default=None)
    if root is None or not all(folder.is_relative_to(root) for folder in folders):
        raise Refusal(
            "%(file)s does not hold one model. Use a zip from “Download” on a project's Models "
            "page.",
            file=name,
        )
    inside = {str(p.relative_to(root)): m for p, m in paths.items() if p.is_relative_to(root)}
    return [(path, member) for path, member in inside.items() if _MODEL_FILE.fullmatch(path)]
