"""Takes people's work from replaced sentences over to those that replace them.

A part of one sentence inherits its revisions. A sentence joined from corrected text counts as
corrected. Any other is queued; in a seed, what people had tagged is laid over the highlights.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User

from annotator.annotation.batches import add_item, stored_form
from annotator.annotation.models import Item, Revision, SpanFix
from annotator.annotation.opinions import is_valid
from annotator.annotation.settling import lock_item
from annotator.annotation.splits import EVALUATION
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.quality.cases import successors
from annotator.quality.grading import settle_and_grade
from models_engine.messages import Refusal
from models_engine.text.spans import Span


@dataclass
class _Part:
    sentence: Sentence
    item: Item | None

    @property
    def settled(self) -> Revision | None:
        return self.item.current if self.item and self.item.status in Item.SETTLED else None


def overlapping(sentences: Iterable[Sentence], other: Sentence) -> list[Sentence]:
    return [each for each in sentences if each.start < other.end and other.start < each.end]


def moved(spans: Iterable[Span], source: Sentence, target: Sentence) -> list[Span]:
    """The spans of `source` that lie wholly in `target`, counted from its start."""
    shifted = (span.shifted(source.start - target.start) for span in spans)
    return [span for span in shifted if span.start >= 0 and span.end <= target.length]


def carry_work(
    project: Project, user: User, old: Sequence[Sentence], new: Sequence[Sentence]
) -> None:
    """Call with the project locked and the old sentences marked as retired."""
    ids = Item.objects.filter(sentence__in=old).order_by("id").values_list("pk", flat=True)
    items = {item.sentence_id: item for item in map(lock_item, ids)}
    parts = {sentence: _Part(sentence, items.get(sentence.pk)) for sentence in old}
    for sentence, part in parts.items():
        current = part.item and part.item.current
        _refuse_cut_entities(current.tags if current else (), sentence, new)
        _move_fixes(sentence, new, is_read=current is not None)
    for piece in new:
        sources = [parts[sentence] for sentence in overlapping(old, piece)]
        if len(sources) == 1 and sources[0].item:
            _inherit(project, sources[0].item, piece)
        elif any(source.item for source in sources):
            _join(project, user, sources, piece)
    for item in items.values():
        settle_and_grade(project, item)


def _is_cut(span: Span, old: Sentence, new: Sequence[Sentence]) -> bool:
    return bool(span.label) and not any(moved([span], old, piece) for piece in new)


def _refuse_cut_entities(spans: Iterable[Span], old: Sentence, new: Sequence[Sentence]) -> None:
    for span in spans:
        if _is_cut(span, old, new):
            raise Refusal(
                "A cut goes through the entity “%(text)s”. Move the cut, or change that tag first.",
                text=old.text[span.start : span.end],
            )


def _move_fixes(old: Sentence, new: Sequence[Sentence], *, is_read: bool) -> None:
    for fix in old.fixes.filter(withdrawn=False):
        span = Span(fix.start, fix.end, fix.label)
        if not is_read:
            _refuse_cut_entities([span], old, new)
        elif _is_cut(span, old, new):
            continue  # A person has tagged this place otherwise since.
        start, end = old.start + fix.start, old.start + fix.end
        bulk_fixes = list(fix.fixes.all())
        for piece in new:
            if piece.start < end and start < piece.end:
                fix.sentence = piece
                fix.start, fix.end = max(start - piece.start, 0), min(end, piece.end) - piece.start
                fix.save()
                fix.fixes.set(bulk_fixes)
                fix.pk = None


def _copy(revision: Revision, item: Item, amends: Revision | None = None) -> Revision:
    """The time spent stays with the original. Undoing a bulk fix reaches the copy too."""
    copy = item.revisions.create(
        author_id=revision.author_id,
        kind=revision.kind,
        pass_number=revision.pass_number,
        spans=stored_form(moved(revision.tags, revision.item.sentence, item.sentence)),
        labels=revision.labels,
        adds_labels=revision.adds_labels,
        amends=amends,
        upload_id=revision.upload_id,
        note=revision.note,
        guideline_version=revision.guideline_version,
    )
    copy.fixes.set(revision.fixes.all())
    return copy


def _inherit(project: Project, old: Item, piece: Sentence) -> None:
    terms = {
        name: getattr(old, name)
        for name in ("copies", "blind", "pass_number", "note", "adds_labels")
    }
    item = add_item(old.batch, piece, **terms)
    copies: dict[int | None, Revision] = {}
    for revision in filter(is_valid, old.revisions.all()):
        if revision.amends_id is None or revision.amends_id in copies:
            copies[revision.pk] = _copy(revision, item, copies.get(revision.amends_id))
    for vacancy in old.vacancies.exclude(assignment__is_check=True):
        item.vacancies.create(
            project=project, priority=vacancy.priority, reserved_for=vacancy.reserved_for
        )
    settle_and_grade(project, item)


def _join(project: Project, user: User, parts: Sequence[_Part], piece: Sentence) -> None:
    drawn = [part.item for part in parts if part.item]
    if len({item.batch.purpose for item in drawn}) > 1:
        raise Refusal("These sentences are in different sets, whose text must stay apart.")
    first = min(drawn, key=lambda each: each.batch_id)
    item = add_item(first.batch, piece, copies=first.copies, blind=first.blind)
    settled = [(part.sentence, part.settled) for part in parts if part.settled]
    if len(settled) == len(parts):
        labels = frozenset.intersection(*(revision.labels for _, revision in settled))
        spans = [span for old, revision in settled for span in moved(revision.tags, old, piece)]
        item.revisions.create(
            author=user,
            kind=Revision.Kind.EDIT,
            spans=stored_form(span for span in spans if span.label in labels),
            labels=labels,
            guideline_version=project.guideline_version,
        )
    for part in parts:
        if item.batch.purpose not in EVALUATION:
            if part.item and part.item.current:
                _overlay(project, part.item.current.tags, part.sentence, piece)
        elif not Item.objects.filter(sentence=part.sentence).exists():
            # The old row stays in its block, where training reads all but dev and test text.
            add_item(item.batch, part.sentence, status=Item.Status.RETIRED)
    settle_and_grade(project, item)


def _overlay(project: Project, spans: Sequence[Span], old: Sentence, piece: Sentence) -> None:
    """Clears the machine's tags from the stretch that a person has read, then adds theirs."""
    read = Span(max(old.start - piece.start, 0), min(old.end, piece.end) - piece.start, "")
    SpanFix.objects.bulk_create(
        SpanFix(
            project=project,
            sentence=piece,
            start=start,
            end=end,
            label=label,
            exact=bool(label) and project.nested,
        )
        for start, end, label, _ in [read, *moved(spans, old, piece)]
    )


def forward_late_answer(answer: Revision) -> list[Revision]:
    """An answer to a replaced sentence counts for each new sentence that it covers whole.

    Gives the copies, whose items are locked and have yet to be settled.
    """
    old = answer.item.sentence
    covered = [s for s in successors(old) if old.start <= s.start and s.end <= old.end]
    ids = Item.objects.filter(sentence__in=covered).order_by("id").values_list("pk", flat=True)
    return [_copy(answer, item) for item in map(lock_item, ids)]
