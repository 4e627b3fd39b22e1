"""Starting previews and imports, and undoing an import."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.annotation.batches import withdraw_batch
from annotator.annotation.jobs import CORPUS_LANE
from annotator.annotation.models import Flag, Item, Revision
from annotator.common.files import keep_upload
from annotator.corpus.models import Upload, UploadReport
from annotator.exchange.drawn_sentences import give_back_items
from annotator.exchange.importing import Import, Preview, RemoveUpload, UploadJob
from annotator.exchange.missing_rows import FindMissingRows, ImportMissingRows
from annotator.exchange.recovering import RecoverSources
from annotator.exchange.snapshot import JOBS_WITH_SNAPSHOTS
from annotator.jobs.models import Job, Step
from annotator.jobs.services import enqueue
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.projects.shown_names import shown_name
from annotator.training.run import TrainingRun
from annotator.training.services import forget_withdrawn_labels
from models_engine.messages import Message, Refusal
from models_engine.text.spans import unknown_label


def upload_file(
    *, project: Project, user: User | None, file: UploadedFile, role: str, **how: Any
) -> Job:
    path = keep_upload(file, max_bytes=settings.MAX_UPLOAD_BYTES)
    with transaction.atomic():
        project.lock()
        upload = project.uploads.create(name=str(file.name), path=path, role=role, created_by=user)
        return read_upload(upload=upload, user=user, role=role, **how)


@transaction.atomic
def read_upload(
    *,
    upload: Upload,
    user: User | None,
    role: str | None = None,
    preview: bool = False,
    **options: Any,
) -> Job:
    """Previews or imports a file that is on the server, with `ReadingSerializer`'s options."""
    _claim(upload)
    if upload.published:
        raise Refusal("%(file)s has been imported already.", file=upload.name)
    labels = upload.project.label_names()
    for label in options.get("unchecked_labels", ()):
        if label not in labels:
            raise Refusal(unknown_label(label, labels))
    upload.role, upload.options = role or upload.role, options
    UploadReport.objects.filter(upload=upload).delete()
    if preview:
        return _start(Preview, upload, user, Message("Preview %(file)s", file=upload.name))
    return _start(Import, upload, user, Message("Import %(file)s", file=upload.name))


def _claim(upload: Upload) -> None:
    upload.project.lock()
    upload.refresh_from_db()
    if upload.is_being_read:
        raise Refusal("%(file)s is being read. Try again when that has ended.", file=upload.name)


def _start(kind: type[UploadJob], upload: Upload, user: User | None, title: Message) -> Job:
    params = {"upload": upload.pk}
    job = upload.job = enqueue(kind, project=upload.project, user=user, title=title, params=params)
    upload.save()
    return job


def complete_earlier_imports() -> None:
    """Looks for what earlier releases left out. It does nothing once every upload is looked at."""
    unchecked = Upload.objects.filter(missing_rows=None)
    for project in Project.objects.filter(hidden=False, pk__in=unchecked.values("project")):
        title = Message("Check earlier imports for missing rows")
        enqueue(FindMissingRows, project=project, user=None, title=title, merge=True)
    lacking = Upload.objects.filter(lacks_sources=True)
    for project in Project.objects.filter(hidden=False, pk__in=lacking.values("project")):
        title = Message("Recover the documents' names and sources")
        enqueue(RecoverSources, project=project, user=None, title=title, merge=True)


@transaction.atomic
def import_missing_rows(*, upload: Upload, user: User) -> Job:
    _claim(upload)
    if not (upload.published and upload.missing_rows):
        raise Refusal("No rows of %(file)s are missing.", file=upload.name)
    title = Message("Import the missing rows of %(file)s", file=upload.name)
    return _start(ImportMissingRows, upload, user, title)


@transaction.atomic
def do_without_missing_rows(*, upload: Upload, user: User) -> None:
    _claim(upload)
    if upload.missing_rows:
        what = Message(
            "Did without the missing rows of %(file)s: %(count)s.",
            file=upload.name,
            count=upload.missing_rows,
        )
        audit.record(upload.project, user, what)
        upload.missing_rows = 0
        upload.save()


@transaction.atomic
def remove_upload(*, upload: Upload, user: User) -> Job:
    """Hides the upload's text at once, and leaves the deleting to a job."""
    _claim(upload)
    if upload.published:
        _withdraw(upload)
    upload.removed = True
    return _start(RemoveUpload, upload, user, Message("Remove %(file)s", file=upload.name))


def _withdraw(upload: Upload) -> None:
    project = upload.project
    readers = Q(job__lane__in=[CORPUS_LANE, TrainingRun.lane]) | Q(
        job__kind__in=JOBS_WITH_SNAPSHOTS
    )
    steps = Step.objects.filter(readers, job__project=project, job__state__in=Job.UNFINISHED)
    if steps.exists() or upload.pending_opinions.exists():
        raise Refusal("Another job is reading the corpus. Try again when it has ended.")
    for later in project.uploads.filter(published=True).order_by("-id"):
        if upload.pk in later.builds_on:
            raise Refusal(
                "%(later)s repeats text of %(file)s, and would lose it. Undo that import first.",
                later=later.name,
                file=upload.name,
            )
    give_back_items(upload)
    items = Item.objects.filter(Q(sentence__block__upload=upload) | Q(batch__upload=upload))
    # First, so that no student takes one of these sentences after we have looked.
    project.vacancies.filter(item__in=items).delete()
    _refuse_if_built_upon(upload, items)
    upload.published, upload.missing_rows = False, 0
    upload.documents.filter(withdrawn=True).update(withdrawn=False)  # Or it would count twice.
    for batch in upload.batches.exclude(number=None):
        withdraw_batch(batch)
        forget_withdrawn_labels(project=project)


def _refuse_if_built_upon(upload: Upload, items: QuerySet[Item]) -> None:
    project, revisions = upload.project, Revision.objects.filter(item__in=items)
    assignments = project.assignments.filter(item__in=items)
    imported = Q(kind=Revision.Kind.IMPORT)
    if (
        revisions.exclude(imported).exclude(kind=Revision.Kind.EDIT).exists()
        or Flag.objects.filter(assignment__in=assignments).exists()
    ):
        raise Refusal(
            "People have worked on %(file)s, so it cannot be undone. You can withdraw its "
            "documents instead.",
            file=upload.name,
        )
    if assignment := assignments.order_by("pk").first():
        raise Refusal(
            "%(file)s cannot be undone: some of its sentences have been on the desk of %(name)s, "
            "whose answers may still arrive. You can withdraw its documents instead.",
            file=upload.name,
            name=shown_name(assignment.user),
        )
    if (
        revisions.exclude(imported).exists()
        or project.span_fixes.filter(sentence__block__upload=upload).exists()
    ):
        raise Refusal(
            "%(file)s cannot be undone: a bulk fix was made in its sentences, and the record of "
            "that is kept. You can withdraw its documents instead.",
            file=upload.name,
        )
    others = revisions.filter(withdrawn=False).exclude(item__batch__upload=upload)
    if other := others.order_by("pk").last():
        raise Refusal(
            "%(later)s repeats text of %(file)s, and would lose it. Undo that import first.",
            later=other.upload.name if other.upload else "",
            file=upload.name,
        )
