"""Completes the row in whose middle an earlier release stopped reading.

No stored character changes: the row's document gets its end. A sentence that was cut is replaced
by the whole one, which is asked about again, since nobody has read all of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.annotation.batches import add_item, recounting_documents
from annotator.annotation.models import Item, SpanFix
from annotator.annotation.settling import lock_item
from annotator.annotation.splits import EVALUATION
from annotator.corpus.models import Document, Sentence, Upload
from annotator.projects.models import Project
from annotator.quality.carrying import moved, overlapping
from annotator.quality.grading import settle_and_grade
from models_engine.messages import Message
from models_engine.text.spans import Span


class CutRow(NamedTuple):
    fragment_id: int
    digest: int
    """Of the staged document that has the whole text, and the sentences from the `seam` on."""
    seam: int


def complete(row: CutRow, upload: Upload) -> Message:
    """Call with the project locked, once the staged rows are the upload's. Save it afterwards."""
    fragment = Document.objects.get(pk=row.fragment_id)
    staged = upload.documents.filter(digest=row.digest).latest("pk")
    old = list(fragment.sentences.filter(retired=False, start__gte=row.seam))
    new = list(staged.sentences.order_by("start"))
    Sentence.objects.filter(pk__in=[sentence.pk for sentence in old]).update(retired=True)
    for name in ("text", "digest", "domain", "meta"):
        setattr(fragment, name, getattr(staged, name))
    fragment.sentences_count += len(new) - len(old)
    fragment.characters += staged.characters - sum(sentence.length for sentence in old)
    with recounting_documents(upload.project, [fragment.pk, staged.pk]):
        fragment.save()
        staged.sentences.update(document=fragment)
    staged.words.update(document=fragment)
    staged.further_parts.update(part_of=fragment.whole_id, withdrawn=fragment.withdrawn)
    upload.documents_count -= staged.part_of_id is None
    staged.delete()
    upload.sentences_count -= len(old)
    upload.characters -= sum(sentence.length for sentence in old)
    is_asked_again = [_hand_over(upload.project, sentence, new) for sentence in old]
    text = fragment.text[row.seam if old else 0 :][:20]
    if any(is_asked_again):
        return Message(
            "The sentence “%(text)s…” was cut in the middle when it was drawn. It is whole now, "
            "and waits at the desk again; the earlier answers are kept with the cut one.",
            text=text,
        )
    return Message("The row with “%(text)s…” was cut short, and is whole now.", text=text)


def _hand_over(project: Project, old: Sentence, new: Sequence[Sentence]) -> bool:
    """Whether a sentence has been queued."""
    pieces, is_queued = overlapping(new, old), False
    for fix in old.fixes.all():
        for piece in pieces:
            for span in moved([Span(fix.start, fix.end, fix.label)], old, piece):
                old.fixes.filter(pk=fix.pk).update(sentence=piece, start=span.start, end=span.end)
    for item in map(lock_item, Item.objects.filter(sentence=old).values_list("pk", flat=True)):
        # A name that reaches the cut may be only the beginning of one.
        tags = [
            span for span in (item.current.tags if item.current else ()) if span.end < old.length
        ]
        for piece in pieces:
            if Item.objects.filter(sentence=piece).exists():
                continue
            if item.batch.purpose not in EVALUATION:
                SpanFix.objects.bulk_create(
                    SpanFix(
                        project=project,
                        sentence=piece,
                        start=start,
                        end=end,
                        label=label,
                        exact=project.nested,
                    )
                    for start, end, label, _ in moved(tags, old, piece)
                )
            settle_and_grade(
                project, add_item(item.batch, piece, copies=item.copies, blind=item.blind)
            )
            is_queued = True
        settle_and_grade(project, item)
    return is_queued
