"""Lets the application answer an upload for which the disk has no room.

Waitress spools a large body to a temporary file, and hangs up without a word if that fails.
"""

import io
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer


class LostBody(io.RawIOBase):
    """Whoever reads it gets the error that cost the body."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def readinto(self, buffer: Any) -> int:
        raise self._error


class Spool(OverflowableBuffer):
    """After a failed write it drops the rest: a browser reads no answer until it has sent all."""

    _error: OSError | None = None
    _received = 0

    def __len__(self) -> int:
        return self._received

    def append(self, data: bytes) -> None:
        self._received += len(data)
        if self._error is None:
            try:
                super().append(data)
            except OSError as error:
                self._error = error
                self.close()

    def getfile(self) -> Any:
        return LostBody(self._error) if self._error else super().getfile()

    def close(self) -> None:
        with suppress(OSError):
            super().close()
