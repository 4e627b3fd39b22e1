"""The corpus as it stood at one moment, as records, while students go on working."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max

from annotator.annotation.highlights import fixes_by_sentence, with_fixes
from annotator.annotation.models import Revision
from annotator.annotation.selectors import items_of
from annotator.common.bulk import chunks
from annotator.corpus.models import Document, Sentence
from annotator.projects.models import Project
from annotator.tagging.selectors import LayerReader, live_layer
from models_engine.text.records import Record
from models_engine.text.spans import spans_from_json

PERSON, MODEL = "person", "model"
IN_NO_SET = "corpus"
_CHARACTERS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Filters:
    tagged_by: str = ""
    sets: Sequence[str] = ()
    domains: Sequence[str] = ()
    min_confidence: float = 0.0
    """Leaves out a model's sentences in which a span is less sure, or does not say."""

    def admit(self, record: Record) -> bool:
        tagged_by = record.provenance["tagged_by"]
        return (
            self.tagged_by in ("", tagged_by)
            and (not self.sets or record.provenance["set"] in self.sets)
            and (
                tagged_by == PERSON
                or all((span.confidence or 0) >= self.min_confidence for span in record.spans)
            )
        )


class _Work(NamedTuple):
    purpose: str
    status: str
    spans: list[dict[str, Any]] | None
    author: str | None
    kind: str | None


class Snapshot:
    def __init__(self, project: Project) -> None:
        with transaction.atomic():
            project.lock()
            self.layer = live_layer(project)
            self._uploads = list(project.uploads.filter(published=True))
            sentences = Sentence.objects.filter(block__upload__in=self._uploads)
            self._last_sentence = Sentence.objects.aggregate(id=Max("id", default=0))["id"]
            self._retired = set(sentences.filter(retired=True).values_list("pk", flat=True))
            self._fixes = fixes_by_sentence(project.span_fixes.all())
            work = items_of(project).values_list(
                "sentence_id", "batch__purpose", "status",
                "current__spans", "current__author__username", "current__kind",
            )  # fmt: skip
            self._work = {row[0]: _Work(*row[1:]) for row in work}
        self._machine = LayerReader(self.layer)

    def records(self, filters: Filters, on_progress: Callable[[float], None]) -> Iterator[Record]:
        """One for each sentence, in the order of the text."""
        documents = Document.objects.filter(upload__in=self._uploads).order_by("id")
        if filters.domains:
            documents = documents.filter(domain__in=filters.domains)
        ids = list(documents.values_list("pk", flat=True))
        characters = sum(upload.characters for upload in self._uploads)
        at_once = min(max(_CHARACTERS_AT_ONCE * len(ids) // max(characters, 1), 1), 2_000)
        for done, chunk in enumerate(chunks(ids, at_once)):
            on_progress(done * at_once / len(ids))
            yield from filter(filters.admit, self._records_of(chunk))

    def _records_of(self, document_ids: list[int]) -> Iterator[Record]:
        places = defaultdict(list)
        sentences = Sentence.objects.filter(document__in=document_ids, pk__lte=self._last_sentence)
        columns = ("document_id", "start", "length", "pk", "block_id", "slot")
        for document_id, *place in sentences.values_list(*columns):
            if place[2] not in self._retired:
                places[document_id].append(place)
        documents = Document.objects.filter(pk__in=document_ids).order_by("id")
        for pk, text, meta in documents.values_list("pk", "text", "meta"):
            end = 0
            for start, length, sentence_id, block_id, slot in sorted(places[pk]):
                record = Record(
                    text[start : start + length],
                    document=str(pk),
                    before=text[end:start] if end else "\n",
                    is_sentence=True,
                    meta=meta,
                )
                self._add_tags(record, sentence_id, block_id, slot)
                end = start + length
                yield record

    def _add_tags(self, record: Record, sentence_id: int, block_id: int, slot: int) -> None:
        work = self._work.get(sentence_id)
        if work and work.spans is not None:
            record.spans = spans_from_json(work.spans)
            source = work.kind if work.kind == Revision.Kind.IMPORT else work.author
            tagged_by, status = PERSON, work.status
        else:
            record.spans, source = self._machine.tags(block_id, slot)
            tagged_by, status = MODEL, "machine-tagged"
            if fixes := self._fixes.get(sentence_id):
                sure = [fix._replace(confidence=1.0) for fix in fixes]
                record.spans, status = with_fixes(record.spans, sure), "partly-checked"
        record.provenance = {
            "tagged_by": tagged_by,
            "source": source,
            "status": status,
            "set": work.purpose if work else IN_NO_SET,
        }
