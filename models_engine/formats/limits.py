"""How much a file may hold. Past these limits it is refused before much work is done."""

MEGABYTE = 2**20

MAX_FILE_BYTES = 2048 * MEGABYTE
"""For a file as it is given, and again for all that is unpacked from it."""
MAX_LINE_CHARACTERS = 5_000_000
"""Also for one JSON record and one cell of a table."""
MAX_ARCHIVE_MEMBERS = 200_000
MAX_ARCHIVE_DEPTH = 3
MAX_METADATA_DEPTH = 20
MAX_LABEL_CHARACTERS = 100
MAX_LABELS = 1000

_MAX_PACKING_RATIO = 200
_UNPACKED_BYTES_AT_ANY_RATIO = 128 * MEGABYTE


def max_unpacked_bytes(packed_bytes: int) -> int:
    """Real text packs about 3 to 30 times smaller; what packs far smaller is not a corpus."""
    return min(MAX_FILE_BYTES, max(_UNPACKED_BYTES_AT_ANY_RATIO, _MAX_PACKING_RATIO * packed_bytes))
