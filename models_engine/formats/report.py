"""What reading a file found out about it, for the preview and for messages."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from models_engine.messages import Message, Refusal

MAX_LISTED = 200
MAX_LEFT_OUT_LISTED = 50_000
NESTED, ENCLOSING, CROSSING, BAD = "nested", "enclosing", "crossing", "bad"

_NAMED_IN_REFUSAL = 5
_MAX_QUOTED = 300


def storable(text: str) -> str:
    """The text with "?" for NUL and for lone surrogates, which a database would refuse."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\x00", "?")


def located(file: str, line: int | None, message: Message) -> Message:
    """The message after its place, with what it quotes from the file made safe to store."""
    values = {
        name: storable(value[:_MAX_QUOTED]).replace("\n", "↵") if isinstance(value, str) else value
        for name, value in message.values.items()
    }
    message = copy(message)
    message.values = values
    if not line:
        return Message("%(file)s: %(message)s", file=file, message=message)
    return Message("%(file)s, line %(line)s: %(message)s", file=file, line=line, message=message)


@dataclass(slots=True)
class FileReading:
    """What was chosen for one file, sheet or member of an archive."""

    name: str
    format: str = ""
    """A key of `reading.FORMATS`."""
    encoding: str = ""
    column: str = ""
    """The column or key that the text was taken from."""
    offsets: Message | None = None
    record_count: int = 0


class LeftOut(NamedTuple):
    kind: str
    """`CROSSING` or `BAD`; `NESTED` or `ENCLOSING` where only one layer is read."""
    message: Message


@dataclass
class ReadReport:
    columns: list[str] = field(default_factory=list)
    """What `ReadOptions.column` can choose from, in any of the files."""
    questions: set[str] = field(default_factory=set)
    """The fields of `ReadOptions` that the user has to fill, because the file cannot tell."""
    looks_wrapped: bool = False
    """`ReadOptions.join_lines` is worth offering."""
    progress: float = 0.0
    record_count: int = 0
    label_counts: Counter[str] = field(default_factory=Counter)
    """Spans by label, as the file spells it."""
    label_mapping: dict[str, str] = field(default_factory=dict)
    """What each known label of the file became; "" if it was dropped. Unknown ones are absent."""
    problems: list[Message] = field(default_factory=list)
    """The first `MAX_LISTED` reasons why a record cannot be used."""
    problem_count: int = 0
    notes: list[Message] = field(default_factory=list)
    """The first `MAX_LISTED` things that were put right or passed over."""
    note_count: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    """The spans that are missing from records that were read."""
    left_out_counts: Counter[str] = field(default_factory=Counter)
    """By kind."""
    inner_count: int = 0
    """The sound spans that lie inside another, whether or not they are kept."""
    enclosing_count: int = 0
    """Likewise those that have another inside."""
    partial_count: int = 0
    """The sentences or texts that have lost a bad or crossing span."""
    has_span_problems: bool = False
    _problem_places: list[tuple[str, int]] = field(default_factory=list)
    _readings: list[FileReading] = field(default_factory=list)
    _tallies: dict[tuple[str, str], Message] = field(default_factory=dict)
    _said: set[str] = field(default_factory=set)

    @property
    def files(self) -> list[FileReading]:
        return self._readings[:MAX_LISTED]

    @property
    def format(self) -> str:
        """That of all files; "" if they differ. The same goes for `encoding` and `column`."""
        return _shared(reading.format for reading in self._readings)

    @property
    def encoding(self) -> str:
        return _shared(reading.encoding for reading in self._readings)

    @property
    def column(self) -> str:
        return _shared(reading.column for reading in self._readings)

    @property
    def needs_offset_unit(self) -> bool:
        return "offset_unit" in self.questions

    def begin(self, name: str) -> FileReading:
        self._readings.append(FileReading(name))
        return self._readings[-1]

    def offer(self, columns: list[str]) -> None:
        if len(self.columns) < MAX_LISTED:
            self.columns = list(dict.fromkeys(self.columns + columns))

    def add_problem(self, file: str, line: int | None, message: Message) -> None:
        self.problem_count += 1
        # Readers look ahead, so they may find a file's problems out of order.
        places, at = self._problem_places, len(self.problems)
        while at and places[at - 1][0] == file and places[at - 1][1] > (line or 0):
            at -= 1
        if at < MAX_LISTED:
            places.insert(at, (file, line or 0))
            self.problems.insert(at, located(file, line, message))
            del places[MAX_LISTED:], self.problems[MAX_LISTED:]

    def add_note(self, file: str, line: int | None, message: Message) -> None:
        self.note_count += 1
        if len(self.notes) < MAX_LISTED:
            self.notes.append(located(file, line, message))

    def note_once(self, file: str, message: Message) -> None:
        """For a choice that may hold for every file of an archive."""
        if str(message) not in self._said and len(self._said) < MAX_LISTED:
            self._said.add(str(message))
            self.add_note(file, None, message)

    def tally(self, file: str, line: int | None, message: Message, kind: str, count: int) -> None:
        """Notes the first case of its wording and kind, with the number of all."""
        key = message.template, kind if len(self._tallies) < MAX_LISTED else ""
        if key not in self._tallies:
            first = located(file, line, message)
            self._tallies[key] = Message("%(first)s Such cases: %(count)s.", first=first, count=0)
            self.note_count += 1
            self.notes.append(self._tallies[key])
        self._tallies[key].values["count"] += count  # type: ignore[operator]

    def leave_out(self, kind: str, file: str, line: int | None, reason: Message) -> None:
        self.left_out_counts[kind] += 1
        if len(self.left_out) < MAX_LEFT_OUT_LISTED:
            self.left_out.append(LeftOut(kind, located(file, line, reason)))

    def summary(self) -> list[Message]:
        """How many spans were left out, and what that cost."""
        counts = self.left_out_counts
        lines = [
            *(layer_left_out(kind, counts[kind]) for kind in (NESTED, ENCLOSING)),
            Message(
                "Spans left out because they cross another: %(count)s.", count=counts[CROSSING]
            ),
            Message("Bad spans left out: %(count)s.", count=counts[BAD]),
            Message(
                "Sentences that have lost a span, and do not count as fully tagged: %(count)s.",
                count=self.partial_count,
            ),
        ]
        return [line for line in lines if line.values["count"]]

    def refusal(self) -> Refusal:
        """Names the first problems, one a line, and counts the rest."""
        first, *rest = self.problems[:_NAMED_IN_REFUSAL]
        if unnamed := self.problem_count - 1 - len(rest):
            rest.append(Message("Further problems: %(count)s.", count=unnamed))
        if self.has_span_problems:
            rest.append(Message("To keep these texts without such spans, skip what is bad."))
        for message in rest:
            first = Message("%(first)s\n%(next)s", first=first, next=message)
        return Refusal(first)


def layer_left_out(kind: str, count: int) -> Message:
    if kind == NESTED:
        return Message("Nested spans left out, with the outer one kept: %(count)s.", count=count)
    return Message("Spans left out, with those inside them kept: %(count)s.", count=count)


def _shared(values: Iterable[str]) -> str:
    found = set(values) - {""}
    return found.pop() if len(found) == 1 else ""
