"""What a search asks for, and what it finds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.annotation.models import Item
from annotator.projects.models import Membership
from models_engine.text.spans import Span


class Source(models.TextChoices):
    PERSON = "person", _("People: all")
    ANSWER = "answer", _("People: a student")
    ADJUDICATION = "ruling", _("People: a reviewer")
    IMPORT = "import", _("People: imported labels")
    EDIT = "edit", _("People: fixed in bulk")
    MODEL = "model", _("Unread: all")
    PARTLY_CHECKED = "partly-checked", _("Unread: partly checked")
    SUGGESTION = "suggestion", _("Unread: imported suggestions")


UNREAD = (Source.MODEL, Source.PARTLY_CHECKED, Source.SUGGESTION)


class Tagged(models.TextChoices):
    EXACTLY = "exactly", _("Exactly this string")
    OTHERWISE = "otherwise", _("With other boundaries")
    NOT = "not", _("Not at all")


class Position(NamedTuple):
    """A place in the order of a search. Sentences with human tags come first, as block 0."""

    block: int = 0
    sentence: int = 0
    start: int = 0
    inset: int = 0

    def __str__(self) -> str:
        return "-".join(map(str, self if self.inset else self[:3]))


class Opinion(NamedTuple):
    spans: list[Span]
    author_id: int | None = None


class Line(NamedTuple):
    """A sentence with its tags: several opinions where it is disputed."""

    sentence_id: int
    block: int
    text: str
    opinions: list[Opinion]
    source: str
    by_people: Collection[Span]
    item: Item | None = None
    """None unless it has human tags."""
    nested: bool = False
    """The project's switch."""


class Hit(NamedTuple):
    line: Line
    start: int
    end: int
    spans: list[Span]
    """The sentence's tags, in the opinion that matched."""
    inset: int = 0
    """Tells entities with one start apart: how much shorter this is than the longest."""

    @property
    def key(self) -> str:
        return f"{self.line.sentence_id}:{self.start}" + f":{self.inset}" * bool(self.inset)

    @property
    def position(self) -> Position:
        return Position(self.line.block, self.line.sentence_id, self.start, self.inset)

    @property
    def touching(self) -> list[Span]:
        return [span for span in self.spans if span.start < self.end and self.start < span.end]

    @property
    def exact(self) -> list[Span]:
        """More than one only where two labels share the extent."""
        return [span for span in self.spans if span[:2] == (self.start, self.end)]

    def is_guess(self, span: Span) -> bool:
        """A machine made it."""
        line = self.line
        return span in line.opinions[0].spans and span not in line.by_people


@dataclass(frozen=True)
class Query:
    """Without `text`, every entity is an occurrence."""

    text: str = ""
    label: str = ""
    tagged: str = ""
    student: Membership | None = None
    source: str = ""
    set: str = ""
    chosen: frozenset[str] | None = None
    """The keys of the only occurrences that are wanted."""

    @property
    def chosen_sentences(self) -> list[int]:
        return [int(key.split(":")[0]) for key in self.chosen or ()]

    @property
    def needs_entity(self) -> bool:
        """Only an occurrence that an entity overlaps can match."""
        return bool(self.label) or self.tagged in (Tagged.EXACTLY, Tagged.OTHERWISE)

    def hits_in(self, line: Line) -> list[Hit]:
        found: dict[tuple[int, int], Hit] = {}
        places = [
            (start, end, opinion.spans)
            for opinion in self._opinions_of(line)
            for start, end in self._ranges(line.text, opinion.spans)
        ]
        longest = dict(sorted(place[:2] for place in places))
        for start, end, spans in places:
            if self._admits(hit := Hit(line, start, end, spans, longest[start] - end)):
                found.setdefault((start, hit.inset), hit)
        return [found[place] for place in sorted(found)]

    def _opinions_of(self, line: Line) -> Sequence[Opinion]:
        if self.student is None:
            return line.opinions
        return [o for o in line.opinions if o.author_id == self.student.user_id] or line.opinions

    def _ranges(self, sentence: str, spans: list[Span]) -> Iterator[tuple[int, int]]:
        if not self.text:
            yield from ((span.start, span.end) for span in spans)
            return
        start = -1
        while (start := sentence.find(self.text, start + 1)) >= 0:
            yield start, start + len(self.text)

    def _admits(self, hit: Hit) -> bool:
        if self.chosen is not None and hit.key not in self.chosen:
            return False
        touching = hit.touching if self.text else hit.exact
        meant = [span for span in touching if self.label in ("", span.label)]
        if not meant:
            return not self.label and self.tagged in ("", Tagged.NOT)
        is_exact = any(span[:2] == (hit.start, hit.end) for span in meant)
        return self.tagged in ("", Tagged.EXACTLY if is_exact else Tagged.OTHERWISE)
