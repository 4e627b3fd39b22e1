"""The mentions of a block's sentences: as they are now, and as they were last counted."""

import json
import zlib
from collections.abc import Collection

from annotator.annotation.settling import mention_text
from annotator.annotation.splits import items_of
from annotator.annotation.tags import Place, Reading, TagReader
from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import whole_id
from models_engine.text.spans import spans_from_json

Mention = tuple[str, str, bool, int]
"""Its string, its label, whether it is people's, and its document."""
BySentence = dict[int, list[Mention]]


def mentions_now(reader: TagReader, block_id: int, only: Collection[int] | None) -> BySentence:
    """Of the whole block, or only of some of its sentences. As the export has them."""
    sentences = (
        Sentence.objects.filter(block=block_id)
        if only is None
        else (Sentence.objects.filter(pk__in=only))
    )
    columns = ("pk", "slot", "text", "document")
    rows = list(sentences.filter(retired=False).values_list(*columns))
    parts = Document.objects.filter(pk__in={row[3] for row in rows}, upload__published=True)
    wholes = dict(parts.filter(withdrawn=False).values_list("pk", whole_id()))
    if not (rows := [row for row in rows if row[3] in wholes]):
        return {}
    read = items_of(reader.project).filter(sentence__in=[row[0] for row in rows])
    readings = {
        pk: Reading(spans_from_json(spans), labels, purpose)
        for pk, spans, labels, purpose in read.values_list(
            "sentence", "current__spans", "current__labels", "batch__purpose"
        )
        if spans is not None
    }
    found = reader.read([(Place(pk, block_id, slot), readings.get(pk)) for pk, slot, _, _ in rows])
    return {
        pk: [
            (mention_text(text, span), span.label, span in tags.by_people, wholes[part])
            for span in tags.spans
        ]
        for (pk, _, text, part), tags in zip(rows, found, strict=True)
        if tags.spans
    }


def packed(mentions: BySentence) -> bytes:
    lines = json.dumps(list(mentions.items()), ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(lines.encode(), 1)


def unpacked(data: bytes | memoryview) -> BySentence:
    stored = json.loads(zlib.decompress(data)) if len(data) else []
    return {pk: list(map(tuple, mentions)) for pk, mentions in stored}
