from django.db.models import QuerySet, Sum

from annotator.corpus.models import Block, Document, Sentence
from annotator.projects.models import Project

_NEIGHBOURHOOD = 300


def blocks_of(project: Project) -> QuerySet[Block]:
    return Block.objects.filter(upload__project=project, upload__published=True)


def documents_of(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(upload__project=project, upload__published=True)


def sentences_of(project: Project) -> QuerySet[Sentence]:
    return Sentence.objects.filter(
        block__upload__project=project, block__upload__published=True, retired=False
    )


def block_texts(block_id: int) -> list[str]:
    """By slot, retired sentences included."""
    sentences = Sentence.objects.filter(block_id=block_id).order_by("slot")
    return list(sentences.values_list("text", flat=True))


def corpus_size(project: Project) -> dict[str, int]:
    return project.uploads.filter(published=True).aggregate(
        documents=Sum("documents_count", default=0),
        sentences=Sum("sentences_count", default=0),
        characters=Sum("characters", default=0),
    )


def neighbours(sentence: Sentence) -> tuple[list[str], list[str]]:
    """Up to two sentences of its document before it, and two after."""
    rows = Sentence.objects.filter(
        document_id=sentence.document_id,
        start__range=(sentence.start - _NEIGHBOURHOOD, sentence.end + _NEIGHBOURHOOD),
        retired=False,
    )
    nearby = sorted(rows.values_list("start", "text"))
    before = [text for start, text in nearby if start < sentence.start]
    after = [text for start, text in nearby if start >= sentence.end]
    return before[-2:], after[:2]
