"""Tells a step that hangs from one that takes long.

Time is counted in looks and not read from a clock, so that a laptop's sleep does not count.
"""

import sys
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from types import FrameType

import psutil
from django.db import connections

from annotator.jobs.kinds import RunningStep

LOOKS_PER_LEASE = 10
GRACE = LOOKS_PER_LEASE
"""For a step to stop by itself once its job has ended."""
IDLE_PATIENCE = 10 * LOOKS_PER_LEASE
BUSY_PATIENCE = 240 * LOOKS_PER_LEASE
"""An endless loop looks like compiling, or like any long computation."""

_NEXT_TO_NO_WORK = 0.2
"""Seconds of processor time."""
_WAITS_FOR_OTHERS = ("django.db.", "annotator.common.inserting", "huggingface_hub.")
"""Modules in which a step waits for the database or a download. Starting again would not help."""


class Watch:
    """Made in the thread that will run the step. Another thread calls `look`."""

    def __init__(self, step: RunningStep) -> None:
        self.step = step
        self.job_has_ended = False
        self._thread = threading.get_ident()
        self._database = connections["default"]
        others = set(threading.enumerate()) - {threading.current_thread()}
        self._housekeeping = {thread.native_id for thread in others}
        self._advances = step.advances
        self._looks_without_progress = self._looks_since_end = 0
        self._work_done: deque[float] = deque(maxlen=IDLE_PATIENCE)

    def look(self) -> None:
        self._looks_since_end += self.job_has_ended
        if self._advances != self.step.advances:
            self._advances, self._looks_without_progress = self.step.advances, 0
        elif not self._waits_for_others():
            self._looks_without_progress += 1
            self._work_done.append(self._processor_time())

    @property
    def is_advancing(self) -> bool:
        return not (self.has_overstayed or self.hangs)

    @property
    def has_overstayed(self) -> bool:
        return self._looks_since_end > GRACE

    @property
    def hangs(self) -> bool:
        if self._looks_without_progress <= IDLE_PATIENCE:
            return False
        is_idle = self._work_done[-1] - self._work_done[0] < _NEXT_TO_NO_WORK
        holds_up_others = self._database.in_atomic_block
        return is_idle or holds_up_others or self._looks_without_progress > BUSY_PATIENCE

    def whereabouts(self) -> str:
        return "".join(traceback.format_stack(self._frame()))

    def _frame(self) -> FrameType | None:
        return sys._current_frames().get(self._thread)

    def _waits_for_others(self) -> bool:
        frames = traceback.walk_stack(self._frame())
        modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
        return any(module.startswith(_WAITS_FOR_OTHERS) for module in modules)

    def _processor_time(self) -> float:
        """Of the step's thread and of those that it starts.

        Where threads cannot be told apart, as on macOS, every step counts as busy.
        """
        seconds = time.process_time()
        with suppress(psutil.Error):
            for thread in psutil.Process().threads():
                if thread.id in self._housekeeping:
                    seconds -= thread.user_time + thread.system_time
        return seconds
