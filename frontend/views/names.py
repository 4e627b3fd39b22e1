"""The list of names, the proposed ones, and the register of entities."""

from typing import Any

from django.http import HttpRequest
from rest_framework.serializers import Serializer

from annotator.common.messages import localised
from annotator.entities import selectors as register
from annotator.entities.importing import ImportRegister
from annotator.entities.linking import Linker
from annotator.entities.serializers import EntityQuerySerializer
from annotator.names import counting, proposing, selectors
from annotator.names.following import PAGE_SECONDS, bring_up_to_date
from annotator.names.serializers import NameQuerySerializer
from annotator.projects.models import Membership, Role
from frontend.views.pages import Context, page_of, project_page
from frontend.views.search import checked_query
from models_engine.formats.register import LARGEST_FILE
from models_engine.messages import Refusal

_LATEST_CHANGES = 20


def _filtered(request: HttpRequest, shape: type[Serializer]) -> dict[str, Any]:
    try:
        return {"filters": checked_query(request, shape)}
    except Refusal as refusal:
        return {"filters": {}, "problem": localised(refusal.message)}


@project_page(Role.REVIEWER, "names/names.html")
def names(request: HttpRequest, membership: Membership) -> Context:
    project, context = membership.project, _filtered(request, NameQuerySerializer)
    is_counting = not bring_up_to_date(project, PAGE_SECONDS)
    page = page_of(request, selectors.listed(project, **context["filters"]))
    page.object_list = selectors.with_entities(project, list(page))
    return context | {
        "page": page,
        "orders": selectors.Order.choices,
        "is_counting": is_counting,
        "counted": is_counting and counting.share_counted(project),
    }


@project_page(Role.REVIEWER, "names/proposed.html")
def proposed(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    bring_up_to_date(project, PAGE_SECONDS)
    return {
        "job": proposing.propose_if_due(project=project, user=membership.user),
        "page": page_of(request, proposing.open_proposals(project)),
    }


@project_page(Role.REVIEWER, "names/entities.html")
def entities(request: HttpRequest, membership: Membership) -> Context:
    project, context = membership.project, _filtered(request, EntityQuerySerializer)
    last_import = project.jobs.filter(kind=ImportRegister.name).first()
    changes = list(project.entity_changes.select_related("author")[:_LATEST_CHANGES])
    is_old = last_import and changes and changes[0].created_at > last_import.created_at
    return context | {
        "page": page_of(request, register.listed(project, **context["filters"])),
        "changes": changes,
        "last_import": None if is_old else last_import,
        "is_importing": last_import and last_import.is_unfinished,
        "largest_file": LARGEST_FILE,
    }


@project_page(Role.REVIEWER, "names/entity.html")
def entity(request: HttpRequest, membership: Membership, entity_id: int) -> Context:
    project = membership.project
    entity = project.entities.get(pk=entity_id)
    bring_up_to_date(project, PAGE_SECONDS)
    highlights = dict(entity.aliases.values_list("text", "highlights"))
    counted = {n.text: n for n in project.names.filter(text__in=highlights, label=entity.label)}
    linker = Linker(project, texts=highlights, documents=())
    others = {
        text: [other for other in linker.candidates(text, entity.label) if other != entity]
        for text in highlights
    }
    changes = project.entity_changes.filter(states__entity=entity).select_related("author")
    return {
        "entity": entity,
        "address": register.address_of(entity.ref),
        "other_names": "\n".join(text for text in highlights if text != entity.name),
        "aliases": [
            {"text": text, "highlights": feeds, "name": counted.get(text), "others": others[text]}
            for text, feeds in highlights.items()
        ],
        "rivals": list(dict.fromkeys(other for found in others.values() for other in found)),
        "changes": changes[:_LATEST_CHANGES],
    }
