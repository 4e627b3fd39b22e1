"""Writes an upload's documents into rows that stay invisible until it is published."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from annotator.annotation import batches
from annotator.annotation.models import Batch
from annotator.common.bulk import chunks
from annotator.corpus import services as corpus
from annotator.corpus.assembly import NewDocument, NewSentence
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import sentences_of
from annotator.exchange.reading import UploadReader
from annotator.jobs.kinds import RunningStep
from annotator.tagging.models import Suggestions
from annotator.tagging.packing import pack
from models_engine.text.folding import fingerprint
from models_engine.text.spans import Span


def human_spans(sentence: NewSentence) -> list[Span] | None:
    return None if sentence.by_model else sentence.spans


class Stager:
    """`batch` takes the labels of a seed, dev or test file; a corpus file has none."""

    def __init__(self, reader: UploadReader, step: RunningStep, batch: Batch | None) -> None:
        self.reader = reader
        self.upload = reader.upload
        self.step = step
        self.batch = batch
        self.counts: Counter[str] = Counter()

    def stage(self, documents: Sequence[NewDocument]) -> None:
        repeats = self.reader.repeats(documents)
        stored = self._stored_sentences(documents) if self.batch else {}
        new, known = [], []
        for document, repeated in zip(documents, repeats, strict=True):
            if repeated or all(sentence.text in stored for sentence in document.sentences):
                self.reader.note_repeat(document)
                known += document.sentences
            else:
                new.append(document)
        if self.batch:
            self._label_stored(self.batch, known, stored)
        self._store(new)

    def _stored_sentences(self, documents: Sequence[NewDocument]) -> dict[str, list[Sentence]]:
        """By text: the project's sentences that could take this file's labels for it."""
        texts = {sentence.text for document in documents for sentence in document.sentences}
        free: dict[str, list[Sentence]] = defaultdict(list)
        taken = set()
        for chunk in chunks(map(fingerprint, texts)):
            alike = sentences_of(self.upload.project).filter(fingerprint__in=chunk)
            for sentence in alike.select_related("item").order_by("-id"):
                item = getattr(sentence, "item", None)
                free[sentence.text] += [] if item else [sentence]
                if item and self.batch and item.batch_id != self.batch.pk:
                    taken.add(sentence.text)
        return {text: [] if text in taken else found for text, found in free.items()}

    def _label_stored(
        self, batch: Batch, sentences: Sequence[NewSentence], stored: dict[str, list[Sentence]]
    ) -> None:
        labelled = []
        for sentence in sentences:
            if (spans := human_spans(sentence)) is None:
                continue
            if stored.get(sentence.text):
                labelled.append((stored[sentence.text].pop(), spans))
            else:
                self.counts["labels_left_out"] += 1
        for chunk in chunks(labelled):
            with self.step.transaction():
                batches.add_labelled(batch=batch, labelled=chunk)
        self.counts["labelled_sentences"] += len(labelled)

    def _store(self, documents: Sequence[NewDocument]) -> None:
        with self.step.transaction():
            rows = corpus.store_documents(upload=self.upload, documents=documents)
        pairs = [(row, s) for row, new in zip(rows, documents, strict=True) for s in new.sentences]
        for chunk in chunks(pairs, 2 * corpus.BLOCK_SENTENCES):
            with self.step.transaction():
                stored = corpus.store_block(upload=self.upload, sentences=chunk)
                self._store_tags(stored, [sentence for _, sentence in chunk])
        self.counts.update(
            documents=len(documents),
            sentences=len(pairs),
            characters=sum(len(sentence.text) for _, sentence in pairs),
        )

    def _store_tags(self, stored: Sequence[Sentence], given: Sequence[NewSentence]) -> None:
        suggested = [sentence.spans for sentence in given]
        if self.batch:
            labelled = [
                (row, spans)
                for row, sentence in zip(stored, given, strict=True)
                if (spans := human_spans(sentence)) is not None
            ]
            batches.add_labelled(batch=self.batch, labelled=labelled)
            self.counts["labelled_sentences"] += len(labelled)
            suggested = [sentence.spans if sentence.by_model else None for sentence in given]
        # A file without one span suggests nothing, though it may say `"spans": []` throughout.
        if any(suggested):
            Suggestions.objects.create(block_id=stored[0].block_id, **pack(suggested))
            self.counts["suggestions"] += sum(len(spans or ()) for spans in suggested)
