"""Text in and out: uploads with their preview, and exports."""

from collections import Counter
from datetime import datetime
from functools import lru_cache

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from annotator.annotation.alone import works_alone
from annotator.corpus.models import Upload
from annotator.corpus.selectors import uploads_of
from annotator.exchange.export_files import available_exports, described_estimate, summary_of
from annotator.planning.accuracy import corpus_accuracy
from annotator.projects.models import Membership, Project, Role
from frontend.views.pages import Context, page_of, project_page
from models_engine.formats.reading import FORMATS
from models_engine.formats.writing import OUTPUTS

_MOST_DOMAINS = 50
_USES = {
    Upload.Role.CORPUS: _("Text to annotate"),
    Upload.Role.SEED: _("Corrected text to learn from (seed set)"),
    Upload.Role.DEV: _("Corrected text to choose models by (dev set)"),
    Upload.Role.TEST: _("Corrected text to report scores on (test set)"),
}


@lru_cache(maxsize=4096)
def _documents_by_domain(upload: Upload, *state: datetime | int) -> dict[str, int]:
    """This reads all the upload's rows, so once for each `state`. A date tells reused ids apart."""
    return dict(
        upload.documents.filter(withdrawn=False)
        .exclude(domain="")
        .values_list("domain")
        .annotate(Count("pk"))
    )


def _domains(project: Project) -> list[str]:
    documents: Counter[str] = Counter()
    for upload in project.uploads.filter(published=True):
        documents.update(
            _documents_by_domain(upload, upload.created_at, upload.characters, upload.edits)
        )
    return sorted(domain for domain, _count in documents.most_common(_MOST_DOMAINS))


@project_page(Role.SUPERVISOR, "project/corpus.html")
def corpus(request: HttpRequest, membership: Membership) -> Context:
    return {
        "page": page_of(request, uploads_of(membership.project).order_by("-id")),
        "roles": _USES.items(),
        "is_alone": works_alone(membership.project),
        "largest_file": settings.MAX_UPLOAD_BYTES,
    }


@project_page(Role.SUPERVISOR, "project/preview.html")
def preview(request: HttpRequest, membership: Membership, import_id: int) -> Context | HttpResponse:
    project = membership.project
    upload = uploads_of(project).get(pk=import_id)
    if upload.published:
        return redirect("corpus", project.pk)
    found = upload.findings
    labels = project.label_names()
    is_all_mapped = all(entry["becomes"] is not None for entry in found.get("labels", ()))
    chosen = {name for name, value in upload.options.items() if value}
    unused = {*found.get("unused_labels", ()), *upload.options.get("unchecked_labels", ())}
    return {
        "upload": upload,
        "found": found,
        "is_ready": upload.state == Upload.State.PREVIEWED and is_all_mapped,
        "label_names": labels,
        "files": [f | {"format": FORMATS.get(f["format"], "")} for f in found.get("files", ())],
        "asked": chosen.union(found.get("questions", ())),
        "unused_labels": [label for label in labels if label in unused],
        "roles": _USES.items(),
        "formats": FORMATS.items(),
    }


@project_page(Role.SUPERVISOR, "project/export.html")
def export(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    estimate = corpus_accuracy(project)
    return {
        "formats": [(name, writer.title) for name, writer in OUTPUTS.items()],
        "domains": _domains(project),
        "estimate": estimate and described_estimate(estimate),
        "exports": [(each, summary_of(each)) for each in available_exports(project)],
    }
