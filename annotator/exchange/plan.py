"""What importing a file would do. A preview only counts it; an import also carries it out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.annotation.splits import EVALUATION
from annotator.corpus.assembly import NewDocument, NewSentence
from annotator.corpus.models import Upload
from annotator.exchange import nesting, new_labels
from annotator.exchange.drawn_sentences import Opinion, given_already
from annotator.exchange.findings import Findings
from annotator.exchange.known_text import KnownText, Twin, Twins, is_new_edition
from annotator.exchange.reading import UploadReader, read_options
from annotator.exchange.uses import Use, Uses, marked_set
from annotator.projects.labels import former_labels
from models_engine.messages import Refusal
from models_engine.text.spans import INNER


class Attached(NamedTuple):
    """A stored sentence, and what the file has for it."""

    twin: Twin
    sentence: NewSentence
    use: Use

    @property
    def opinion(self) -> Opinion | None:
        """If the sentence is in a set already, and the file has a say in it."""
        twin, use = self.twin, self.use
        if twin.item_id and use.purpose:
            return Opinion(twin.item_id, use.purpose, use.answer, use.labels)
        return None


@dataclass
class Part:
    new: list[NewDocument] = field(default_factory=list)
    attached: list[Attached] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)


class Plan:
    """`created` maps labels of the file to the labels that the project gets for them."""

    def __init__(
        self,
        upload: Upload,
        on_progress: Callable[[float], None],
        created: Mapping[str, str] | None = None,
    ) -> None:
        self.upload, self.created = upload, dict(created or {})
        self.labels = list(dict.fromkeys([*upload.project.label_names(), *self.created.values()]))
        label_map = (
            former_labels(upload.project) | upload.options.get("label_map", {}) | self.created
        )
        options = read_options(upload, labels=self.labels, label_map=label_map)
        self.reader = UploadReader(upload, options, on_progress)
        asked = self.labels + [INNER] * nesting.is_tagged_for_inner_spans(upload, options)
        self.uses = Uses(upload, asked)
        self.findings = Findings(upload, self.reader.report)
        self.builds_on: set[int] = set()
        """The uploads that hold text which this one does not store again."""
        self._known = KnownText(upload.project)
        self._has_labels = upload.role != Upload.Role.CORPUS
        self._has_found_labels = False
        self._seen: set[object] = set()
        self._tagged_as: set[tuple[int, str | int]] = set()
        self._last_stored: tuple[str, int] | None = None

    def parts(self) -> Iterator[Part]:
        """About a block's worth at a time. Look at `refusal` afterwards."""
        for documents in self.reader.groups():
            self.findings.sample(documents)
            yield self._counted(self._sort(documents))

    def read_through(self) -> "Plan":
        for _ in self.parts():
            pass
        return self

    @property
    def labels_to_create(self) -> dict[str, str]:
        """Of what is read so far. A plan that has any must be made again, with them."""
        if self.created or not self.upload.options.get("create_labels"):
            return {}
        return new_labels.names_for(self.reader.report, self.upload.options.get("label_map", {}))

    @property
    def is_void(self) -> bool:
        """It is bound to be refused or made again, and is read on only to list what is wrong."""
        is_refused = self.reader.report.problem_count and not self.upload.options.get("skip_bad")
        return bool(is_refused or self.labels_to_create)

    @property
    def refusal(self) -> Refusal | None:
        if refusal := new_labels.obstacle(self.upload, self.labels) or self.reader.refusal:
            return refusal
        if self._has_labels and not self._has_found_labels:
            return Refusal(
                "%(file)s holds no tags made by people. Import it as corpus, then draw from it.",
                file=self.upload.name,
            )
        return None

    def _sort(self, documents: Sequence[NewDocument]) -> Part:
        part, whole = Part(), self._known.uploads_by_digest(documents)
        documents = [document for document in documents if not self._repeats_earlier(document)]
        twins = self._twins_of([d for d in documents if d.digest not in whole or self._is_rich(d)])
        for document in documents:
            known = sum(sentence.text in twins for sentence in document.sentences) if twins else 0
            if document.digest in whole:
                self.builds_on.add(whole[document.digest])
            elif known < len(document.sentences) and not self._sheds_lines(document, twins):
                self.findings.counts["sentences_stored_again"] += known
                part.new.append(document)
                continue
            rest = [
                sentence
                for sentence in document.sentences
                if not self._attach(
                    part, sentence, twins.get(sentence.text), document.digest in whole
                )
            ]
            if not rest:
                self.findings.repeated(document)
            elif shed := len(document.sentences) - len(rest):
                self.findings.known(document, shed)
                part.new.append(document.reduced_to(rest))
            else:
                part.new.append(document)
        return part

    def _repeats_earlier(self, document: NewDocument) -> bool:
        is_apart = self._is_tagged_apart(document)
        if (key := self._key_of(document)) not in self._seen or is_apart:
            self._seen.add(key)
            return False
        self.findings.repeated(document)
        for sentence in document.sentences:
            if self.uses.of(sentence).answer is not None:
                self.findings.unused_repeat(sentence)
        return True

    def _is_tagged_apart(self, document: NewDocument) -> bool:
        """No earlier document with its text has its name or its tags, which would be lost.

        The same name in another folder is another annotator's copy, and is not stored again.
        """
        named = document.first.document
        if named is None or not any(sentence.spans for sentence in document.sentences):
            return False
        tags = hash(tuple(span.key for each in document.sentences for span in each.spans or ()))
        marks: set[tuple[int, str | int]] = {
            (document.digest, named.rpartition("/")[2]),
            (document.digest, tags),
        }
        is_new = self._tagged_as.isdisjoint(marks)
        self._tagged_as |= marks
        return is_new

    def _key_of(self, document: NewDocument) -> object:
        """With its sets, since a test record must not give way to its twin in train."""
        if not self._has_labels:
            return document.digest
        uses = map(self.uses.of, document.sentences)
        return document.digest, *sorted({(use.purpose, use.is_held_back) for use in uses})

    def _is_rich(self, document: NewDocument) -> bool:
        """Whether it has more to give than its text."""
        return self._has_labels or any(s.spans is not None or s.words for s in document.sentences)

    def _sheds_lines(self, document: NewDocument, twins: Mapping[str, Twins]) -> bool:
        return bool(twins) and (
            document.is_collection and (self._has_labels or is_new_edition(document, twins))
        )

    def _twins_of(self, documents: Sequence[NewDocument]) -> dict[str, Twins]:
        """A sentence of the file that the project has as several is split in the same way."""
        twins = self._known.twins(s.text for document in documents for s in document.sentences)
        for document in () if self._known.is_empty else filter(self._is_rich, documents):
            splits = [
                s.pieces() if s.origin.is_sentence and s.text not in twins else [s]
                for s in document.sentences
            ]
            texts = {piece.text for pieces in splits if len(pieces) > 1 for piece in pieces}
            twins |= self._known.twins(text for text in texts if text not in twins)
            document.sentences = [
                each
                for sentence, pieces in zip(document.sentences, splits, strict=True)
                for each in (pieces if _are_known(pieces, twins) else [sentence])
            ]
        return twins

    def _attach(
        self, part: Part, sentence: NewSentence, twins: Twins | None, is_stored: bool
    ) -> bool:
        """Gives what the file has to a stored twin. False if the sentence has to be stored."""
        use = self.uses.of(sentence)
        is_rich = use.purpose or use.suggested is not None or sentence.words
        if twins and is_rich and (twin := self._known.take(twins, use.purpose)):
            part.attached.append(Attached(twin, sentence, use))
        elif twins and twins.are_closed_to(use.purpose):
            self.findings.closed(sentence, twins.highest_set)
        elif use.purpose or not (twins or (is_stored and not use.suggested)):
            return False
        self.builds_on.update(twins.uploads if twins else ())
        if self._has_labels:
            self._account_for(part, sentence, use)
        return True

    def _account_for(self, part: Part, sentence: NewSentence, use: Use) -> None:
        marked = marked_set(sentence)
        self._has_found_labels |= use.answer is not None or bool(marked)
        self.findings.counts["rerouted_sentences"] += (
            marked in EVALUATION and self.upload.role == Upload.Role.SEED
        )
        if use.is_held_back:
            part.held_back.append(sentence.text)

    def _counted(self, part: Part) -> Part:
        findings = self.findings
        for document in part.new:
            document.continues = document.place == self._last_stored
            self._last_stored = document.place
        findings.stored(part.new)
        for document in part.new:
            for sentence in document.sentences if self._is_rich(document) else ():
                use = self.uses.of(sentence)
                findings.count(use)
                self._account_for(part, sentence, use)
        findings.counts["held_back_sentences"] += len(part.held_back)
        nothing_new = given_already([o for each in part.attached if (o := each.opinion)])
        for index, (twin, sentence, use) in enumerate(part.attached):
            if twin.item_id in nothing_new and twin.purpose == use.purpose:
                findings.counts["labelled_already"] += use.answer is not None
                use = Use(use.suggested)
                part.attached[index] = Attached(twin, sentence, use)
            findings.count(use, twin.purpose)
        return part


def _are_known(pieces: Sequence[NewSentence], twins: Mapping[str, Twins]) -> bool:
    return len(pieces) > 1 and all(piece.text in twins for piece in pieces)
