"""Finds the files in a folder, a zip archive or a compressed file, within the size limits."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from models_engine.formats import (
    brat,
    dataset_card,
    document_files,
    limits,
    office,
    offset_lines,
    parallel,
    publications,
    released,
)
from models_engine.formats.limits import MEGABYTE
from models_engine.formats.member_names import names_of
from models_engine.formats.source import Source
from models_engine.messages import Message

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DIRECTORY_ENTRY, _SHORTEST_ENTRY = b"PK\x01\x02", 46
# `zipfile` unpacks the other methods without regard to how much was asked for.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 0x1
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, gzip.BadGzipFile),
    *(EOFError, OSError, ValueError, RuntimeError, OverflowError),
    MemoryError,  # An xz header can ask for a dictionary of gigabytes.
)
_CLUTTER = re.compile(r"(?:^|/)(?:\.(?!\.?/)|__MACOSX/|~\$|(?:Thumbs\.db|desktop\.ini)$)", re.I)
_MEDIA = re.compile(r"(?:word|xl)/(?:media|embeddings|fonts)/|.*\.(?:jpe?g|png|gif|[ot]tf|mp[34])$")
_KINDS = {
    office.WORKBOOK_PART: "workbook",
    office.DOCUMENT_PART: "document",
    publications.BOOK_PART: "book",
}
# How the name of a text ends, and that of the file which is read in its place.
_PAIRS = ((".txt", ".ann"), (".txt", ".txt.ann"), (offset_lines.ORIGINAL, ".txt"))
_IN_MEMORY_BYTES = 8 * MEGABYTE


class _Member(NamedTuple):
    size: int
    open: Callable[[], IO[Any]]


class Unpacker:
    """Yields each file with its kind: "workbook", "document" (Word), "book" (EPUB) or "other"."""

    def __init__(self, packed_bytes: int, most_bytes: int = limits.MAX_FILE_BYTES) -> None:
        self._limit = self._left = min(most_bytes, limits.max_unpacked_bytes(packed_bytes))
        self._members_left = limits.MAX_ARCHIVE_MEMBERS

    def files(self, source: Source, depth: int = 0) -> Iterator[tuple[str, Source]]:
        head = source.head(10)
        opener = next(
            (one for magic, one in _DECOMPRESSORS.items() if head.startswith(magic)), None
        )
        if not opener and not head.startswith(_ZIP):
            yield "other", source
        elif depth >= limits.MAX_ARCHIVE_DEPTH:
            raise source.refusal(None, Message("Archives are packed in archives too many times."))
        elif opener:
            source.stream.seek(0)
            name = re.sub(r"\.(gz|xz|bz2)$", "", source.name, flags=re.I)
            with self._unpacked(partial(opener, source.stream), source) as stream:
                yield from self.files(replace(source, name=name, stream=stream), depth + 1)
        else:
            yield from self._zip(source, depth)

    def folder(self, path: Path, source: Source) -> Iterator[tuple[str, Source]]:
        """`source` gives the folder's name, and the options and report for its files."""
        self._limit = self._left = limits.MAX_FILE_BYTES
        members = {
            file.relative_to(path).as_posix(): _Member(
                file.stat().st_size, partial(file.open, "rb")
            )
            for file in sorted(path.rglob("*"))
            if file.is_file()
        }
        return self._members(members, source, 0)

    def _zip(self, source: Source, depth: int) -> Iterator[tuple[str, Source]]:
        if _lists_too_many(source):
            raise _too_many(source)
        with _unpacking(source):
            archive = zipfile.ZipFile(source.stream)
        listed = zip(names_of(archive.infolist()), archive.infolist(), strict=True)
        named = [(name, info) for name, info in listed if not name.endswith("/")]
        infos = [info for _, info in named]
        if sum(info.file_size for info in infos) > self._left:
            raise self._too_large(source)
        if any(info.flag_bits & _ENCRYPTED for info in infos):
            raise source.refusal(None, Message("The archive has a password. Zip it without one."))
        if any(info.compress_type not in _BOUNDED_METHODS for info in infos):
            message = Message("The archive uses a rare method. Zip it with the usual one, Deflate.")
            raise source.refusal(None, message)
        members = {
            posixpath.normpath(name): _Member(info.file_size, partial(archive.open, info))
            for name, info in named
        }
        if len(members) < len(infos):
            raise source.refusal(None, Message("The archive holds two files of the same name."))
        if kind := next((kind for part, kind in _KINDS.items() if part in members), None):
            self._left -= sum(member.size for member in members.values())
            with _checked_office_file(members, source, kind) as stream:
                yield kind, replace(source, stream=stream)
        elif "mimetype" in members:
            source.problem(None, Message("Save this file as .docx, .xlsx or plain text."))
        else:
            yield from self._members(members, source, depth)

    def _members(
        self, members: dict[str, _Member], parent: Source, depth: int
    ) -> Iterator[tuple[str, Source]]:
        self._members_left -= len(members)
        if self._members_left < 0:
            raise _too_many(parent)

        by_lower_case = {name.lower(): name for name in members}

        def neighbour(of: str, name: str) -> Source | None:
            name = posixpath.normpath(posixpath.join(posixpath.dirname(of), name))
            name = name if name in members else by_lower_case.get(name.lower(), "")
            if not name:
                return None
            with opened(name) as stream:
                return small_file(name, stream, parent)

        @contextmanager
        def opened(name: str) -> Iterator[IO[bytes]]:
            with _unpacking(parent), members[name].open() as stream:
                yield stream

        wanted = released.without_companions(members)
        wanted = [name for name in wanted if _is_read_by_itself(name, by_lower_case, parent)]
        listed: dict[str, document_files.Entry] = {}
        for name in [n for n in wanted if posixpath.basename(n) == document_files.LIST_NAME]:
            wanted.remove(name)
            with self._unpacked(members[name].open, parent) as stream:
                listed |= document_files.read_list(stream, parent)
        may_pair = parent.options.format in (None, "", "huggingface")
        tag_files = parallel.tag_files(wanted, opened, parent) if may_pair else {}
        paired = set(tag_files.values())
        wanted = [name for name in wanted if name not in paired]
        done, total = 0, sum(members[name].size for name in wanted) or 1
        for name in wanted:
            start, done = done, done + members[name].size
            share = parent.progress_at(start / total), parent.progress_at(done / total)
            with ExitStack() as stack:
                stream = stack.enter_context(self._unpacked(members[name].open, parent))
                beside = partial(neighbour, name)
                source = replace(parent, name=name, stream=stream, share=share, neighbour=beside)
                source.listed_as = listed.get(document_files.stem_of(name)) if listed else None
                source.is_one_of_several |= len(members) > 1
                if other := tag_files.get(name):
                    stream = stack.enter_context(self._unpacked(members[other].open, parent))
                    source.tag_file = replace(source, name=other, stream=stream)
                if not dataset_card.is_description(source):
                    yield from self.files(source, depth + 1)

    @contextmanager
    def _unpacked(self, opener: Callable[[], IO[bytes]], parent: Source) -> Iterator[IO[bytes]]:
        """A copy that readers can seek in. It is made first, so that damage shows at once."""
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
            for data in _pieces(opener, parent):
                self._left -= len(data)
                if self._left < 0:
                    raise self._too_large(parent)
                copy.write(data)
            yield copy

    def _too_large(self, source: Source) -> Exception:
        message = Message(
            "Unpacked, this is larger than the %(limit)s MB allowed for an archive of its size. "
            "Unpack it yourself, or split it.",
            limit=self._limit // MEGABYTE,
        )
        return source.refusal(None, message)


def _lists_too_many(source: Source) -> bool:
    """Asked first, because `zipfile` holds the whole list in memory. Folders count here too."""
    most = 2 * limits.MAX_ARCHIVE_MEMBERS
    if source.size <= most * _SHORTEST_ENTRY:
        return False
    source.stream.seek(0)
    pieces = iter(partial(source.stream.read, MEGABYTE), b"")
    return sum(piece.count(_DIRECTORY_ENTRY) for piece in pieces) > most


def _too_many(source: Source) -> Exception:
    message = Message(
        "An archive may hold %(limit)s files. Split it.", limit=f"{limits.MAX_ARCHIVE_MEMBERS:,}"
    )
    return source.refusal(None, message)


@contextmanager
def _checked_office_file(
    members: dict[str, _Member], source: Source, kind: str
) -> Iterator[IO[bytes]]:
    """An unpacked copy, since Word's and Excel's libraries trust the sizes that a file states."""
    left = limit = limits.max_markup(source.size, is_held_whole=kind != "workbook")
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        with zipfile.ZipFile(copy, "w") as archive:
            for name, member in members.items():
                with archive.open(name, "w", force_zip64=True) as part:
                    for data in () if _MEDIA.match(name) else _pieces(member.open, source):
                        left -= data.count(b"<") + data.count(b"=")
                        if left < 0:
                            message = Message(
                                "The file holds more than %(limit)s pieces of formatting. "
                                "Split it, or save it as plain text or CSV.",
                                limit=f"{limit:,}",
                            )
                            raise source.refusal(None, message)
                        part.write(data)
        yield copy


def small_file(name: str, stream: IO[bytes], beside: Source) -> Source:
    """Holds just enough of the file for `Source.text` to read it, or to see that it is too long."""
    data = stream.read(4 * limits.MAX_LINE_CHARACTERS + 1)
    start = beside.share[0]
    return Source(name, io.BytesIO(data), beside.options, beside.report, (start, start))


def _pieces(opener: Callable[[], IO[bytes]], parent: Source) -> Iterator[bytes]:
    with _unpacking(parent), opener() as stream:
        yield from iter(partial(stream.read, MEGABYTE), b"")


@contextmanager
def _unpacking(source: Source) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = Message("The archive is damaged, cut off or of an unusual kind. Pack it again.")
        raise source.refusal(None, message) from error


def _is_read_by_itself(name: str, lower_case_names: Container[str], parent: Source) -> bool:
    lower, chosen = name.lower(), parent.options.format
    if _CLUTTER.search(name) or posixpath.basename(name) in brat.CONFIGURATION:
        return False
    if chosen and chosen not in ("brat", "ccks", "inline"):
        return not lower.endswith(".ann")
    return not any(
        lower.endswith(text) and lower.removesuffix(text) + other in lower_case_names
        for text, other in _PAIRS
    )
