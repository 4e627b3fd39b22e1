"""A document as running text. For reviewers: a student would see the answers to blind work."""

from django.http import HttpRequest
from django.urls import reverse

from annotator.corpus.models import Document
from annotator.corpus.selectors import documents_of
from annotator.projects.models import Membership, Role
from annotator.quality.cases import find_sentence, successors
from frontend.views.desk import editor_setup
from frontend.views.pages import Context, project_page


def _page(membership: Membership, document: Document, target: int | None = None) -> Context:
    setup = editor_setup(membership) | {
        "document": document.pk,
        "withdrawn": document.withdrawn,
        "target": target,
        "pages": reverse("dashboard", args=[membership.project_id]),
    }
    return {"document": document, "setup": setup, "own_store": "reading"}


@project_page(Role.REVIEWER, "reading/reading.html")
def document(request: HttpRequest, membership: Membership, document_id: int) -> Context:
    return _page(membership, documents_of(membership.project).get(pk=document_id))


@project_page(Role.REVIEWER, "reading/reading.html")
def sentence_in_document(request: HttpRequest, membership: Membership, sentence_id: int) -> Context:
    sentence = find_sentence(membership.project, sentence_id)
    part = Document.objects.only("part_of").get(pk=sentence.document_id)
    whole = documents_of(membership.project).get(pk=part.whole_id)
    return _page(membership, whole, successors(sentence)[0].pk)
