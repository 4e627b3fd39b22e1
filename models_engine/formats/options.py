"""What the user may say about a file where its content does not."""

from collections.abc import Sequence
from dataclasses import dataclass, field

CODE_POINTS = "code-points"
UTF_16 = "utf-16"
TOKENS = "tokens"
OFFSET_UNITS = (CODE_POINTS, UTF_16, TOKENS)
EXCLUDED = "excluded"
INCLUDED = "included"
SPAN_ENDS = (EXCLUDED, INCLUDED)


@dataclass(frozen=True)
class ReadOptions:
    """Every field can be stored as JSON. None or "" leaves the choice to the file's content."""

    format: str | None = None
    """One of `reading.FORMATS`."""
    encoding: str | None = None
    column: str | None = None
    """The column or JSON key that holds the text; a table's may also be a number from 1."""
    offset_unit: str | None = None
    """One of `OFFSET_UNITS`. Needed only where the file cannot tell."""
    label_map: dict[str, str] = field(default_factory=dict)
    """From the file's labels to the wanted ones. Mapping to "" drops a label's spans."""
    labels: Sequence[str] | None = None
    """The labels allowed after mapping; None allows any."""
    join_lines: bool = False
    """Undo hard wrapping."""
    chapters: bool = field(default=False, kw_only=True)
    """Make each chapter of a text a document."""
    skip_bad: bool = False
    """Leave out the records and spans that have a problem, where the file would be refused."""
    tag_names: Sequence[str] | None = None
    """The names of integer tags, in order, such as O, B-PER, I-PER."""
    span_end: str | None = None
    """One of `SPAN_ENDS`. Needed only where the file cannot tell."""
    nesting: str | None = None
    """Keep only one of `nesting.LAYERS`, or do as `nesting.UNDECIDED` says. By default all stay."""
