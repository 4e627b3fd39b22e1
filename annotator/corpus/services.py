"""Writing text into blocks, and taking unpublished text out again."""

from collections.abc import Sequence

from annotator.common.bulk import delete_gradually
from annotator.corpus.assembly import NewDocument, NewSentence
from annotator.corpus.models import Block, Document, Sentence, Upload
from models_engine.text.folding import fingerprint

BLOCK_SENTENCES = 2_000


def store_documents(*, upload: Upload, documents: Sequence[NewDocument]) -> list[Document]:
    return Document.objects.bulk_create(
        Document(
            upload_id=upload.pk,
            name=(document.first.document or "")[:255],
            text=document.text,
            digest=document.digest,
            domain=document.domain,
            meta=document.meta,
        )
        for document in documents
    )


def store_block(
    *, upload: Upload, sentences: Sequence[tuple[Document, NewSentence]]
) -> list[Sentence]:
    characters = sum(len(sentence.text) for _, sentence in sentences)
    block = upload.blocks.create(size=len(sentences), characters=characters)
    return Sentence.objects.bulk_create(
        Sentence(
            document_id=document.pk,
            start=sentence.start,
            text=sentence.text,
            length=len(sentence.text),
            fingerprint=fingerprint(sentence.text),
            block_id=block.pk,
            slot=slot,
        )
        for slot, (document, sentence) in enumerate(sentences)
    )


def delete_text(*, upload: Upload) -> None:
    delete_gradually(Sentence.objects.filter(block__upload=upload))
    delete_gradually(Block.objects.filter(upload=upload), 20)
    delete_gradually(Document.objects.filter(upload=upload), 500)
