"""Sixteen floats as one value in compiled code.

Numba leaves loops as short as a row of tag scores scalar. These operations are LLVM vector
instructions, which it splits to fit the processor. Matrices are C-ordered float32 with rows that
are a whole number of lanes wide, and no bounds are checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)
_INDEXES = ir.VectorType(ir.IntType(32), LANES)

Floats = NDArray[np.float32]

intrinsic: Callable[..., Any] = (
    extending.intrinsic
)  # Numba's own stub counts the arguments wrongly.


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A matrix at least `columns` wide in which no lanes straddle two cache lines."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + rows * width].reshape(rows, width)


def aligned(values: NDArray[Any]) -> Floats:
    matrix = aligned_zeros(*values.shape)
    matrix[:, : values.shape[1]] = values
    return matrix


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    cell = cgutils.get_item_pointer(context, builder, matrix_type, matrix, arguments[1:3])
    return builder.bitcast(cell, _VECTOR.as_pointer())


def _is_matrix(matrix: Any) -> bool:
    return (matrix.dtype, matrix.ndim, matrix.layout) == (types.float32, 2, "C")


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(matrix, types.intp, types.intp), emit) if _is_matrix(matrix) else None


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    signature = types.void(matrix, types.intp, types.intp, _lanes)
    return (signature, emit) if _is_matrix(matrix) else None


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ZEROS, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.Constant(_INDEXES, None))

    return _lanes(types.float32), emit


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, builder, __, pair: _larger(builder, *pair)


@intrinsic
def square_root(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.sqrt.v{LANES}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, arguments)

    return _lanes(_lanes), emit


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for distance in (8, 4, 2, 1):
            partners = ir.Constant(_INDEXES, [lane ^ distance for lane in range(LANES)])
            value = combine(builder, value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@intrinsic
def total(_: Any, value: Any) -> Any:
    return _reduction(ir.IRBuilder.fadd)


@intrinsic
def largest(_: Any, value: Any) -> Any:
    return _reduction(_larger)


def _define(symbol: Any, instruction: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, *arguments, flags=("contract",))

        return _lanes(_lanes, _lanes), emit

    overload(symbol)(
        lambda left, right: (
            (lambda left, right: apply(left, right)) if left == right == _lanes else None
        )
    )


for _symbols, _instruction in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub,), ir.IRBuilder.fsub),
    ((operator.mul,), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
):
    for _symbol in _symbols:
        _define(_symbol, _instruction)
