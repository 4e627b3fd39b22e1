"""What a file's role, and what the file itself says, make of each of its sentences."""

from collections.abc import Collection
from typing import NamedTuple

from annotator.annotation.models import Purpose
from annotator.annotation.splits import EVALUATION
from annotator.corpus.assembly import NewSentence
from annotator.corpus.models import Upload
from models_engine.scoring.checked import within_scope
from models_engine.text.records import HELD_BACK
from models_engine.text.spans import INNER, Span, is_nested


class Use(NamedTuple):
    suggested: list[Span] | None
    purpose: str = ""
    """The set that it joins."""
    answer: list[Span] | None = None
    """In a set without one, it waits for a person."""
    labels: frozenset[str] = frozenset()
    """Those that the answer is complete for."""
    is_held_back: bool = False


def marked_set(sentence: NewSentence) -> str:
    """The set that its file has it in, if that keeps it from teaching."""
    marked = sentence.origin.provenance.get("set")
    return marked if marked in (*EVALUATION, HELD_BACK) else ""


class Uses:
    def __init__(self, upload: Upload, labels: Collection[str]) -> None:
        self._role = upload.role
        self._labels = frozenset(labels).difference(upload.options.get("unchecked_labels", ()))

    def of(self, sentence: NewSentence) -> Use:
        role, spans = self._role, sentence.spans
        if role == Upload.Role.CORPUS:
            return Use(spans)
        marked = marked_set(sentence)
        purpose = role
        if marked == HELD_BACK:
            purpose = Purpose.SEED
        elif marked and role == Upload.Role.SEED:
            purpose = marked
        labels = self._labels - sentence.origin.unchecked
        by_model = sentence.origin.provenance.get("tagged_by") == "model"
        if spans is not None and sentence.is_complete and labels - {INNER} and not by_model:
            answer = within_scope(spans, labels)
            guesses = [span for span in spans if span not in answer] if answer != spans else []
            # An inner span is suggested as one only together with the span around it.
            guesses = spans if guesses and is_nested(spans) else guesses
            return Use(guesses or None, purpose, answer, labels, marked == HELD_BACK)
        if marked in EVALUATION:
            return Use(spans, purpose)
        return Use(spans, is_held_back=marked == HELD_BACK or (role in EVALUATION and not by_model))
