"""Keeps a finished model for long, in little room.

Its folder stays complete in itself: a file that it has in common with another model is a hard
link, or a copy where the disk has none. So any model may be deleted, whatever the others need.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from models_engine import storage
from models_engine.packing import pack

_PACKED_KINDS = ("trigram", "crf", "inner")
_LEAST_SHARED_BYTES = 500_000
_BYTES_AT_ONCE = 2**18


def keep_model(source: Path, target: Path, earlier: Iterable[Path] = ()) -> None:
    """Whole or not at all, and it may be repeated. It shares what it can with `earlier` models."""
    twins = [file for folder in earlier for file in _arrays_in(folder)]
    with suppress(FileExistsError), storage.atomic_folder(target) as draft:
        _keep_folder(source, draft, twins)


def is_worth_sharing(file: Path) -> bool:
    """Damage to a shared file strikes every model that has it, so small ones stay apart."""
    return file.stat().st_size >= _LEAST_SHARED_BYTES


def _arrays_in(folder: Path) -> list[Path]:
    try:
        return sorted(filter(is_worth_sharing, folder.rglob("*.np[yz]")))
    except OSError:  # It is being pruned.
        return []


def _keep_folder(source: Path, target: Path, twins: list[Path]) -> None:
    manifest = storage.read_manifest(source) if (source / storage.MANIFEST).exists() else {}
    may_pack = manifest.get("kind") in _PACKED_KINDS
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        kept = target / path.name
        if path.is_dir():
            _keep_folder(path, kept, twins)
        elif may_pack and path.name == storage.MANIFEST:
            storage.write_json(kept, manifest | {"format": storage.PACKED_FORMAT_VERSION})
        elif may_pack and (packed := _packed(path)):
            storage.write_bytes(kept.with_suffix(".npz"), packed)
            _replace_by_twin(kept.with_suffix(".npz"), twins)
        elif not _link_twin(path, kept, twins):
            storage.share_file(path, kept)
    storage.sync_names(target)


def _packed(path: Path) -> bytes | None:
    return pack(storage.read_array(path.parent, path.stem)) if path.suffix == ".npy" else None


def _replace_by_twin(file: Path, twins: list[Path]) -> None:
    link = file.with_suffix(".link")
    if _link_twin(file, link, twins):
        link.replace(file)


def _link_twin(file: Path, link: Path, twins: list[Path]) -> bool:
    """By content, so that a new model never inherits a damaged file."""
    with suppress(OSError):  # Pruned meanwhile, or the disk gives it no further name.
        for twin in twins:
            if twin.name == file.name and _are_equal(file, twin):
                link.hardlink_to(twin)
                return True
    return False


def _are_equal(one: Path, other: Path) -> bool:
    # Not `filecmp`, which remembers its answers by size and time.
    if one.stat().st_size != other.stat().st_size:
        return False
    with one.open("rb") as first, other.open("rb") as second:
        while part := first.read(_BYTES_AT_ONCE):
            if part != second.read(_BYTES_AT_ONCE):
                return False
    return True
