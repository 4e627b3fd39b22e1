"""The list of documents, and the page on which one is edited."""

from django.http import HttpRequest

from annotator.annotation.document_list import describe_documents
from annotator.annotation.life import annotators
from annotator.corpus.finding import as_text, find_documents
from annotator.corpus.selectors import documents_of
from annotator.corpus.serializers import DocumentQuerySerializer
from annotator.projects.models import Membership, Role
from frontend.views.pages import Context, page_of, project_page


@project_page(Role.REVIEWER, "documents/documents.html")
def documents(request: HttpRequest, membership: Membership) -> Context:
    project, asked = membership.project, DocumentQuerySerializer(data=request.GET)
    query = dict(asked.validated_data) if asked.is_valid() else {}
    members = list(annotators(project).select_related("user"))
    member_id = query.pop("member", None)
    holder = next((each.user_id for each in members if each.pk == member_id), None)
    page = page_of(request, find_documents(project, holder=holder, **query))
    rows = [_with_texts(row) for row in describe_documents(project, page)]
    return {
        "page": page,
        "rows": rows,
        "query": query | {"member": member_id},
        "problem": asked.errors,
        "is_filtered": any(value not in (None, "") for value in [holder, *query.values()]),
        "members": members,
        "keys": sorted({key for row in rows for key, _ in row["meta"]}),
    }


@project_page(Role.SUPERVISOR, "documents/document.html")
def edit(request: HttpRequest, membership: Membership, document_id: int) -> Context:
    project = membership.project
    [row] = describe_documents(project, [documents_of(project).get(pk=document_id)])
    return {"document": _with_texts(row)}


def _with_texts(row: Context) -> Context:
    meta = [(key, as_text(value)) for key, value in row["meta"].items() if value is not None]
    return row | {"meta": meta}
