"""Writes an upload's documents into rows that stay invisible until it is published."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.annotation import batches
from annotator.annotation.models import Batch, Purpose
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


class _Stored(NamedTuple):
    """By text, what the project has already."""

    free: dict[str, list[Sentence]]
    """The sentences that could take this file's labels."""
    uploads: dict[str, set[int]]
    in_seeds: set[str]
    """A dev or test file keeps these, so that it stays whole; training then leaves them out."""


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
        compared = documents if self.batch else self._new_editions(documents)
        stored, is_compared = self._look_up(compared), set(map(id, compared))
        new, known = [], []
        for document, repeated in zip(documents, repeats, strict=True):
            texts = {sentence.text for sentence in document.sentences}
            there = texts & stored.free.keys() if id(document) in is_compared else set()
            if repeated or there == texts:
                self.reader.note_repeat(document)
                known += document.sentences
            elif document.is_collection and (there := there - stored.in_seeds):
                repeating = [sentence for sentence in document.sentences if sentence.text in there]
                self.reader.note_known(document, len(repeating))
                known += repeating
                new.append(document.without(there))
            else:
                new.append(document)
        self.reader.builds_on.update(*(stored.uploads.get(s.text, ()) for s in known))
        if self.batch:
            self._label_stored(self.batch, known, stored.free)
        self._store(new)

    def _new_editions(self, documents: Sequence[NewDocument]) -> list[NewDocument]:
        """Files of which the project has most lines. Any file may share a line or two."""
        samples = [
            (document, [s.text for s in document.sentences[:: len(document.sentences) // 20 + 1]])
            for document in documents
            if document.is_collection
        ]
        found = {s.text for s in self._twins({text for _, texts in samples for text in texts})}
        return [d for d, texts in samples if 2 * sum(text in found for text in texts) > len(texts)]

    def _twins(self, texts: Iterable[str]) -> Iterator[Sentence]:
        for chunk in chunks(set(map(fingerprint, texts))):
            alike = sentences_of(self.upload.project).filter(fingerprint__in=chunk)
            yield from alike.select_related("item__batch", "block").order_by("-id")

    def _look_up(self, documents: Sequence[NewDocument]) -> _Stored:
        stored, taken = _Stored({}, {}, set()), set()
        for sentence in self._twins(s.text for document in documents for s in document.sentences):
            text, item = sentence.text, getattr(sentence, "item", None)
            stored.free.setdefault(text, []).extend([] if item else [sentence])
            stored.uploads.setdefault(text, set()).add(sentence.block.upload_id)
            if item and self.batch and item.batch != self.batch:
                taken.add(text)
                stored.uploads[text].update(filter(None, [item.batch.upload_id]))
                if item.batch.purpose == Purpose.SEED != self.batch.purpose:
                    stored.in_seeds.add(text)
        stored.free.update((text, []) for text in taken)
        return stored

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
