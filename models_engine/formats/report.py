"""What reading a file found out about it, for the preview and for messages."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from models_engine.messages import Message, Refusal

MAX_LISTED = 200
_NAMED_IN_REFUSAL = 5
_MAX_QUOTED = 300


def storable(text: str) -> str:
    """The text with "?" for NUL and for lone surrogates, which a database would refuse."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\x00", "?")


def located(file: str, line: int | None, message: Message) -> Message:
    """The message after its place, with what it quotes from the file made safe to store."""
    values = {
        name: storable(value[:_MAX_QUOTED]) if isinstance(value, str) else value
        for name, value in message.values.items()
    }
    message = copy(message)
    message.values = values
    if not line:
        return Message("%(file)s: %(message)s", file=file, message=message)
    return Message("%(file)s, line %(line)s: %(message)s", file=file, line=line, message=message)


@dataclass
class ReadReport:
    format: str = ""
    """A key of `reading.FORMATS`. For an archive, that of the last member read."""
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    """What `ReadOptions.column` can choose from."""
    column: str = ""
    """The column that the text was taken from."""
    needs_offset_unit: bool = False
    """Some spans differ with `ReadOptions.offset_unit`, and the file does not say which it is."""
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

    def add_problem(self, file: str, line: int | None, message: Message) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(located(file, line, message))

    def add_note(self, file: str, line: int | None, message: Message) -> None:
        self.note_count += 1
        if len(self.notes) < MAX_LISTED:
            self.notes.append(located(file, line, message))

    def refusal(self) -> Refusal:
        """Names the first problems, one a line, and counts the rest."""
        first, *rest = self.problems[:_NAMED_IN_REFUSAL]
        if unnamed := self.problem_count - 1 - len(rest):
            rest.append(Message("Further problems: %(count)s.", count=unnamed))
        for message in rest:
            first = Message("%(first)s\n%(next)s", first=first, next=message)
        return Refusal(first)
