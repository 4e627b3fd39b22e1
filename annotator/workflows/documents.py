"""Changing a document's name and metadata, and withdrawing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.annotation.batches import recounting_documents
from annotator.annotation.jobs import select_again
from annotator.annotation.models import Item, Purpose
from annotator.common.bulk import chunks
from annotator.corpus.finding import as_text
from annotator.corpus.models import Document
from annotator.corpus.naming import domain_in
from annotator.corpus.selectors import documents_by_id, parts_of
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.training import services as training
from annotator.training.surveying import survey_again
from models_engine.messages import Message

_MOST_NAMED = 10


@transaction.atomic
def change_document(*, document: Document, user: User, changes: Mapping[str, Any]) -> None:
    project = document.project
    project.lock()
    if (name := changes.get("name", document.name)) != document.name:
        parts_of([document.pk]).update(name=name)
        what = Message("Renamed the document %(old)s to %(new)s.", old=document.name, new=name)
        audit.record(project, user, what)
    if meta := changes.get("meta"):
        _change_metadata(project, document, meta)
        told = ", ".join(
            f"{key}: {as_text(document.meta.get(key))} → {as_text(meta[key])}" for key in meta
        )
        what = Message("Changed the metadata of %(name)s: %(changes)s", name=name, changes=told)
        audit.record(project, user, what)
    if "withdrawn" in changes:
        withdraw(
            project=project, user=user, documents=[document.pk], withdrawn=changes["withdrawn"]
        )


def _change_metadata(project: Project, document: Document, changes: Mapping[str, Any]) -> None:
    removed = {key for key, value in changes.items() if value is None}
    has_moved = False
    for parts in chunks(parts_of([document.pk]).only("meta", "domain"), 200):
        moved = []
        for part in parts:
            part.meta = {k: v for k, v in (part.meta | dict(changes)).items() if k not in removed}
            moved += [part.pk] if part.domain != domain_in(part.meta) else []
            part.domain = domain_in(part.meta)
        with recounting_documents(project, moved):
            Document.objects.bulk_update(parts, ["meta", "domain"])
        has_moved |= bool(moved)
    if has_moved:
        _note_edit(project, [document])
        if _has_work([document]):
            training.rescore(project=project)  # Scores are given by domain too.


@transaction.atomic
def withdraw(*, project: Project, user: User, documents: Sequence[int], withdrawn: bool) -> int:
    """Or restores them. Nothing is deleted. Gives the number that have changed."""
    project.lock()
    changing = [each for each in documents_by_id(project, documents) if each.withdrawn != withdrawn]
    if not changing:
        return 0
    parts = parts_of([each.pk for each in changing]).order_by()
    parts.update(withdrawn=withdrawn)
    _note_edit(project, changing)
    if withdrawn:
        # They leave the desks, and keep their places in the queue. A late answer is still stored.
        held = project.vacancies.filter(item__sentence__document__in=parts.values("pk"))
        held.filter(assignment__is_check=True).delete()
        held.exclude(assignment=None).update(assignment=None, free_at=timezone.now())
        select_again(project=project)
    audit.record(project, user, _told(changing, withdrawn))
    survey_again(project)
    if _has_work(changing):
        training.forget_withdrawn_labels(project=project)
    trains_by_itself = project.auto_train_characters and project.versions.exists()
    if trains_by_itself and _has_work(changing, batch__purpose=Purpose.SEED):
        training.train_if_possible(project=project)
    return len(changing)


def _told(documents: Sequence[Document], withdrawn: bool) -> Message:
    count, names = len(documents), ", ".join(document.name for document in documents[:_MOST_NAMED])
    names += ", …" * (count > _MOST_NAMED)
    if withdrawn:
        return Message("Withdrew documents (%(count)s): %(names)s", count=count, names=names)
    return Message("Restored documents (%(count)s): %(names)s", count=count, names=names)


def _note_edit(project: Project, documents: Sequence[Document]) -> None:
    uploads = project.uploads.filter(pk__in={document.upload_id for document in documents})
    uploads.update(edits=F("edits") + 1)


def _has_work(documents: Sequence[Document], **terms: str) -> bool:
    parts = parts_of([document.pk for document in documents]).order_by().values("pk")
    return Item.objects.filter(
        sentence__document__in=parts, current__isnull=False, **terms
    ).exists()
