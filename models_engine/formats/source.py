"""One file to be read: its bytes, its lines, and the place where its problems are reported."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import IO

import charset_normalizer

from models_engine.formats.limits import MAX_LINE_CHARACTERS
from models_engine.formats.options import ReadOptions
from models_engine.formats.report import ReadReport, located
from models_engine.messages import Message, Refusal

ENCODINGS = ("utf_8", "gb18030", "cp950", "utf_16")
BYTE_ORDER_MARK = "\ufeff"

_ENCODING_SAMPLE_BYTES = 2**18
_CHUNK_BYTES = 2**17

# Bytes that cannot be decoded become a lone surrogate, which no record may hold. So the record
# that they are in is reported with its line, and the others can still be read.
_MARK_BAD_BYTES = "zhuanming.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udc80", error.end))  # type: ignore[attr-defined]


def encoding_of(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS), threshold=1.0).best()
    return best.encoding if best else "utf_8"


@dataclass
class Source:
    name: str
    stream: IO[bytes]
    """Seekable. Only one of the iterators below may be in use at a time."""
    options: ReadOptions
    report: ReadReport
    share: tuple[float, float] = (0.0, 1.0)
    """Where the whole upload's progress stands before and after this file."""
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.size = self.stream.seek(0, io.SEEK_END)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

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
        return encoding_of(sample + self.stream.readline(4 * MAX_LINE_CHARACTERS))

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, by which the format is recognised. Only a sole line may be cut short."""
        text = next(self._decoded(newline=None), "")
        lines = [line.removeprefix(BYTE_ORDER_MARK) for line in text.split("\n")]
        if self.size > _CHUNK_BYTES and "".join(lines[:-1]).strip():
            lines.pop()
        return lines

    def chunks(self, newline: str | None = None) -> Iterator[str]:
        """The text in pieces. Line ends become "\\n", unless `newline` is ""."""
        self.report.encoding = self.encoding
        for chunk in self._decoded(newline):
            self.advance(self.stream.tell() / max(self.size, 1))
            yield chunk

    def lines(self) -> Iterator[str]:
        """Every line, without its line end."""
        return chain.from_iterable(self._batches_of_lines())

    def advance(self, fraction: float) -> None:
        self.report.progress = max(self.report.progress, self.progress_at(fraction))

    def progress_at(self, fraction: float) -> float:
        start, end = self.share
        return start + (end - start) * min(fraction, 1.0)

    def problem(self, line: int | None, message: Message) -> None:
        self.report.add_problem(self.name, line, message)

    def note(self, line: int | None, message: Message) -> None:
        self.report.add_note(self.name, line, message)

    def refusal(self, line: int | None, message: Message) -> Refusal:
        return Refusal(located(self.name, line, message))

    def too_long(self, line: int) -> Refusal:
        message = Message(
            "A line or record may hold %(limit)s characters, and this one holds more. Split it.",
            limit=f"{MAX_LINE_CHARACTERS:,}",
        )
        return self.refusal(line, message)

    def _decoded(self, newline: str | None) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(self.encoding)(_MARK_BAD_BYTES), translate=newline is None
        )
        self.stream.seek(0)
        yield decoder.decode(self.stream.read(_CHUNK_BYTES)).removeprefix(BYTE_ORDER_MARK)
        while data := self.stream.read(_CHUNK_BYTES):
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)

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
