"""Writing text into blocks, and taking unpublished text out again."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from django.db.models import F

from annotator.common.bulk import chunks, delete_gradually
from annotator.common.inserting import insert_rows
from annotator.corpus.assembly import NewDocument, NewSentence
from annotator.corpus.models import Block, Document, HeldBack, Sentence, Upload
from models_engine.text.folding import fingerprints

BLOCK_SENTENCES = 2_000


def store_documents(*, upload: Upload, documents: Sequence[NewDocument]) -> list[int]:
    whole_id = _last_whole_id(upload) if documents[0].continues else None
    runs = groupby(documents, attrgetter("follows"))
    ids = [pk for follows, run in runs for pk in _store_run(upload, follows, list(run))]
    further: dict[int | None, list[int]] = defaultdict(list)
    for pk, document in zip(ids, documents, strict=True):
        if document.continues:
            further[whole_id].append(pk)
        else:
            whole_id = pk
    for whole_id, parts in further.items():
        for chunk in chunks(parts):
            Document.objects.filter(pk__in=chunk).update(part_of=whole_id)
    return ids


def _last_whole_id(upload: Upload) -> int:
    return upload.documents.only("part_of", "upload").latest("pk").whole_id


def _store_run(upload: Upload, follows: int | None, documents: Sequence[NewDocument]) -> list[int]:
    return insert_rows(
        Document(project_id=upload.project_id, upload=upload, follows=follows),
        name=[document.name for document in documents],
        source=[document.source(upload.name) for document in documents],
        before=[each.first.before if each.continues else "\n" for each in documents],
        text=[document.text for document in documents],
        digest=[document.digest for document in documents],
        domain=[document.domain for document in documents],
        meta=[document.meta for document in documents],
        sentences_count=[len(document.sentences) for document in documents],
        characters=[document.characters for document in documents],
    )


def resize(document: Document, *, old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
    """Some of its sentences have taken the place of others."""
    growth = {
        "sentences_count": F("sentences_count") + len(new) - len(old),
        "characters": F("characters") + sum(s.length for s in new) - sum(s.length for s in old),
    }
    Document.objects.filter(pk=document.pk).update(**growth)
    Upload.objects.filter(pk=document.upload_id).update(**growth)


def store_block(*, upload: Upload, sentences: Sequence[tuple[int, NewSentence]]) -> Block:
    """Each sentence comes after the id of its document."""
    texts = [sentence.text for _, sentence in sentences]
    block = upload.blocks.create(size=len(texts), characters=sum(map(len, texts)))
    insert_rows(
        Sentence(block=block),
        document=[document_id for document_id, _ in sentences],
        start=[sentence.start for _, sentence in sentences],
        text=texts,
        length=list(map(len, texts)),
        fingerprint=fingerprints(texts),
        slot=range(len(texts)),
    )
    return block


def hold_back(*, upload: Upload, texts: Sequence[str]) -> None:
    insert_rows(HeldBack(upload=upload), fingerprint=fingerprints(texts))


def delete_text(*, upload: Upload) -> None:
    delete_gradually(upload.words.all(), 500)
    delete_gradually(upload.held_back.all())
    delete_gradually(Sentence.objects.filter(block__upload=upload))
    delete_gradually(Block.objects.filter(upload=upload), 20)
    delete_gradually(upload.documents.exclude(part_of=None), 500)
    delete_gradually(upload.documents.all(), 500)
