"""The corpus as it stood at one moment, as records, while students go on working."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.annotation.models import Item, Revision
from annotator.annotation.splits import IN_NO_SET, Splits, items_of
from annotator.annotation.tags import PERSON, Reading, Tags, fixes_by_sentence, tags_now
from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import id_ranges, in_reading_order, withdrawn_ids
from annotator.corpus.words import ImportedWords
from annotator.entities.linking import Linker
from annotator.projects.models import Project
from annotator.projects.stand_ins import login_of
from annotator.tagging.selectors import LayerReader, live_layer
from models_engine.formats.links import MODEL, TAGGED_BY
from models_engine.text.records import Record
from models_engine.text.spans import INNER, Span, spans_from_json

EXPORT_JOB, RELEASE_JOB = JOBS_WITH_SNAPSHOTS = "export", "release"
_CHARACTERS_AT_ONCE = 500_000


class _Work(NamedTuple):
    purpose: str
    status: str
    spans: list[dict[str, Any]] | None
    labels: frozenset[str]
    author: str | None
    kind: str | None


def _in_fixed_order(value: Any) -> Any:
    """PostgreSQL's order of keys, so that an export does not depend on the database."""
    if isinstance(value, list):
        return list(map(_in_fixed_order, value))
    if not isinstance(value, dict):
        return value
    keys = sorted(value, key=lambda key: (len(key.encode()), key.encode()))
    return {key: _in_fixed_order(value[key]) for key in keys}


def _with_taggers(tags: Tags) -> list[Span]:
    """Marks a fixed span in a model's sentence, and a model's in a person's"""
    is_read = tags.source == PERSON
    spans = [s.with_extra(_in_fixed_order(dict(s.extra))) if s.extra else s for s in tags.spans]
    is_mixed = tags.is_fixed or tags.unchecked
    if not (is_mixed or any(TAGGED_BY in span.extra for span in spans)):
        return spans
    marked = []
    for span in spans:
        keys = {key: value for key, value in span.extra.items() if key != TAGGED_BY}
        if (span in tags.by_people) != is_read:
            keys[TAGGED_BY] = MODEL if is_read else PERSON
        marked.append(span.with_extra(keys))
    return marked


class Snapshot:
    def __init__(self, project: Project) -> None:
        with transaction.atomic():
            project.hold_nesting()
            self.layer = live_layer(project)
            self._uploads = list(project.uploads.filter(published=True))
            sentences = Sentence.objects.filter(block__upload__in=self._uploads)
            self._last_sentence = Sentence.objects.aggregate(id=Max("id", default=0))["id"]
            self._retired = set(sentences.filter(retired=True).values_list("pk", flat=True))
            self._withdrawn = set(withdrawn_ids(project))
            self._labels, self._splits = project.in_force(), Splits(project)
            self._fixes = fixes_by_sentence(project.span_fixes.all())
            work = items_of(project).values_list(
                "sentence_id", "batch__purpose", "status",
                "current__spans", "current__labels", "current__author__username", "current__kind",
            )  # fmt: skip
            self._work = {row[0]: _Work(*row[1:]) for row in work}
        self._document_shift = project.document_shift
        self._linker = Linker(project)
        self._machine = lru_cache(maxsize=8)(LayerReader(self.layer).all_tags)

    def records(
        self, domains: Sequence[str], on_progress: Callable[[float], None]
    ) -> Iterator[Record]:
        """One for each sentence of these domains, or of all, in the order of the text."""
        documents = Document.objects.filter(upload__in=self._uploads).order_by("id")
        if domains:
            documents = documents.filter(domain__in=domains)
        ids = in_reading_order(documents)
        characters = sum(upload.characters for upload in self._uploads)
        at_once = min(max(_CHARACTERS_AT_ONCE * len(ids) // max(characters, 1), 1), 5_000)
        for done, (first, last) in enumerate(id_ranges(ids, at_once)):
            on_progress(done * at_once / len(ids))
            yield from self._records_of(documents, first, last)

    def _records_of(self, documents: QuerySet[Document], first: int, last: int) -> Iterator[Record]:
        documents = documents.filter(pk__range=(first, last))
        sentences = Sentence.objects.filter(
            document__in=documents.values("pk"),
            document__gte=first,
            document__lte=last,
            pk__lte=self._last_sentence,
        )
        places = defaultdict(list)
        columns = ("start", "length", "pk", "block", "slot", "fingerprint", "document")
        for place in sentences.values_list(*columns):
            if place[2] not in self._retired:
                places[place[-1]].append(place)
        # Most documents share their metadata with many others.
        read_meta = cache(lambda stored: _in_fixed_order(json.loads(stored)))
        words = ImportedWords(documents)
        for pk, part_of, name, source, opening, text, stored in documents.values_list(
            "pk", "part_of", "name", "source", "before", "text", Cast("meta", TextField())
        ):
            if pk in self._withdrawn:
                continue
            end, meta = 0, read_meta(stored)
            for start, length, sentence_id, block_id, slot, fingerprint, _ in sorted(places[pk]):
                tags, provenance = self._tags(sentence_id, block_id, slot, fingerprint)
                before, end = text[end:start] if end else opening, start + length
                sentence = text[start:end]
                yield Record(
                    sentence,
                    self._linker.with_links(pk, start, sentence, _with_taggers(tags)),
                    document=name,
                    document_id=(part_of or pk) - self._document_shift,
                    source_file=source,
                    before=before,
                    is_sentence=True,
                    meta=meta,
                    provenance=provenance,
                    words=words.of(pk, start, end),
                    unchecked_labels=tags.unchecked_labels,
                    unchecked_inner=INNER in tags.unchecked,
                )

    def _tags(
        self, sentence_id: int, block_id: int, slot: int, fingerprint: int
    ) -> tuple[Tags, dict[str, Any]]:
        work, reading = self._work.get(sentence_id), None
        if work and work.spans is not None:
            reading = Reading(spans_from_json(work.spans), work.labels, work.purpose)
        fixes = self._fixes.get(sentence_id, ())
        tags = tags_now(reading, lambda: self._machine(block_id)[slot], fixes, self._labels)
        if work and reading:
            tagged_by, source = (
                PERSON,
                work.kind if work.kind == Revision.Kind.IMPORT else login_of(work.author or ""),
            )
            status = (
                Item.Status.ADJUDICATED if work.status == Item.Status.CONTESTED else work.status
            )
        else:
            tagged_by, source = MODEL, tags.source
            status = "partly-checked" if tags.is_fixed else "machine-tagged"
        purpose = work.purpose if work else IN_NO_SET
        split = self._splits.of(purpose, fingerprint, is_read=reading is not None)
        return tags, {"tagged_by": tagged_by, "source": source, "status": status, "set": split}
