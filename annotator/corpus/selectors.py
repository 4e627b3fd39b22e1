from collections.abc import Collection, Container, Iterator, Sequence

from django.db.models import BigIntegerField, Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotator.corpus.models import READING_ORDER, Block, Document, HeldBack, Sentence, Upload
from annotator.projects.models import Project
from models_engine.messages import Refusal

_SIZES = {
    "sentences": Sum("sentences_count", default=0),
    "characters": Sum("characters", default=0),
}


def uploads_of(project: Project) -> QuerySet[Upload]:
    """The files that the supervisor knows of, imported or not."""
    uploads = project.uploads.filter(removed=False, completes=None)
    return uploads.select_related("job", "report").defer("report__left_out")


def blocks_of(project: Project) -> QuerySet[Block]:
    return Block.objects.filter(upload__project=project, upload__published=True)


def parts_in(project: Project) -> QuerySet[Document]:
    """The rows that hold the text, withdrawn or not."""
    return Document.objects.filter(project=project, upload__published=True)


def documents_of(project: Project) -> QuerySet[Document]:
    """As users know them: the first part of each, in order, withdrawn or not."""
    return parts_in(project).filter(part_of=None).defer("text").order_by(*READING_ORDER)


def documents_by_id(project: Project, ids: Sequence[int]) -> list[Document]:
    """In reading order. An id that is not one of the project's documents is refused."""
    found = list(documents_of(project).filter(pk__in=ids))
    if unknown := set(ids).difference(document.pk for document in found):
        raise Refusal("The project has no document with the id %(id)s.", id=min(unknown))
    return found


def parts_of(document_ids: Collection[int]) -> QuerySet[Document]:
    """All parts of these documents, in order."""
    parts = Document.objects.filter(Q(pk__in=document_ids) | Q(part_of__in=document_ids))
    return parts.order_by(*READING_ORDER)


def part_sizes(document: Document) -> dict[int, int]:
    """The characters in each of its parts, by id and in order. No row of text is read."""
    further = sorted(document.further_parts.values_list("pk", "characters"))
    return dict([(document.pk, document.characters), *further])


def whole_id(path: str = "") -> Coalesce:
    """The id that users know, of the row at the end of a `path` such as "sentence__document"."""
    prefix = path and f"{path}__"
    return Coalesce(f"{prefix}part_of", f"{prefix}id", output_field=BigIntegerField())


def withdrawn_parts(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(project=project, withdrawn=True)


def withdrawn_ids(project: Project) -> list[int]:
    return sorted(withdrawn_parts(project).values_list("pk", flat=True))


def sentences_of(project: Project) -> QuerySet[Sentence]:
    return Sentence.objects.filter(
        block__upload__project=project, block__upload__published=True, retired=False
    )


def held_back_in(project: Project) -> QuerySet[HeldBack]:
    return HeldBack.objects.filter(upload__project=project, upload__published=True)


def in_reading_order(documents: QuerySet[Document]) -> list[int]:
    """Their ids, which rise except where missing rows were imported later."""
    return list(documents.order_by(*READING_ORDER).values_list("pk", flat=True))


def id_ranges(ids: Sequence[int], most: int) -> Iterator[tuple[int, int]]:
    """The first and last of each run of at most so many ids that has no other of them inside."""
    rank, first = {pk: index for index, pk in enumerate(sorted(ids))}, 0
    for end in range(1, len(ids) + 1):
        if end in (len(ids), first + most) or rank[ids[end]] != rank[ids[end - 1]] + 1:
            yield ids[first], ids[end - 1]
            first = end


def block_texts(block_id: int, without: Container[int] = ()) -> list[str]:
    """By slot, retired sentences included, `without` those of these parts of documents."""
    sentences = Sentence.objects.filter(block_id=block_id).order_by("slot")
    return [text for part, text in sentences.values_list("document", "text") if part not in without]


def corpus_size(project: Project) -> dict[str, int]:
    """Without withdrawn documents."""
    stored, withdrawn = stored_size(project), withdrawn_size(project)
    return {name: stored[name] - withdrawn[name] for name in stored}


def stored_size(project: Project) -> dict[str, int]:
    uploads = project.uploads.filter(published=True)
    return uploads.aggregate(documents=Sum("documents_count", default=0), **_SIZES)


def withdrawn_size(project: Project) -> dict[str, int]:
    wholes = Count("pk", filter=Q(part_of=None))
    found = withdrawn_parts(project).aggregate(
        wholes=wholes, count=_SIZES["sentences"], size=_SIZES["characters"]
    )
    return dict(zip(("documents", *_SIZES), found.values(), strict=True))
