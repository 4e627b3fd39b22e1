"""Tells the text of an upload that is new from what the project has already."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.annotation.models import Purpose
from annotator.common.bulk import chunks
from annotator.corpus.assembly import NewDocument, NewSentence
from annotator.corpus.models import Sentence, Upload
from annotator.corpus.selectors import documents_of, sentences_of
from annotator.exchange.reading import UploadReader
from models_engine.text.folding import fingerprints


class Sorted(NamedTuple):
    new: list[NewDocument]
    known: list[NewSentence]
    free: dict[str, list[Sentence]]
    """By text, the stored sentences that could take this file's labels."""


class _Stored(NamedTuple):
    """By text, what the project has already."""

    free: dict[str, list[Sentence]]
    uploads: dict[str, set[int]]
    in_seeds: set[str]
    """A dev or test file keeps these, so that it stays whole; training then leaves them out."""


class KnownText:
    """A preview and the import that follows it sort alike."""

    def __init__(self, reader: UploadReader) -> None:
        self._reader, self._upload = reader, reader.upload
        self._has_labels = self._upload.role != Upload.Role.CORPUS
        self._project_has_text = self._upload.project.uploads.filter(published=True).exists()
        self._digests: set[int] = set()
        self.builds_on: set[int] = set()
        """The uploads that hold text which this one does not store again."""

    def sort(self, documents: Sequence[NewDocument]) -> Sorted:
        compared = documents if self._has_labels else self._new_editions(documents)
        stored, is_compared = self._look_up(compared), set(map(id, compared))
        new, known = [], []
        for document, repeated in zip(documents, self._repeats(documents), strict=True):
            texts = {sentence.text for sentence in document.sentences}
            there = texts & stored.free.keys() if id(document) in is_compared else set()
            if repeated or there == texts:
                self._reader.note_repeat(document)
                known += document.sentences
            elif document.is_collection and (there := there - stored.in_seeds):
                repeating = [sentence for sentence in document.sentences if sentence.text in there]
                self._reader.note_known(document, len(repeating))
                known += repeating
                new.append(document.without(there))
            else:
                new.append(document)
        self.builds_on.update(*(stored.uploads.get(s.text, ()) for s in known))
        return Sorted(new, known, stored.free)

    def _repeats(self, documents: Sequence[NewDocument]) -> list[bool]:
        """For each: whether the project, or this file further up, has the same text."""
        digests = [document.digest for document in documents]
        if self._project_has_text:
            stored = documents_of(self._upload.project).filter(digest__in=digests)
            for digest, upload_id in stored.values_list("digest", "upload"):
                self._digests.add(digest)
                self.builds_on.add(upload_id)
        found = []
        for digest in digests:
            found.append(digest in self._digests)
            self._digests.add(digest)
        return found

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
        for chunk in chunks(set(fingerprints(texts))) if self._project_has_text else ():
            alike = sentences_of(self._upload.project).filter(fingerprint__in=chunk)
            yield from alike.select_related("item__batch", "block").order_by("-id")

    def _look_up(self, documents: Sequence[NewDocument]) -> _Stored:
        stored, taken = _Stored({}, {}, set()), set()
        for sentence in self._twins(s.text for document in documents for s in document.sentences):
            text, item = sentence.text, getattr(sentence, "item", None)
            stored.free.setdefault(text, []).extend([] if item else [sentence])
            stored.uploads.setdefault(text, set()).add(sentence.block.upload_id)
            if item and self._has_labels and item.batch.upload_id != self._upload.pk:
                taken.add(text)
                stored.uploads[text].update(filter(None, [item.batch.upload_id]))
                if item.batch.purpose == Purpose.SEED != self._upload.role:
                    stored.in_seeds.add(text)
        stored.free.update((text, []) for text in taken)
        return stored
