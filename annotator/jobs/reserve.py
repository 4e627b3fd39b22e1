"""A file that only holds room on the disk.

A job that has filled the disk needs some to record its failure, before it can clean up.
"""

import os
import shutil
from contextlib import suppress

from annotator.common.files import in_home

RESERVE_FILE = "reserve"
_MEGABYTES = 32
_MEGABYTE = 1024**2


def keep_reserve() -> None:
    path, size = in_home(RESERVE_FILE), _MEGABYTES * _MEGABYTE
    with suppress(OSError):
        is_there = path.exists() and path.stat().st_size == size
        if not is_there and shutil.disk_usage(path.parent).free > 4 * size:
            # Zeros would take no room on a disk that compresses.
            path.write_bytes(os.urandom(_MEGABYTE) * _MEGABYTES)


def give_up_reserve() -> None:
    with suppress(OSError):
        in_home(RESERVE_FILE).unlink()
