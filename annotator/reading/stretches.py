"""Cuts a few pages out of a document. The cost does not depend on the rest of the corpus."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import part_sizes

CHARACTERS = 2_500
"""A stretch ends with the paragraph that fills this, and at twice as much in any case."""
_ROWS_AT_ONCE = 200


class Stretch(NamedTuple):
    sentences: list[Sentence]
    previous: Sentence | None
    """The one before its first."""
    is_last: bool


def begins_paragraph(sentence: Sentence, previous: Sentence | None) -> bool:
    """Only line breaks lie between sentences."""
    return (
        previous is None
        or previous.document_id != sentence.document_id
        or previous.end < sentence.start
    )


class RunningText:
    def __init__(self, document: Document) -> None:
        self.sizes = part_sizes(document)
        self.parts = list(self.sizes)
        self.characters = sum(self.sizes.values())

    def sentence(self, sentence_id: int) -> Sentence:
        """Also one that a mend has replaced: it still names a place."""
        sentence = Sentence.objects.get(pk=sentence_id)
        if sentence.document_id not in self.sizes:
            raise Sentence.DoesNotExist
        return sentence

    def share_before(self, sentence: Sentence) -> float:
        earlier = sum(self.sizes[part] for part in self.parts if part < sentence.document_id)
        return (earlier + min(sentence.start, self.sizes[sentence.document_id])) / self.characters

    def at_share(self, share: float) -> Stretch:
        offset = int(share * self.characters)
        for part in self.parts[:-1]:
            if offset < self.sizes[part]:
                return self._at(part, offset)
            offset -= self.sizes[part]
        return self._at(self.parts[-1], offset)

    def at(self, sentence: Sentence) -> Stretch:
        return self._at(sentence.document_id, sentence.start)

    def after(self, sentence: Sentence) -> Stretch:
        rows = self._walk(sentence.document_id, sentence.end, forward=True)
        taken, beyond = _take(rows, CHARACTERS)
        return Stretch(taken, sentence, beyond is None)

    def before(self, sentence: Sentence) -> Stretch:
        rows = self._walk(sentence.document_id, sentence.start, forward=False)
        taken, beyond = _take(rows, CHARACTERS, forward=False)
        return Stretch(taken[::-1], beyond, is_last=False)

    def _at(self, part: int, offset: int) -> Stretch:
        """From the beginning of the paragraph that holds this place."""
        rows = self._walk(part, offset + 1, forward=False)
        earlier, previous = _take(rows, 0, forward=False)
        later, beyond = _take(self._walk(part, offset + 1, forward=True), CHARACTERS)
        return Stretch([*reversed(earlier), *later], previous, beyond is None)

    def _walk(self, part: int, offset: int, *, forward: bool) -> Iterator[Sentence]:
        """The sentences that start at or after a place; or, last first, those before it."""
        live = Sentence.objects.filter(retired=False)
        order = ("document", "start") if forward else ("-document", "-start")
        index = self.parts.index(part)
        further = self.parts[index + 1 :] if forward else self.parts[:index][::-1]
        here = live.filter(document=part)
        groups = [here.filter(start__gte=offset) if forward else here.filter(start__lt=offset)]
        while groups:
            rows = groups.pop().order_by(*order)
            taken = 0
            while some := list(rows[taken : taken + _ROWS_AT_ONCE]):
                yield from some
                taken += len(some)
            if further:
                groups.append(live.filter(document__in=self._enough_of(further)))

    def _enough_of(self, parts: list[int]) -> list[int]:
        """Takes from the front of the list. A part may be one line, or a hundred pages."""
        count, characters = 0, 0
        while count < min(len(parts), _ROWS_AT_ONCE) and characters < CHARACTERS:
            characters += self.sizes[parts[count]]
            count += 1
        taken, parts[:] = parts[:count], parts[count:]
        return taken


def _take(
    rows: Iterator[Sentence], least: int, *, forward: bool = True
) -> tuple[list[Sentence], Sentence | None]:
    """Up to the edge of a paragraph, and the first sentence beyond."""
    taken: list[Sentence] = []
    characters = 0
    for sentence in rows:
        if taken and characters >= least:
            first, second = (taken[-1], sentence) if forward else (sentence, taken[-1])
            if begins_paragraph(second, first) or characters >= least + CHARACTERS:
                return taken, sentence
        taken.append(sentence)
        characters += sentence.length
    return taken, None
