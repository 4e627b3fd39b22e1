"""The corpus as it stood at one moment, as records, while students go on working."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.annotation.highlights import fixes_by_sentence, with_fixes
from annotator.annotation.models import Revision
from annotator.annotation.selectors import items_of
from annotator.common.bulk import chunks
from annotator.corpus.models import Document, Sentence
from annotator.projects.models import Project
from annotator.tagging.selectors import LayerReader, live_layer
from models_engine.text.records import Record
from models_engine.text.spans import Span, spans_from_json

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

    @property
    def admit_all(self) -> bool:
        return not (self.tagged_by or self.sets or self.min_confidence)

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
        self._machine = lru_cache(maxsize=8)(LayerReader(self.layer).all_tags)

    def records(self, filters: Filters, on_progress: Callable[[float], None]) -> Iterator[Record]:
        """One for each sentence, in the order of the text."""
        documents = Document.objects.filter(upload__in=self._uploads).order_by("id")
        if filters.domains:
            documents = documents.filter(domain__in=filters.domains)
        ids = list(documents.values_list("pk", flat=True))
        characters = sum(upload.characters for upload in self._uploads)
        at_once = min(max(_CHARACTERS_AT_ONCE * len(ids) // max(characters, 1), 1), 5_000)
        for done, chunk in enumerate(chunks(ids, at_once)):
            on_progress(done * at_once / len(ids))
            records = self._records_of(documents, chunk[0], chunk[-1])
            yield from records if filters.admit_all else filter(filters.admit, records)

    def _records_of(self, documents: QuerySet[Document], first: int, last: int) -> Iterator[Record]:
        documents = documents.filter(pk__range=(first, last))
        sentences = Sentence.objects.filter(
            document__in=documents.values("pk"),
            document__gte=first,
            document__lte=last,
            pk__lte=self._last_sentence,
        )
        places = defaultdict(list)
        for place in sentences.values_list("start", "length", "pk", "block", "slot", "document"):
            if place[2] not in self._retired:
                places[place[-1]].append(place)
        # Most documents share their metadata with many others.
        read_meta = cache(json.loads)
        for pk, text, stored in documents.values_list("pk", "text", Cast("meta", TextField())):
            end, name, meta = 0, str(pk), read_meta(stored)
            for start, length, sentence_id, block_id, slot, _ in sorted(places[pk]):
                spans, provenance = self._tags(sentence_id, block_id, slot)
                before, end = text[end:start] if end else "\n", start + length
                yield Record(
                    text[start:end],
                    spans,
                    document=name,
                    before=before,
                    is_sentence=True,
                    meta=meta,
                    provenance=provenance,
                )

    def _tags(
        self, sentence_id: int, block_id: int, slot: int
    ) -> tuple[list[Span], dict[str, Any]]:
        work = self._work.get(sentence_id)
        if work and work.spans is not None:
            spans = spans_from_json(work.spans)
            source = work.kind if work.kind == Revision.Kind.IMPORT else work.author
            tagged_by, status = PERSON, work.status
        else:
            spans, source = self._machine(block_id)[slot]
            tagged_by, status = MODEL, "machine-tagged"
            if fixes := self._fixes.get(sentence_id):
                sure = [fix._replace(confidence=1.0) for fix in fixes]
                spans, status = with_fixes(spans, sure), "partly-checked"
        purpose = work.purpose if work else IN_NO_SET
        return spans, {"tagged_by": tagged_by, "source": source, "status": status, "set": purpose}
