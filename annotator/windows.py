"""What Windows needs beyond the other systems. Elsewhere, nothing here does anything."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from models_engine.messages import Refusal

_STANDARD_INPUT = -10
_QUICK_EDIT, _EXTENDED_FLAGS = 0x40, 0x80


def require_cpp_runtime() -> None:
    """Numba needs it, Python's installer does not bring it, and the import error names neither."""
    if sys.platform == "win32":
        try:
            ctypes.CDLL("msvcp140.dll")
        except OSError:
            raise Refusal(
                "This computer lacks Microsoft's Visual C++ runtime (MSVCP140.dll). Install it "
                "from %(url)s, and start Zhuanming again.",
                url="https://aka.ms/vs/17/release/vc_redist.x64.exe",
            ) from None


@contextmanager
def console_ignoring_clicks() -> Iterator[None]:
    """A click starts a selection, and whichever process then writes a line waits until it ends."""
    if sys.platform == "win32":
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(kernel.GetStdHandle(_STANDARD_INPUT))
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            kernel.SetConsoleMode(console, mode.value & ~_QUICK_EDIT | _EXTENDED_FLAGS)
            try:
                yield
            finally:
                kernel.SetConsoleMode(console, mode.value | _EXTENDED_FLAGS)
            return
    yield
