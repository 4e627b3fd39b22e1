"""Carries out a plan in rows that stay invisible until their upload is published."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.annotation import batches
from annotator.annotation.models import Batch, Item
from annotator.common.bulk import chunks, delete_gradually
from annotator.common.inserting import refresh_statistics
from annotator.corpus import services as corpus
from annotator.corpus.assembly import NewDocument
from annotator.corpus.models import Block, Document, Sentence, Upload
from annotator.corpus.words import store_words
from annotator.exchange.drawn_sentences import stage_opinions
from annotator.exchange.plan import Attached, Plan
from annotator.exchange.uses import Use
from annotator.jobs.kinds import RunningStep
from annotator.tagging.models import Suggestions
from annotator.tagging.packing import pack_with_extras
from models_engine.text.spans import Span

_SUGGESTIONS_AT_ONCE = 200_000
"""In sentences. Each time that they are written, a block gets one more row to read."""


def discard(upload: Upload) -> None:
    """All that was staged, or that has been hidden again."""
    for batch in upload.batches.all():
        batches.discard_batch(batch)
    drawn = Item.objects.filter(sentence__block__upload=upload)
    drawn_into = set(drawn.values_list("batch", flat=True).distinct())
    batches.delete_items(upload.project, drawn)
    batches.delete_if_empty(upload.project, drawn_into)
    delete_gradually(upload.pending_opinions.all(), 100)
    delete_gradually(upload.suggestions.all(), 100)
    corpus.delete_text(upload=upload)


class Stager:
    def __init__(self, plan: Plan, step: RunningStep) -> None:
        self._plan, self._upload, self._step = plan, plan.upload, step
        self._batches: dict[str, Batch] = {}
        self._suggested: dict[int, dict[int, list[Span]]] = defaultdict(dict)
        self._statistics_due = 5_000

    def stage(self) -> None:
        plan = self._plan
        discard(self._upload)
        for part in plan.parts():
            if plan.is_void:
                continue
            for attached in chunks(part.attached):
                self._attach(attached)
            self._store(part.new)
            if part.held_back:
                with self._step.transaction():
                    corpus.hold_back(upload=self._upload, texts=part.held_back)
            if sum(map(len, self._suggested.values())) > _SUGGESTIONS_AT_ONCE:
                self._write_suggestions()
            if plan.findings.counts["sentences"] >= self._statistics_due:
                self._statistics_due = 5 * plan.findings.counts["sentences"]
                refresh_statistics(Upload, Document, Block, Sentence)
        self._write_suggestions()

    def _attach(self, attached: Sequence[Attached]) -> None:
        joining = {twin.id: use for twin, _, use in attached if use.purpose and not twin.item_id}
        rows = Sentence.objects.in_bulk(joining)
        words = sorted((t.document_id, t.start, s.words) for t, s, _ in attached if s.words)
        with self._step.transaction():
            self._add_to_sets([(rows[pk], use) for pk, use in joining.items()])
            store_words(upload=self._upload, words=words)
            stage_opinions(self._upload, filter(None, (each.opinion for each in attached)))
            for twin, _, use in attached:
                if use.purpose not in ("", twin.purpose):
                    self._batch(use.purpose)
        for twin, _, use in attached:
            if use.suggested is not None:
                self._suggested[twin.block_id][twin.slot] = use.suggested

    def _write_suggestions(self) -> None:
        for block_ids in chunks(self._suggested, 20):
            with self._step.transaction():
                for block in Block.objects.filter(pk__in=block_ids):
                    self._suggest(
                        block, list(map(self._suggested[block.pk].get, range(block.size)))
                    )
        self._suggested.clear()

    def _store(self, documents: Sequence[NewDocument]) -> None:
        if not documents:
            return
        with self._step.transaction():
            ids = corpus.store_documents(upload=self._upload, documents=documents)
            pairs = [(pk, s) for pk, new in zip(ids, documents, strict=True) for s in new.sentences]
            words = ((pk, s.start, s.words) for pk, s in pairs if s.words)
            store_words(upload=self._upload, words=words)
        for chunk in chunks(pairs, 2 * corpus.BLOCK_SENTENCES):
            uses = [self._plan.uses.of(sentence) for _, sentence in chunk]
            with self._step.transaction():
                block = corpus.store_block(upload=self._upload, sentences=chunk)
                if any(use.purpose for use in uses):
                    self._add_to_sets(
                        list(zip(block.sentences.order_by("slot"), uses, strict=True))
                    )
                self._suggest(block, [use.suggested for use in uses])

    def _suggest(self, block: Block, by_slot: Sequence[list[Span] | None]) -> None:
        # A file without one span suggests nothing, though it may say `"spans": []` throughout.
        if any(by_slot):
            Suggestions.objects.create(
                block=block, upload=self._upload, **pack_with_extras(by_slot)
            )

    def _add_to_sets(self, sentences: Sequence[tuple[Sentence, Use]]) -> None:
        for purpose in sorted({use.purpose for _, use in sentences if use.purpose}):
            batch = self._batch(purpose)
            own = [(row, use) for row, use in sentences if use.purpose == purpose]
            labelled = [(row, use.answer, use.labels) for row, use in own if use.answer is not None]
            batches.add_labelled(batch=batch, labelled=labelled)
            waiting = [(row.pk, row.length) for row, use in own if use.answer is None]
            batches.queue_sentences(batch=batch, lengths=waiting, blind=True)

    def _batch(self, purpose: str) -> Batch:
        if purpose not in self._batches:
            self._batches[purpose] = self._upload.batches.create(
                project=self._upload.project, purpose=purpose, strategy="import"
            )
        return self._batches[purpose]
