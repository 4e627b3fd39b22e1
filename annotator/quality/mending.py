"""Mends a bad split: moves a cut, joins sentences or splits one. The text stays as it is."""

import re
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotator.annotation.changes import note_changed
from annotator.corpus.assembly import LONGEST_GIVEN_SENTENCE, NewSentence
from annotator.corpus.models import Sentence
from annotator.corpus.services import resize, store_block
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.quality.adjudicating import lock_corpus, refuse_if_replaced
from annotator.quality.carrying import carry_work, moved, overlapping
from annotator.tagging.models import BlockTags, Suggestions
from annotator.tagging.packing import pack, pack_with_extras
from annotator.tagging.selectors import live_layer, suggested_for
from annotator.tagging.taggers import tagger_of
from models_engine.messages import Message, Refusal
from models_engine.text.spans import Span

_LINE_BREAKS = "\r\n"


def surroundings(sentence: Sentence) -> list[Sentence]:
    """The sentence between its neighbours in the document."""
    live = Sentence.objects.filter(document=sentence.document_id, retired=False).order_by("start")
    before = live.filter(start__lt=sentence.start).last()
    after = live.filter(start__gt=sentence.start).first()
    return [each for each in (before, sentence, after) if each]


def as_line(sentence: Sentence) -> str:
    return re.sub(f"[{_LINE_BREAKS}]", "", sentence.text)


def mend(*, project: Project, user: User, sentence: Sentence, lines: str) -> list[Sentence]:
    """`lines` is the text of the sentence, and of either neighbour, a new sentence on each line."""
    refuse_if_replaced(sentence)
    old, pieces = _plan(sentence, [line for line in re.split(f"[{_LINE_BREAKS}]", lines) if line])
    # Loading a model takes a while, so it happens before anything is locked.
    layer = live_layer(project)
    machine = tagger_of(project, layer.version).tag([piece.text for piece in pieces])
    with transaction.atomic():
        lock_corpus(project)
        replaced = Sentence.objects.filter(pk__in=[each.pk for each in old], retired=False)
        if replaced.update(retired=True) < len(old):
            raise Refusal("Someone else has just mended this passage. Reload the page.")
        note_changed(project.pk, [(each.pk, each.block_id) for each in old])
        document = sentence.document
        block = store_block(upload=document.upload, sentences=[(document.pk, p) for p in pieces])
        new = list(block.sentences.order_by("slot"))
        BlockTags.objects.create(
            layer=live_layer(project),
            block=block,
            source=layer.source,
            **pack(machine),
        )
        _carry_suggestions(old, new)
        carry_work(project, user, old, new)
        resize(document, old=old, new=new)
        audit.record(project, user, Message("Mended the split of sentence %(id)s.", id=sentence.pk))
    return new


def _plan(sentence: Sentence, lines: Sequence[str]) -> tuple[list[Sentence], list[NewSentence]]:
    """The sentences that change, and what they become."""
    passage = _passage(sentence, "".join(lines))
    text = sentence.document.text
    places = [at for at in range(passage[0].start, passage[-1].end) if text[at] not in _LINE_BREAKS]
    if "".join(text[at] for at in places) != "".join(lines):
        raise Refusal("Other text lies between these sentences, so they cannot be joined.")
    ranges, used = [], 0
    for line in lines:
        ranges.append((places[used], places[used + len(line) - 1] + 1))
        used += len(line)
    kept = {(each.start, each.end) for each in passage} & set(ranges)
    pieces = [
        NewSentence(start, text[start:end], None)
        for start, end in ranges
        if (start, end) not in kept
    ]
    if not pieces:
        raise Refusal("The sentences are cut as before. Add or remove a line break first.")
    if any(piece.text.isspace() for piece in pieces):
        raise Refusal("A line holds only spaces. Join it to the line before or after.")
    if any(len(piece.text) > LONGEST_GIVEN_SENTENCE for piece in pieces):
        raise Refusal("A sentence may have %(most)s characters.", most=LONGEST_GIVEN_SENTENCE)
    return [each for each in passage if (each.start, each.end) not in kept], pieces


def _passage(sentence: Sentence, text: str) -> list[Sentence]:
    nearby = surroundings(sentence)
    at = nearby.index(sentence)
    for run in (nearby, nearby[at:], nearby[: at + 1], [sentence]):
        if "".join(map(as_line, run)) == text:
            return run
    raise Refusal("Only line breaks may change, not the text. Reload the page and try again.")


def _carry_suggestions(old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
    stored = suggested_for([(sentence.block_id, sentence.slot) for sentence in old])
    suggested = {s: dict(stored[s.block_id, s.slot]) for s in old}

    def of_piece(piece: Sentence, upload_id: int) -> list[Span] | None:
        parts = overlapping(old, piece)
        if any(upload_id not in suggested[part] for part in parts):
            return None
        return [span for part in parts for span in moved(suggested[part][upload_id], part, piece)]

    for upload_id in sorted(set().union(*suggested.values())):
        carried = pack_with_extras([of_piece(piece, upload_id) for piece in new])
        Suggestions.objects.create(block_id=new[0].block_id, upload_id=upload_id, **carried)
