"""What becomes of nested spans on their way into a flat project or a flat format."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from models_engine.text.records import Record
from models_engine.text.spans import Span, innermost_spans, layers, outer_spans

OUTER, INNERMOST = "outer", "inner"
LAYERS = (OUTER, INNERMOST)
UNDECIDED = "undecided"
"""For reading: the outer layer, unless so few spans are nested that they may be slips."""
COLUMNS = "columns"
"""For writing: a column of tags for each depth."""


def one_layer(record: Record, layer: str) -> list[Span]:
    """A model's guess at an inner span never takes the place of a person's span."""
    is_inner = layer == INNERMOST and not record.unchecked_inner
    return innermost_spans(record.spans) if is_inner else outer_spans(record.spans)


@contextmanager
def with_depth(records: Iterable[Record]) -> Iterator[tuple[Iterator[Record], int]]:
    """The first row needs as many columns as the deepest, so the records wait on disk."""
    with TemporaryFile() as spool:
        count, depth = 0, 1
        for record in records:
            pickle.dump(record, spool)
            count, depth = count + 1, max(depth, len(layers(record.spans)))
        spool.seek(0)
        yield (pickle.load(spool) for _ in range(count)), depth
