"""What there is to say about an upload: the same for its preview and for its import."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from annotator.annotation.models import Purpose
from annotator.corpus.assembly import NewDocument, NewSentence, totals_of
from annotator.corpus.models import Upload
from annotator.exchange import nesting
from annotator.exchange.uses import Use
from models_engine.formats.report import MAX_LEFT_OUT_LISTED, ReadReport, located
from models_engine.messages import Message
from models_engine.text.headings import chapters_in
from models_engine.text.spans import spans_to_json

TOTALS = ("documents", "sentences", "characters")
COUNTS = (
    *TOTALS, "suggestions", "repeated_documents", "sentences_stored_again", "labelled_sentences",
    "drawn_sentences", "moved_sentences", "rerouted_sentences", "waiting_sentences",
    "held_back_sentences", "labelled_already", "labels_left_out",
)  # fmt: skip
_MOST_LISTED = 20
_MOST_DOCUMENTS_LISTED = 300
_CHARACTERS_LOOKED_AT_FOR_CHAPTERS = 500_000


class Findings:
    def __init__(self, upload: Upload, report: ReadReport) -> None:
        self._upload, self._report = upload, report
        self.counts: Counter[str] = Counter()
        self._sets: Counter[str] = Counter()
        self._sample: list[dict[str, Any]] = []
        self._documents: list[dict[str, Any]] = []
        self._looked_at, self._has_chapters = 0, False
        self._notes: list[Message] = []
        self._note_count = 0
        self._unused: list[Message] = []

    def sample(self, documents: Sequence[NewDocument]) -> None:
        if not self._upload.options.get("chapters"):
            self._look_for_chapters(documents)
        for document in documents[:_MOST_LISTED]:
            self._sample += [
                {"text": sentence.text, "spans": spans_to_json(sentence.spans or ())}
                for sentence in document.sentences[: _MOST_LISTED - len(self._sample)]
            ]

    def _look_for_chapters(self, documents: Sequence[NewDocument]) -> None:
        for document in documents:
            if self._has_chapters or self._looked_at > _CHARACTERS_LOOKED_AT_FOR_CHAPTERS:
                return
            self._looked_at += document.length
            lines = document.text.split("\n")
            self._has_chapters = len(lines) > 2 and bool(chapters_in(lines))

    def stored(self, documents: Sequence[NewDocument]) -> None:
        self.counts.update(totals_of(documents))
        for document in documents:
            if len(self._documents) > _MOST_DOCUMENTS_LISTED:
                return
            if not document.continues:
                self._documents.append({"name": document.name, "characters": 0})
            self._documents[-1]["characters"] += document.characters

    def count(self, use: Use, drawn_for: str = "") -> None:
        counts = self.counts
        counts["suggestions"] += len(use.suggested or ())
        counts["moved_sentences"] += bool(use.purpose) and drawn_for not in ("", use.purpose)
        if use.answer is not None:
            self._sets[use.purpose] += 1
            counts["labelled_sentences"] += 1
            counts["drawn_sentences"] += bool(drawn_for)
        elif use.purpose:
            counts["waiting_sentences"] += 1

    def repeated(self, document: NewDocument) -> None:
        self.counts["repeated_documents"] += 1
        first = document.first
        what = Message(
            "“%(text)s…” is there already and is not stored again.", text=first.text[:20]
        )
        self._note(located(first.file, first.line, what))

    def known(self, document: NewDocument, count: int) -> None:
        what = Message(
            "Sentences that are there already, not stored again: %(count)s.", count=count
        )
        self._note(located(document.first.file, None, what))

    def unused_repeat(self, sentence: NewSentence) -> None:
        what = Message(
            "“%(text)s…” stands earlier in the file too, and only the labels there are used.",
            text=sentence.text[:20],
        )
        self._leave_out(sentence, what)

    def closed(self, sentence: NewSentence, purpose: str) -> None:
        text = sentence.text[:20]
        what = (
            Message("“%(text)s…” is in the test set, and stays there.", text=text)
            if purpose == Purpose.TEST
            else Message("“%(text)s…” is in the dev set, and stays there.", text=text)
        )
        self._leave_out(sentence, what)

    def _note(self, message: Message) -> None:
        self._note_count += 1
        if len(self._notes) < _MOST_LISTED:
            self._notes.append(message)

    def _leave_out(self, sentence: NewSentence, why: Message) -> None:
        self.counts["labels_left_out"] += 1
        if len(self._unused) < MAX_LEFT_OUT_LISTED:
            self._unused.append(located(sentence.origin.file, sentence.origin.line, why))

    @property
    def left_out(self) -> list[Message]:
        return self._unused + [each.message for each in self._report.left_out]

    def as_json(self, labels: Sequence[str], new_labels: Sequence[str]) -> dict[str, Any]:
        report = self._report
        unused = [label for label in labels if label not in report.label_mapping.values()]
        return {name: self.counts[name] for name in COUNTS} | {
            "import": self._upload.pk,
            "sets": dict(self._sets),
            "summary": self._summary(new_labels, unused)
            + report.summary()
            + nesting.offer(self._upload, report),
            "nesting": nesting.findings(self._upload, report),
            "sample": self._sample,
            "first_documents": self._documents[:_MOST_DOCUMENTS_LISTED],
            "has_chapters": self._has_chapters,
            "problems": report.problems,
            "problem_count": report.problem_count,
            "notes": report.notes + self._notes,
            "note_count": report.note_count + self._note_count,
            "left_out": self.left_out[:_MOST_LISTED],
            "left_out_count": self.counts["labels_left_out"] + report.left_out_counts.total(),
            "format": report.format,
            "encoding": report.encoding,
            "column": report.column,
            "columns": report.columns,
            "files": [
                {"name": file.name, "records": file.record_count}
                | {name: getattr(file, name) for name in ("format", "encoding", "column")}
                for file in report.files
            ],
            "questions": sorted(report.questions),
            "needs_offset_unit": report.needs_offset_unit,
            "labels": [
                {"label": label, "count": count, "becomes": report.label_mapping.get(label)}
                for label, count in report.label_counts.most_common(200)
            ],
            "new_labels": list(new_labels),
            "unused_labels": unused,
        }

    def _summary(self, new_labels: Sequence[str], unused: Sequence[str]) -> list[Message]:
        counts, sets = self.counts, self._sets
        counted = [
            Message("Labelled sentences for the seed set: %(count)s.", count=sets[Purpose.SEED]),
            Message("Labelled sentences for the dev set: %(count)s.", count=sets[Purpose.DEV]),
            Message("Labelled sentences for the test set: %(count)s.", count=sets[Purpose.TEST]),
            Message(
                "Sentences that the file marks as dev or test, which go to their own set and are "
                "not trained on: %(count)s.",
                count=counts["rerouted_sentences"],
            ),
            Message(
                "Dev or test sentences that nobody has tagged yet, which wait at the desk: "
                "%(count)s.",
                count=counts["waiting_sentences"],
            ),
            Message(
                "Sentences held back, neither trained on nor scored: %(count)s.",
                count=counts["held_back_sentences"],
            ),
            Message(
                "Labelled sentences that were in a set already: %(count)s. People's work on them "
                "is kept, and goes to review where it differs from the file.",
                count=counts["drawn_sentences"],
            ),
            Message(
                "Sentences that move here from another set, and teach no more: %(count)s.",
                count=counts["moved_sentences"],
            ),
            Message(
                "Sentences that have these labels already: %(count)s.",
                count=counts["labelled_already"],
            ),
            Message(
                "Sentences whose labels are left out: %(count)s.", count=counts["labels_left_out"]
            ),
            Message("Spans kept as suggestions: %(count)s.", count=counts["suggestions"]),
            Message(
                "Repeated documents, not stored again: %(count)s.",
                count=counts["repeated_documents"],
            ),
            Message(
                "Sentences that the project has elsewhere, stored again so that their documents "
                "stay whole: %(count)s.",
                count=counts["sentences_stored_again"],
            ),
        ]
        lines = [line for line in counted if line.values["count"]]
        if new_labels:
            lines.append(Message("New labels: %(labels)s.", labels=", ".join(new_labels)))
        unchecked = self._upload.options.get("unchecked_labels", ())
        if sets.total() and (absent := [label for label in unused if label not in unchecked]):
            lines.append(
                Message(
                    "The file never uses %(labels)s, and counts as saying that there is none.",
                    labels=", ".join(absent),
                )
            )
        if sets.total() and self._upload.project.nested and not self._report.inner_count:
            lines.append(Message("The file has no nested span, so it says nothing of inner ones."))
        if sets and unchecked:
            lines.append(Message("Not tagged for: %(labels)s.", labels=", ".join(unchecked)))
        return lines
