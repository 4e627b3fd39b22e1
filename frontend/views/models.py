"""The comparison of models, and the project's word lists."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from annotator.annotation.highlighting import highlight_status
from annotator.annotation.splits import DEV, HELD_OUT, TEST
from annotator.brought.selectors import classifier_status, language_model_status
from annotator.planning.judging import has_chosen_seeds
from annotator.projects.models import Membership, Project, Role
from annotator.tagging.drivers import Driver
from annotator.training.outside import MAX_OUTPUT_BYTES
from annotator.training.selectors import comparison
from annotator.training.teaching import MOST_TAUGHT_CHARACTERS
from frontend.templatetags.display import model_title
from frontend.views.pages import Context, project_page
from models_engine.llm.endpoints import FILE_NAME
from models_engine.travel.zips import LARGEST_ZIP

SET_TITLES = {TEST: _("Test set"), DEV: _("Dev set"), HELD_OUT: _("Held-out corrections")}
LAYER_TITLES = {"outer": _("Outer"), "inner": _("Inner")}


def comparison_table(project: Project, wanted: str | None) -> Context:
    """The systems' scores on the wanted set, or else on the most telling one that has any."""
    systems = comparison(project)
    available = [name for name in SET_TITLES if any(name in row["scores"] for row in systems)]
    on = wanted if wanted in available else next(iter(available), None)
    labels = project.label_names()
    layers = LAYER_TITLES if any("inner" in row["scores"].get(on, ()) for row in systems) else {}

    def scored(row: dict[str, Any]) -> dict[str, Any]:
        score = row["scores"].get(on)
        # Where neither side has an inner span, all spans are outer ones.
        by_group = [({"outer": score} | (score or {})).get(layer) for layer in layers]
        by_group += [score["labels"].get(label) if score else None for label in labels]
        title = row["title"] if row["kind"] == "outside" else model_title(row["title"])
        parts = [scored(part) for part in row.get("components", ())]
        return row | {"title": title, "score": score, "by_group": by_group, "components": parts}

    rows = [scored(row) for row in systems]
    sample: dict[str, Any] = next(
        (row["score"] for row in rows if row["score"] and "partial" not in row["score"]), {}
    )
    domains = list(sample.get("domains", ()))
    for row in rows:
        row["by_domain"] = [(row["score"] or {}).get("domains", {}).get(name) for name in domains]
    return {
        "on": on,
        "sets": [(name, SET_TITLES[name]) for name in available],
        "groups": [*layers.values(), *labels],
        "rows": rows,
        "sentences": sample.get("sentences"),
        "domains": domains if len(domains) > 1 else [],
        "has_versions": any("version" in row for row in systems),
        "selected_corrected": on == HELD_OUT and has_chosen_seeds(project),
    }


@project_page(Role.SUPERVISOR, "project/models.html")
def models(request: HttpRequest, membership: Membership) -> Context:
    return {
        "comparison": comparison_table(membership.project, request.GET.get("on")),
        "highlights": highlight_status(membership.project),
        "tagger_panels": [
            (f"frontend/parts/{engine}.html", status)
            for engine, driver in Driver.by_engine.items()
            if (status := driver.panel_status(membership.project))
        ],
        "largest_file": MAX_OUTPUT_BYTES,
        "largest_model": LARGEST_ZIP,
        "classifier": classifier_status(membership.project),
        "language_model": language_model_status(membership.project),
        "label_names": membership.project.label_names(),
        "endpoints_file": FILE_NAME,
        "most_taught": MOST_TAUGHT_CHARACTERS,
    }


@project_page(Role.SUPERVISOR, "project/word_lists.html")
def word_lists(request: HttpRequest, membership: Membership) -> Context:
    return {}
