"""The reviewer's pages, and what students see of reviewers' work."""

import random
from collections.abc import Callable
from typing import Any

from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from annotator.annotation.assigning import unreachable_items
from annotator.annotation.life import annotators
from annotator.annotation.models import Flag, Item, Purpose, Revision
from annotator.projects.models import Membership, Role
from annotator.quality import cases, consistency, mending, selectors
from annotator.quality.agreement import agreement_report
from annotator.quality.checks import without_checks
from annotator.quality.students import student_report
from frontend.views.desk import labels_for_editor
from frontend.views.pages import Context, page_of, project_page

_PICKING_KEYS = "JKUI"
_PICKING_KEYS_IF_NESTED = "JKUH"
"""There the editor needs I."""
_RECENT_REASONS = 30


def _chosen_set(request: HttpRequest) -> str:
    purpose = request.GET.get("set", "")
    return purpose if purpose in Purpose.values else ""


def _set_filter(request: HttpRequest) -> Context:
    return {"sets": Purpose.choices, "chosen_set": _chosen_set(request)}


def _described(request: HttpRequest, rows: QuerySet, describe: Callable[[Any], Context]) -> Page:
    page = page_of(request, rows, size=30)
    page.object_list = [describe(row) for row in page]
    return page


@project_page(Role.REVIEWER, "review/disputes.html")
def disputes(request: HttpRequest, membership: Membership) -> Context:
    disputed = selectors.disputes(membership.project, _chosen_set(request))
    page = page_of(request, disputed.select_related("sentence", "batch", "current"), size=30)
    # Reviewers who begin at different places do not rule on the same sentences.
    place = random.randrange(page.paginator.count or 1)
    return _set_filter(request) | {"page": page, "first": disputed[place:].first()}


@project_page(Role.REVIEWER, "review/adjudication.html")
def adjudication(request: HttpRequest, membership: Membership, sentence_id: int) -> Context:
    project, purpose = membership.project, _chosen_set(request)
    sentence = cases.find_sentence(project, sentence_id)
    case = cases.case(project, sentence)
    keys = _PICKING_KEYS_IF_NESTED if project.nested else _PICKING_KEYS
    for version, key in zip(case["versions"], keys, strict=False):
        version["key"] = key
    for version in (*case["versions"], *case["history"]):
        version["title"] = Revision.Kind(version["kind"]).label
    following = None
    if case["status"] in Item.IN_REVIEW:
        later = selectors.next_dispute(project, purpose, after=case["item"])
        following = (
            reverse("adjudication", args=[project.pk, later], query={"set": purpose})
            if later
            else reverse("review", args=[project.pk])
        )
    decisions = membership.user.revisions.filter(
        kind=Revision.Kind.ADJUDICATION, item__batch__project=project
    )
    reasons = decisions.exclude(note="").order_by("-id").values_list("note", flat=True)
    editing = ("text", "spans", "candidates", "word_ends", "label_scores", "base_revision")
    return _set_filter(request) | {
        "case": case,
        "flags": [_with_titles(flag) for flag in case["flags"]],
        "status": case["status"] and Item.Status(case["status"]).label,
        "set_title": case["set"] and Purpose(case["set"]).label,
        "following": following,
        "reasons": list(dict.fromkeys(reasons[:_RECENT_REASONS])),
        "lines": "\n".join(map(mending.as_line, mending.surroundings(sentence))),
        "setup": {
            "sentence": {name: case[name] for name in editing} | {"nested": project.nested},
            "versions": [version["spans"] for version in case["versions"]],
            "labels": labels_for_editor(project),
            "naming": project.naming.version,
        },
    }


def _with_titles(flag: Context) -> Context:
    return flag | {
        "reason_title": Flag.Reason(flag["reason"]).label,
        "status_title": Item.Status(flag["status"]).label,
    }


@project_page(Role.REVIEWER, "review/flags.html")
def flags(request: HttpRequest, membership: Membership) -> Context:
    show_all = "all" in request.GET
    rows = (selectors.all_flags if show_all else selectors.open_flags)(membership.project)
    page = _described(request, cases.with_flag_details(rows), lambda a: _with_titles(cases.flag(a)))
    return _set_filter(request) | {"page": page, "show_all": show_all}


@project_page(Role.REVIEWER, "review/unreachable.html")
def unreachable(request: HttpRequest, membership: Membership) -> Context:
    waiting = unreachable_items(membership.project).select_related("sentence", "batch")
    return _set_filter(request) | {"page": page_of(request, waiting, size=30)}


@project_page(Role.REVIEWER, "review/agreement.html")
def agreement(request: HttpRequest, membership: Membership) -> Context:
    report = agreement_report(membership.project, _chosen_set(request))
    used = {label for pair in report["pairs"] for label in pair["labels"]}
    labels = [name for name in membership.project.label_names(with_archived=True) if name in used]
    for row in (report, *report["pairs"]):
        row["cells"] = [row, *(row["labels"].get(label) for label in labels)]
    pairs = sorted(report["pairs"], key=lambda pair: 1 if pair["f"] is None else pair["f"])
    return _set_filter(request) | {
        "report": report,
        "columns": labels,
        "page": page_of(request, pairs),
    }


@project_page(Role.REVIEWER, "review/students.html")
def students(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    return _set_filter(request) | {
        "students": sorted(student_report(project), key=lambda row: not row["findings"]),
        "without_checks": without_checks(project),
        "readers": annotators(project).select_related("user"),
    }


@project_page(Role.REVIEWER, "review/doubts.html")
def doubts(request: HttpRequest, membership: Membership) -> Context:
    report = consistency.latest_report(membership.project)
    return _set_filter(request) | {
        "report": report,
        "last_job": consistency.last_report_job(membership.project),
        "page": _described(request, consistency.open_doubts(report), consistency.describe_doubt),
    }


@project_page(Role.STUDENT, "review/feedback.html")
def my_feedback(request: HttpRequest, membership: Membership) -> Context:
    overruled = selectors.feedback_for(membership.project, membership.user)
    return {"page": _described(request, overruled, cases.feedback)}
