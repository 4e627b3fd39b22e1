"""Shares the web server's threads between senders, so that none of them can starve the others.

It counts requests in progress, not requests a minute. A costly request thus uses up more of its
sender's share than a cheap one, and a script that waits for each answer is never held back.
"""

import re
import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from waitress.task import ThreadedTaskDispatcher

from annotator.common.middleware import TURNED_AWAY

THREADS = 8
AT_ONCE = 3
_ANSWER = re.compile(r"/api/v1/assignments/\d+/(submission|skip|questions)/")


class Sender(NamedTuple):
    key: Hashable
    most_waiting: float


class _Task(NamedTuple):
    """As waitress's threads take it."""

    service: Callable[[], None]
    cancel: Callable[[], None]


@dataclass
class _Line:
    running: int = 0
    answers: deque[Any] = field(default_factory=deque)
    """A student's work goes before their other requests, and is never turned away."""
    others: deque[Any] = field(default_factory=deque)


class Turns(ThreadedTaskDispatcher):
    """A request past its sender's share waits here, where it holds no thread."""

    def __init__(self, sender_of: Callable[[Any], Sender]) -> None:
        super().__init__()
        self._sender_of = sender_of
        self._lines: dict[Hashable, _Line] = {}
        self._lines_lock = threading.Lock()
        self.set_thread_count(THREADS)

    def add_task(self, task: Any) -> None:
        """The task is a connection. Its sender is looked up in a thread, since that may wait."""
        super().add_task(_Task(lambda: self._arrive(task), task.cancel))

    def _arrive(self, channel: Any) -> None:
        request, sender = channel.requests[0], self._sender_of(channel)
        with self._lines_lock:
            line = self._lines.setdefault(sender.key, _Line())
            if has_turn := line.running < AT_ONCE:
                line.running += 1
            elif not request.error and _ANSWER.fullmatch(request.path):
                line.answers.append(channel)
                return
            elif len(line.others) < sender.most_waiting:
                line.others.append(channel)
                return
        if has_turn:
            self._serve(channel, sender)
        else:
            request.headers[TURNED_AWAY] = "yes"
            channel.service()

    def _serve(self, channel: Any, sender: Sender) -> None:
        try:
            channel.service()
        finally:
            with self._lines_lock:
                line = self._lines[sender.key]
                if waiting := line.answers or line.others:
                    # Behind whatever the others have sent meanwhile.
                    after = waiting.popleft()
                    super().add_task(_Task(lambda: self._serve(after, sender), after.cancel))
                else:
                    line.running -= 1
                    if not line.running:
                        del self._lines[sender.key]
