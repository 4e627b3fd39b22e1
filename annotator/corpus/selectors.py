from django.db.models import QuerySet, Sum

from annotator.corpus.models import Block, Document, Sentence
from annotator.projects.models import Project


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
