"""One file to be read: its bytes, its lines, and the place where its problems are reported."""

import codecs
import io
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, Any

import charset_normalizer

from models_engine.formats.limits import MAX_LINE_CHARACTERS, MEGABYTE
from models_engine.formats.options import ReadOptions
from models_engine.formats.report import FileReading, ReadReport, located, storable
from models_engine.messages import Message, Refusal

ENCODINGS = ("utf_8", "gb18030", "cp950", "utf_16")
BYTE_ORDER_MARK = "\ufeff"

# Other text seldom fits these by chance. So where one fits, that counts for more than the library's
# ranking, which has too little to go on in a file name or a few words.
_STRICT_ENCODINGS = {"utf_8": "utf_8", "gb2312": "gb18030"}
_ENCODING_SAMPLE_BYTES = 2**18
_CHUNK_BYTES = 2**17

# Bytes that cannot be decoded become a lone surrogate, which no record may hold. So the record
# that they are in is reported with its line, and the others can still be read.
MARK_BAD_BYTES = "zhuanming.mark"
# Windows writes the euro sign in GBK as a byte that GB18030 lacks.
_EURO = 0x80
_GBK_CHARACTER_OR_EURO = re.compile(rb"([\x81-\xfe].)|\x80", re.DOTALL)


def _marked(error: Any) -> tuple[str, int]:
    if error.encoding.startswith("gb") and error.object[error.start] == _EURO:
        return "€", error.start + 1
    return "\udc80", error.end


codecs.register_error(MARK_BAD_BYTES, _marked)


def _encodings_that_fit(data: bytes) -> list[str]:
    fits = charset_normalizer.from_bytes(
        data, cp_isolation=[*_STRICT_ENCODINGS, *ENCODINGS], threshold=math.inf
    )
    return [name for fit in fits for name in fit.could_be_from_charset]


def encoding_of(data: bytes) -> str:
    names = _encodings_that_fit(data)
    if not names and _EURO in data:
        without = _encodings_that_fit(_GBK_CHARACTER_OR_EURO.sub(rb"\1", data))
        names = [name for name in without if name == "gb2312" or without == ["gb18030"]]
    strict = (wider for name, wider in _STRICT_ENCODINGS.items() if name in names)
    return next(chain(strict, names), "utf_8")


class Unreadable(Refusal):
    """Ends the reading of a file, where another refusal only rules out one record."""


@dataclass
class Source:
    name: str
    stream: IO[bytes]
    """Seekable. Only one of the iterators below may be in use at a time."""
    options: ReadOptions
    report: ReadReport
    share: tuple[float, float] = (0.0, 1.0)
    """Where the whole upload's progress stands before and after this file."""
    listed_as: dict[str, Any] | None = field(default=None, kw_only=True)
    """What its archive's list of documents says of it."""
    neighbour: Callable[[str], "Source | None"] = lambda name: None
    """Opens another file of the same folder or archive, if it is there."""
    tag_file: "Source | None" = None
    """The file beside it that has a line of tags for each of its lines."""
    is_one_of_several: bool = False
    """It is a sheet beside others, or a file of an archive or a folder that holds more."""
    text_column: str | None = None
    """The column that a table's reader has settled on."""
    reading: FileReading = field(default_factory=lambda: FileReading(""))
    span_lines: dict[tuple[int, int], int] = field(init=False, default_factory=dict)
    """By start and end, the line of each span of the latest record, if it takes several lines."""
    object_line: int = field(init=False, default=0)
    """The line of the JSON object or table row that is being turned into a record."""
    has_our_offsets: bool = field(init=False, default=False)
    """Its first spans have shown that it counts as we do."""
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.name = storable(self.name)
        # A copy made with `replace` shares the stream with a reader that is part way through it.
        place = self.stream.tell()
        self.size = self.stream.seek(0, io.SEEK_END)
        self.stream.seek(place)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def chosen_column(self) -> str | None:
        """By a table's reader, or else by the user."""
        return self.text_column or self.options.column

    @property
    def is_all_in_sample(self) -> bool:
        return self.size <= _CHUNK_BYTES

    def head(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        # The sample has to end between two characters: at a line's end, or in UTF-16, where the
        # byte 0x0A is not one, right after the byte-order mark.
        sample = self.head(_ENCODING_SAMPLE_BYTES)
        if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return encoding_of(sample[:2])
        # ASCII fits every encoding, so the sample is taken where other characters start.
        while sample.isascii() and (further := self.stream.read(_ENCODING_SAMPLE_BYTES)):
            sample = further
        sample = sample.lstrip(bytes(range(128))) + self.stream.read(_CHUNK_BYTES // 2)
        return encoding_of(sample + self.stream.readline(4 * MAX_LINE_CHARACTERS))

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, by which the format is recognised. Only a sole line may be cut short."""
        text = next(self._decoded(newline=None), "")
        lines = [line.removeprefix(BYTE_ORDER_MARK) for line in text.split("\n")]
        if not self.is_all_in_sample and "".join(lines[:-1]).strip():
            lines.pop()
        return lines

    def chunks(self, newline: str | None = None) -> Iterator[str]:
        """The text in pieces. Line ends become "\\n", unless `newline` is ""."""
        self.reading.encoding = self.reading.encoding or self.encoding
        for chunk in self._decoded(newline):
            self.advance(self.stream.tell() / max(self.size, 1))
            yield chunk

    def lines(self) -> Iterator[str]:
        """Every line, without its line end."""
        return chain.from_iterable(self._batches_of_lines())

    def text(self, newline: str | None = None, most_bytes: int = 4 * MAX_LINE_CHARACTERS) -> str:
        """The whole of a file that cannot be read in pieces."""
        if self.size > most_bytes:
            message = Message(
                "A file may have %(limit)s MB. Split it.", limit=most_bytes // MEGABYTE
            )
            raise self.refusal(None, message)
        return "".join(self.chunks(newline))

    def with_text(self, text: str) -> "Source":
        """The same file, after its text has been taken out of its wrapping."""
        stream = io.BytesIO(text.encode("utf-8", "surrogatepass"))
        return replace(self, stream=stream, options=replace(self.options, encoding="utf_8"))

    def advance(self, fraction: float) -> None:
        self.report.progress = max(self.report.progress, self.progress_at(fraction))

    def progress_at(self, fraction: float) -> float:
        start, end = self.share
        return start + (end - start) * min(fraction, 1.0)

    def problem(self, line: int | None, message: Message) -> None:
        self.report.add_problem(self.name, line, message)

    def note(self, line: int | None, message: Message) -> None:
        self.report.add_note(self.name, line, message)

    def note_once(self, message: Message) -> None:
        self.report.note_once(self.name, message)

    def tally(self, line: int | None, message: Message, kind: str = "", count: int = 1) -> None:
        """A note that may recur in every record, and is given once with its count."""
        self.report.tally(self.name, line, message, kind, count)

    def refusal(self, line: int | None, message: Message) -> Unreadable:
        return Unreadable(located(self.name, line, message))

    def too_long(self, line: int) -> Unreadable:
        message = Message(
            "A line or record may hold %(limit)s characters, and this one holds more. Split it.",
            limit=f"{MAX_LINE_CHARACTERS:,}",
        )
        return self.refusal(line, message)

    def _decoded(self, newline: str | None) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(self.encoding)(MARK_BAD_BYTES), translate=newline is None
        )
        self.stream.seek(0)
        try:
            yield decoder.decode(self.stream.read(_CHUNK_BYTES)).removeprefix(BYTE_ORDER_MARK)
            while data := self.stream.read(_CHUNK_BYTES):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)
        except UnicodeError:
            message = Message("The file is not in the encoding %(name)s.", name=self.encoding)
            raise self.refusal(None, message) from None

    def _batches_of_lines(self) -> Iterator[list[str]]:
        unfinished, count = "", 0
        for chunk in self.chunks():
            # Files that were joined end to end have a byte-order mark at each joint.
            lines = chunk.replace("\n" + BYTE_ORDER_MARK, "\n").split("\n")
            lines[0] = (unfinished + lines[0]).removeprefix(BYTE_ORDER_MARK)
            if len(lines[0]) > MAX_LINE_CHARACTERS:
                raise self.too_long(count + 1)
            unfinished = lines.pop()
            count += len(lines)
            yield lines
        # Old DOS tools end a file with Ctrl-Z.
        if last := unfinished.removesuffix("\x1a"):
            yield [last]
