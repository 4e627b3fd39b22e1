"""The log's file and format. A log can be sent to whoever helps: it holds no secret and no text."""

import logging
import re
from contextlib import suppress
from copy import copy
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from filelock import FileLock

from models_engine.messages import Message

_SECRETS = re.compile(r"(/(?:setup|join)/)[\w-]+|(://[^\s:/@]*:)[^\s/]+(?=@)")
_QUOTED_TEXT = re.compile(r"(?<=DETAIL: ).*|[\u3000-\u9fff\uff00-\uffef\U00020000-\U0003ffff]+")


class SharedFileHandler(RotatingFileHandler):
    """For all processes at once. None keeps the file open, or Windows could not rename it."""

    def __init__(self, path: Path, most_bytes: int = 5 * 1024**2, kept: int = 5) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        super().__init__(path, "a", most_bytes, kept, "utf-8", True, "backslashreplace")
        self._lock_path = path.with_suffix(".lock")

    def emit(self, record: logging.LogRecord) -> None:
        # The line has gone to standard error too, so a full disk is no reason to fail.
        with suppress(OSError), FileLock(self._lock_path, timeout=1):
            try:
                super().emit(record)
            finally:
                stream, self.stream = self.stream, None
                if stream:
                    stream.close()


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = copy(record)
        record.exc_text = None
        if isinstance(record.args, tuple):
            record.args = tuple(map(_without_quotations, record.args))
        return _SECRETS.sub(r"\1\2…", super().format(record))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        """An exception may quote the row or sentence at which it arose; the system's do not."""
        text = super().formatException(ei)
        return text if isinstance(ei[1], OSError) else _QUOTED_TEXT.sub("…", text)


def _without_quotations(value: object) -> object:
    """A message for users may quote their text."""
    if not isinstance(value, Message):
        return value
    values = {
        name: "…" if isinstance(part, str) else _without_quotations(part)
        for name, part in value.values.items()
    }
    return value.template % values
