"""Reading the counts. `following` brings them up to date first."""

from collections.abc import Sequence
from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotator.common.paging import Counted
from annotator.corpus.models import Document
from annotator.entities.linking import Linker
from annotator.names.counting import index_of
from annotator.names.models import Appearance, Name
from annotator.names.pieces import names_holding
from annotator.projects.models import Project


class Order(models.TextChoices):
    COUNT = "count", _("The commonest first")
    DOCUMENTS = "documents", _("In most documents first")
    CHECKED = "checked", _("The least checked first")
    DISAGREEMENTS = "disagreements", _("Most disagreements first")
    TEXT = "text", _("By name")


_COLUMNS: dict[str, tuple[str, ...]] = {
    Order.COUNT: ("-count", "text", "label"),
    Order.DOCUMENTS: ("-documents", "id"),
    Order.CHECKED: ("share_checked", "-count", "id"),
    Order.DISAGREEMENTS: ("-disagreements", "id"),
    Order.TEXT: ("text", "label"),
}
"""Each is the order of an index."""


def listed(
    project: Project, *, label: str = "", search: str = "", order: str = ""
) -> QuerySet[Name] | Counted:
    names = names_holding(project, search) if search else project.names.all()
    names = names.order_by(*_COLUMNS[order or Order.COUNT])
    if label:
        names = names.filter(label=label)
    if search:
        return names
    sizes = index_of(project).sizes
    return Counted(names, sizes.get(label, 0) if label else sum(sizes.values()))


def with_entities(project: Project, names: Sequence[Name]) -> list[dict[str, Any]]:
    """Each with the entities that have it as an alias."""
    linker = Linker(project, texts=[name.text for name in names], documents=())
    return [vars(name) | {"entities": linker.candidates(name.text, name.label)} for name in names]


def appearances_of(name: Name) -> Counted:
    return Counted(name.appearances.order_by("document"), name.documents)


def with_documents(name: Name, appearances: Sequence[Appearance]) -> list[dict[str, Any]]:
    """Each with what a person has settled for the name in that document."""
    ids = [appearance.document for appearance in appearances]
    titles = dict(Document.objects.filter(pk__in=ids).values_list("pk", "name"))
    linker = Linker(name.project, texts=[name.text], documents=ids)
    return [
        {
            "id": appearance.document,
            "name": titles.get(appearance.document, ""),
            "count": appearance.count,
            "settled": linked is not None,
            "entity": linked and linked.entity,
        }
        for appearance in appearances
        for linked in [linker.in_document(appearance.document, name.text, name.label)]
    ]
