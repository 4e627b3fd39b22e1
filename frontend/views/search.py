"""The concordance, and the previews of a bulk fix and of queuing."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.http import urlencode
from django.utils.translation import gettext
from rest_framework.serializers import Serializer

from annotator.annotation.models import Item, Purpose
from annotator.annotation.splits import EVALUATION, IN_NO_SET
from annotator.common.messages import localised
from annotator.concordance import presenting, queuing
from annotator.concordance import serializers as shapes
from annotator.concordance.changes import Action, Outcome
from annotator.concordance.planning import plan_fix
from annotator.concordance.query import Hit, Source, Tagged
from annotator.concordance.searching import all_hits, page_of_hits
from annotator.projects.models import Membership, Role
from frontend.views.name_details import about_name, link_choices
from frontend.views.pages import Context, page_of, project_page
from models_engine.messages import Refusal

View = Callable[..., Context]
_FILTERS = tuple(shapes.QuerySerializer().fields)
_MOST_SHOWN = 50
_SOURCES = {value: title for value, title in Source.choices if value != Source.MODEL}


def checked_query(request: HttpRequest, shape: type[Serializer]) -> dict[str, Any]:
    """The address's parameters, read as the API reads them."""
    reader = shape(data=request.GET)
    if not reader.is_valid():
        problems = next(iter(reader.errors.values()))
        problem = problems[0] if isinstance(problems, list) else gettext("Choose again.")
        raise Refusal("This cannot be shown. %(problem)s", problem=str(problem))
    return reader.validated_data


def _given(request: HttpRequest, *names: str) -> dict[str, str]:
    return {name: request.GET[name] for name in names if request.GET.get(name)}


def _search_page(template: str) -> Callable[[View], Callable[..., Any]]:
    """A page that belongs to a search. A refusal is shown on it as `problem`."""

    def decorate(view: View) -> Callable[..., Any]:
        @wraps(view)
        def respond(request: HttpRequest, membership: Membership) -> Context:
            filters = _given(request, *_FILTERS)
            shared = {
                "filters": filters,
                "search": urlencode(filters),
                "chosen": request.GET.getlist("chosen"),
                "members": membership.project.memberships.select_related("user"),
                "sources": Source.choices,
                "ways": Tagged.choices,
                "sets": [*Purpose.choices, (IN_NO_SET, gettext("In no set"))],
                "actions": Action.choices,
            }
            try:
                return shared | view(request, membership)
            except Refusal as refusal:
                return shared | {"problem": localised(refusal.message)}

        return project_page(Role.REVIEWER, f"search/{template}")(respond)

    return decorate


def _captioned(row: dict[str, Any]) -> dict[str, Any]:
    if row["status"] == Item.Status.DISPUTED:
        caption: Promise | str = Item.Status.DISPUTED.label
    elif row["source"] == Source.ANSWER:
        caption = row["author_name"] or Item.Status.CORRECTED.label
    else:
        caption = _SOURCES.get(row["source"]) or gettext("Unread: the model")
    is_evaluation = row["set"] in EVALUATION
    return row | {"caption": caption, "badge": Purpose(row["set"]).label if is_evaluation else ""}


def rows_of(hits: list[Hit]) -> list[dict[str, Any]]:
    return [_captioned(presenting.describe(hit)) for hit in hits[:_MOST_SHOWN]]


@_search_page("search.html")
def search(request: HttpRequest, membership: Membership) -> Context:
    if not _given(request, *_FILTERS):
        return {}
    project, data = membership.project, checked_query(request, shapes.SearchSerializer)
    query, begin = shapes.query_from(project, data), shapes.position_from(data["cursor"])
    found = page_of_hits(project, query, begin=begin, size=_MOST_SHOWN)
    rows = zip(rows_of(found.hits), link_choices(project, found.hits), strict=True)
    return about_name(request, project, query) | {
        "rows": [row | {"choice": choice} for row, choice in rows],
        "next": found.next and str(found.next),
        "searched": found.searched,
        "full": _MOST_SHOWN,
    }


@_search_page("fix.html")
def fix_preview(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    change = shapes.change_from(project, checked_query(request, shapes.ChangeSerializer))
    preview = presenting.preview(plan_fix(project, change))
    return {
        "title": change.title,
        "preview": preview,
        "writes": any(preview["sentences"].values()),
        "fields": _given(request, *_FILTERS, "action", "new_label", "entity"),
        "groups": [
            (
                outcome,
                count,
                [_captioned(r) for r in preview["examples"] if r["outcome"] == outcome],
            )
            for outcome in Outcome
            if (count := preview["occurrences"][outcome])
        ],
    }


@_search_page("queue.html")
def queue_preview(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    query = shapes.query_from(project, checked_query(request, shapes.SelectionSerializer))
    count = len(queuing.sentences_to_queue(all_hits(project, query)))
    return {"count": count, "fields": _given(request, *_FILTERS)}


@project_page(Role.REVIEWER, "search/queued.html")
def queued(request: HttpRequest, membership: Membership, job_id: int) -> Context:
    return {"job": membership.project.jobs.get(pk=job_id, kind=queuing.QueueSentences.name)}


@project_page(Role.REVIEWER, "search/fixes.html")
def fixes(request: HttpRequest, membership: Membership) -> Context:
    return {"page": page_of(request, membership.project.fixes.select_related("author"), 20)}
