"""Where the register meets people's tags: in one sentence, and in what may not be highlighted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from annotator.annotation.models import Assignment, Item, Mention
from annotator.annotation.selectors import team_tags
from annotator.annotation.splits import EVALUATION, items_in
from annotator.annotation.tags import Place, Reading, TagReader
from annotator.corpus.models import Sentence
from annotator.entities.linking import MENTION, Linked, Linker
from annotator.entities.settling import settle_name
from annotator.projects.models import Membership, Project
from models_engine.messages import Refusal
from models_engine.text.spans import Span, span_problem, spans_from_json


def secret_among(project: Project, texts: Collection[str]) -> set[str]:
    """The strings that people have tagged in dev or test sentences, and in no seed."""
    mentions = Mention.objects.filter(item__in=items_in(project, *EVALUATION), text__in=texts)
    in_seeds = team_tags(project, set(mentions.values_list("text", flat=True)))
    return {text for text, labels in in_seeds.items() if not labels}


@dataclass
class Mentions:
    """A sentence as one person may see it."""

    membership: Membership
    sentence: Sentence
    known: Sequence[Span]
    """Its stored spans, with what a file said of them."""
    is_blind: bool = False
    is_independent: bool = False
    """Others' settlements would give their tags away."""

    @classmethod
    def at_desk(cls, membership: Membership, assignment: Assignment) -> "Mentions":
        item, latest = assignment.item, assignment.latest
        known = spans_from_json(latest.spans if latest else assignment.shown)
        is_blind = item.blind and not assignment.shown_source
        return cls(
            membership, item.sentence, known, is_blind, assignment.is_check or item.copies > 1
        )

    @classmethod
    def for_reviewer(cls, membership: Membership, sentence: Sentence) -> "Mentions":
        item = Item.objects.filter(sentence=sentence).first()
        reading = Reading.of(item.current, item) if item and item.current else None
        [tags] = TagReader(membership.project).read([(Place.of(sentence), reading)])
        return cls(membership, sentence, tags.spans)

    def look_up(self, spans: Sequence[Span]) -> list[dict[str, Any]]:
        sentence, stored = self.sentence, {span.key: span for span in self.known}
        texts = [self._text_of(span) for span in spans]
        linker = Linker(
            self.membership.project,
            texts=texts,
            documents=[sentence.document_id],
            only_by=self.membership.user_id if self.is_independent else None,
        )
        rows = []
        for span, text in zip(spans, texts, strict=True):
            place = sentence.document_id, sentence.start, sentence.text, stored.get(span.key, span)
            linked = Linked(None, "", ()) if self.is_blind else linker.link(*place)
            facts = {"text": text, "ambiguous": linked.is_ambiguous}
            rows.append(span._asdict() | linked._asdict() | facts)
        return rows

    def settle(self, *, start: int, end: int, label: str, scope: str, **how: Any) -> dict[str, Any]:
        span, sentence = Span(start, end, label), self.sentence
        is_local = scope == MENTION
        settle_name(
            membership=self.membership,
            text=self._text_of(span),
            label=label,
            document_id=sentence.document_id if is_local else sentence.document.whole_id,
            start=sentence.start + start if is_local else None,
            **how,
        )
        return self.look_up([span])[0]

    def _text_of(self, span: Span) -> str:
        if problem := span_problem(self.sentence.text, [span]):
            raise Refusal(problem)
        return self.sentence.text[span.start : span.end]
