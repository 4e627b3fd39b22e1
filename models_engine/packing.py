"""Stores a table by its content: each distinct row once. It unpacks to the very same bytes.

A model's tables have a row for every word of the lexicon, or many free slots, and a small corpus
leaves most of them alike. The packed form is a NumPy archive of four arrays:

- `rows`: the distinct rows, the commonest first;
- `others`: a bit for each row of the table, set where it is not the commonest;
- `numbers`: for each set bit, its place in `rows`;
- `length`: the number of rows in the table.
"""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALLEST_BYTES, _LARGEST_BYTES = 100_000, 2**24
"""A larger table stays a plain file, of which all processes share one copy in memory."""
_WORTHWHILE_SHARE = 0.75


def pack(table: NDArray[Any]) -> bytes | None:
    """None if the table is better left as it is."""
    if not _SMALLEST_BYTES <= table.nbytes <= _LARGEST_BYTES:
        return None
    _, numbers, counts = np.unique(_row_hashes(table), return_inverse=True, return_counts=True)
    commonest = counts.argmax()
    numbers = (numbers - commonest) % len(counts)
    examples = np.empty(len(counts), np.intp)
    examples[numbers] = np.arange(len(table))
    rows, others = table.take(examples, axis=0), numbers != 0
    if rows.take(numbers, axis=0).tobytes() != table.tobytes():
        return None  # Two rows have one hash.
    packed = BytesIO()
    np.savez(
        packed,
        rows=rows,
        others=np.packbits(others),
        numbers=numbers[others].astype(np.min_scalar_type(len(rows))),
        length=len(table),
    )
    return packed.getvalue() if packed.tell() <= _WORTHWHILE_SHARE * table.nbytes else None


def unpack(path: Path) -> NDArray[Any]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as packed:
        if sum(member.file_size for member in packed.zip.infolist()) > _LARGEST_BYTES:
            raise ValueError("Larger than any packed table.")
        rows, length = packed["rows"], int(packed["length"])
        if length * max(rows[:1].nbytes, 1) > _LARGEST_BYTES:
            raise ValueError("Longer than any packed table.")
        others = np.unpackbits(packed["others"], count=length)
        numbers = np.zeros(len(others), np.intp)
        numbers[np.flatnonzero(others.view(np.bool_))] = packed["numbers"]
        return rows.take(numbers, axis=0)


def _row_hashes(table: NDArray[Any]) -> NDArray[np.uint64]:
    row_bytes = np.ascontiguousarray(table).view(np.uint8).reshape(len(table), -1)
    hashes = np.zeros(len(table), np.uint64)
    for column in row_bytes.view(f"u{np.gcd(row_bytes.shape[1], 4)}").T:
        hashes ^= column
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes
