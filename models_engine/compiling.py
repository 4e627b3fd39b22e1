"""How Numba compiles the engine's hot loops.

Kernels allocate nothing, so they run without reference counting, which is slow in inner loops and
slow to compile. One that fills an array of unknown size is called again with a larger one.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}

kernel: Callable[..., Any] = njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)
"""For a function that Python calls."""

inlined: Callable[..., Any] = njit(
    forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS
)
"""For a function that only kernels call."""
