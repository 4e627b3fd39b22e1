"""When to stop, and the error browser."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from annotator.planning.error_lists import FoundError, browsable_systems, error_list
from annotator.planning.outlook import Outlook
from annotator.projects.models import Membership, Role
from frontend.templatetags.display import model_title
from frontend.views.models import SET_TITLES
from frontend.views.pages import Context, page_of, project_page
from models_engine.scoring.errors import Kind

KIND_TITLES = {
    Kind.MISSED: _("Missed"),
    Kind.SPURIOUS: _("Spurious"),
    Kind.WRONG_TYPE: _("Wrong type"),
    Kind.WRONG_BOUNDARY: _("Wrong boundary"),
}
_CONTEXT_CHARACTERS = 12


@project_page(Role.SUPERVISOR, "project/outlook.html")
def outlook(request: HttpRequest, membership: Membership) -> Context:
    found = Outlook(membership.project, request.GET.get("engine"), request.GET.get("on")).to_json()
    curves = found["curves"]
    chosen = next((c for c in curves if c["label"] == request.GET.get("label")), curves[0])
    others = [] if chosen["label"] else [curve for curve in curves[1:] if curve["points"]]
    return {
        "outlook": found,
        "accuracy": found["accuracy"],
        "labour": found["labour"],
        "chosen": chosen,
        "chart": {"chosen": chosen, "others": others},
        "others": others,
        "sets": [(name, SET_TITLES[name]) for name in found["sets"]],
        "rows": _table_rows(curves),
    }


def _table_rows(curves: list[dict[str, Any]]) -> list[Context]:
    """A row for each point, and one for the end of the forecast; a cell for each curve."""
    by_size = [
        {row["characters"]: row for row in (*curve["points"], *curve["forecast"][-1:])}
        for curve in curves
    ]
    return [
        row | {"is_forecast": "model" not in row, "cells": [rows.get(size) for rows in by_size]}
        for size, row in by_size[0].items()
    ]


@project_page(Role.SUPERVISOR, "project/errors.html")
def errors(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    filters = {name: request.GET.get(name, "") for name in ("kind", "label", "domain")}
    names = list(browsable_systems(project).values_list("name", flat=True))
    model = request.GET.get("model", "")
    found = error_list(project, model if model in names else "", **filters)
    page = page_of(request, found.errors)
    return {
        "found": found,
        "filters": filters,
        "models": [(name, model_title(name)) for name in names],
        "kinds": [(kind, KIND_TITLES[kind], count) for kind, count in found.counts.items()],
        "total": sum(found.counts.values()),
        "page": page,
        "rows": [_excerpt(error) for error in page],
    }


def _excerpt(found: FoundError) -> Context:
    error = found.error
    start, end = max(error.start - _CONTEXT_CHARACTERS, 0), error.end + _CONTEXT_CHARACTERS
    before, after = "…" * (start > 0), "…" * (end < len(found.text))
    shift = len(before) - start
    return {
        "sentence": found.sentence_id,
        "kind": KIND_TITLES[error.kind],
        "domain": found.domain,
        "text": before + found.text[start:end] + after,
        "gold": [span.shifted(shift) for span in error.gold],
        "predicted": [span.shifted(shift) for span in error.predicted],
    }
