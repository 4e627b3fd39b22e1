"""Open-addressing tables keyed by two integers, with key and value in one cache line.

A table is a power of two of 16-byte records whose first two fields are `context`
and `symbol`; a free slot has the symbol -1. Kernels in other files inline `find_slot`, and Numba's
cache does not see that: a change here changes the file format, so clear `__pycache__` too.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel

KEY_FIELDS = [("context", "<i4"), ("symbol", "<i4")]


def empty_table(entries: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A table that `entries` pairs fill to between 30% and 60%."""
    table = np.zeros(1 << int(entries / 0.6 + 1).bit_length(), dtype)
    table["symbol"] = -1
    return table


@inlined
def home_slot(table: NDArray[Any], context: int, symbol: int) -> int:
    """Where the search for a pair begins, and mostly ends."""
    mixed = np.uint64(context * 0x200003 + symbol) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(32)) & len(table) - 1  # type: ignore[return-value]


@inlined
def find_slot(table: NDArray[Any], context: int, symbol: int) -> int:
    """The slot that holds the pair, or else the free slot where it belongs."""
    slot = home_slot(table, context, symbol)
    while table[slot].symbol >= 0 and (
        table[slot].symbol != symbol or table[slot].context != context
    ):
        slot = slot + 1 & len(table) - 1
    return slot


_KEY_ONLY = np.dtype([*KEY_FIELDS, ("value", "<i8")])


def insert(table: NDArray[Any], contexts: NDArray[Any], symbols: NDArray[Any]) -> NDArray[np.int32]:
    """Adds the pairs that are new, and gives the slot of each."""
    slots = np.empty(len(contexts), np.int32)
    _insert(table.view(_KEY_ONLY), contexts.astype(np.int32), symbols.astype(np.int32), slots)
    return slots


@kernel
def _insert(
    table: NDArray[Any], contexts: NDArray[Any], symbols: NDArray[Any], slots: NDArray[Any]
) -> None:
    for index in range(len(contexts)):
        slot = find_slot(table, np.int64(contexts[index]), np.int64(symbols[index]))
        table[slot].context = contexts[index]
        table[slot].symbol = symbols[index]
        slots[index] = slot
