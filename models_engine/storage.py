"""Model folders: a JSON manifest beside NumPy arrays. No pickle, and never seen half written."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from models_engine.messages import Refusal
from models_engine.packing import unpack

FORMAT_VERSION = 1
PACKED_FORMAT_VERSION = 2
"""The same, but any array may be packed."""
MANIFEST = "manifest.json"

_maps_files = ContextVar("maps_files", default=os.name != "nt")
"""Windows lets nobody rename or delete a file that some process has mapped."""


def _draft_of(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex[:12]}.unfinished")


@contextmanager
def durable_file(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync_names(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yields a draft, which replaces `path` when the block ends without an error."""
    draft = _draft_of(path)
    try:
        with durable_file(draft) as file:
            yield file
        draft.replace(path)
        sync_names(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yields a draft, which becomes `folder` when the block ends without an error.

    A folder that holds something already is never replaced: that raises `FileExistsError`.
    """
    draft = _draft_of(folder)
    draft.mkdir()
    try:
        yield draft
        sync_names(draft)
        try:
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
        except OSError:
            if folder.is_dir() and any(folder.iterdir()):
                raise FileExistsError(f"{folder} exists and is not empty") from None
            raise
        sync_names(folder.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_manifest(folder: Path, kind: str, **fields: Any) -> None:
    write_json(folder / MANIFEST, {"format": FORMAT_VERSION, "kind": kind} | fields)


def write_json(path: Path, content: Any) -> None:
    write_bytes(path, json.dumps(content).encode("utf-8"))


def write_bytes(path: Path, content: bytes) -> None:
    with durable_file(path) as file:
        file.write(content)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise Refusal("There is no model folder at %(folder)s.", folder=str(folder))
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        version = manifest["format"]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise _unfinished(folder / MANIFEST) from None
    if version not in (FORMAT_VERSION, PACKED_FORMAT_VERSION):
        raise Refusal(
            "The model in %(folder)s has format version %(found)s, but this program reads version "
            "%(wanted)s. Train the model again, or use the release that made it.",
            folder=str(folder),
            found=str(version),
            wanted=PACKED_FORMAT_VERSION,
        )
    return manifest


def write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, array in arrays.items():
        with durable_file(folder / f"{name}.npy") as file:
            # Given a real file, NumPy writes past Python and does not say that the disk is full.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)


@contextmanager
def arrays_in_memory() -> Iterator[None]:
    """For a folder that is about to move or go, which Windows refuses while a file is mapped."""
    token = _maps_files.set(False)
    try:
        yield
    finally:
        _maps_files.reset(token)


def read_array(folder: Path, name: str) -> NDArray[Any]:
    """Read-only. Unless packed, a view of the file, so that processes share one copy in memory."""
    path = folder / f"{name}.npy"
    try:
        if path.with_suffix(".npz").exists():
            path = path.with_suffix(".npz")
            return read_only(unpack(path))
        array = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        if not _maps_files.get():
            array = array.copy(order="K")
            array.flags.writeable = False
        return array
    except (FileNotFoundError, ValueError, EOFError, BadZipFile, LookupError):
        raise _unfinished(path) from None


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Gives a fresh array the type of a loaded one, or Numba would compile each kernel twice."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def share_folder(source: Path, target: Path) -> None:
    """Copies a folder of files that never change, by hard links where the disk has them."""
    # Not `copytree`, which goes on after an error and hides its kind.
    target.mkdir(parents=True, exist_ok=True)
    for path in source.iterdir():
        if path.is_dir():
            share_folder(path, target / path.name)
        else:
            share_file(path, target / path.name)
    sync_names(target)


def share_file(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        with source.open("rb") as file, atomic_file(target) as copy:
            shutil.copyfileobj(file, copy)


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left in `folder`. Call when nobody writes there any more."""
    for draft in folder.glob(".*.unfinished"):
        shutil.rmtree(draft, ignore_errors=True)


def _unfinished(path: Path) -> Refusal:
    return Refusal(
        "%(folder)s is not a complete model: %(file)s is missing or cut off. "
        "Copy the whole folder again, or train the model again.",
        folder=str(path.parent),
        file=path.name,
    )
