"""How Numba compiles the engine's hot loops.

Kernels allocate nothing, so they run without reference counting, which is slow in inner loops and
slow to compile. One that fills an array of unknown size is called again with a larger one.
"""

import hashlib
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INNER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}

inlined: Callable[..., Any] = njit(forceinline=True, **_INNER_OPTIONS)
"""For a function that only kernels call."""


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that Python calls."""
    compiled = njit(**_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Numba's own watches one file, and misses a change to what a kernel takes from another."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        digest = hashlib.sha256(repr(_OPTIONS).encode())
        for part in _compiled_into(self._py_func, set()):
            digest.update(part)
        return super()._index_key(signature, codegen), digest.hexdigest()


def _compiled_into(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """Its code, the constants that it reads, and the same of each function that it calls."""
    code = function.__code__
    yield code.co_code + repr((code.co_consts, code.co_names, function.__defaults__)).encode()
    values = [function.__globals__.get(name) for name in code.co_names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [vars(value) for value in values if isinstance(value, ModuleType)]
    values += [module.get(name) for module in modules for name in code.co_names]
    for value in values:
        if isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | str | tuple | np.generic):
            yield repr(value).encode()
        elif isinstance(value, Dispatcher) and value not in seen:
            seen.add(value)
            yield from _compiled_into(value.py_func, seen)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        takes = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, takes, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.void(array, index), generate


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)  # type: ignore[assignment]
"""Starts to load array[index] into the processor's cache. Any index is safe."""
