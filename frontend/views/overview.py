"""A project's first page: what to do next, how good the corpus is, and who is doing what."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.annotation.alone import works_alone
from annotator.annotation.highlighting import highlight_status
from annotator.annotation.progress import batch_progress
from annotator.planning.next_steps import first_steps, next_steps
from annotator.planning.outlook import Outlook
from annotator.planning.team import team_at_work
from annotator.projects.models import Membership, Project, Role
from frontend.views.batches import titled
from frontend.views.models import comparison_table
from frontend.views.pages import Context, project_page

_STEP_PAGES = {
    "upload": (_("Upload text"), "corpus", ""),
    "add_people": (_("Add people"), "people", ""),
    "draw": (_("Hand out a batch"), "batches", ""),
    "correct": (_("Correct at the desk"), "desk", ""),
    "draw_test_set": (_("Set test text aside"), "batches", "#evaluation"),
    "draw_dev_set": (_("Set dev text aside"), "batches", "#evaluation"),
    "adjudicate": (_("Decide them"), "review", ""),
    "tag_unreachable": (_("Show"), "unreachable", ""),
    "answer_questions": (_("Read the questions"), "questions", ""),
    "unpin": (_("All versions"), "models", ""),
    "export": (_("Export"), "export", ""),
}
_STEP_JOBS = {
    "train": (_("Train a model"), "training-runs/"),
    "measure_curve": (_("Measure the curve"), "curve-runs/"),
}
_THINNEST_BAR = 0.005


@project_page(Role.STUDENT, "overview/overview.html")
def overview(request: HttpRequest, membership: Membership) -> Context | HttpResponse:
    project = membership.project
    if not membership.supervises:
        return redirect("desk", project.pk)
    figures, comparison = Outlook(project).estimates(), comparison_table(project, None)
    return figures | {
        "next_steps": [
            _linked(project, step) | {"text": text} for step, text in next_steps(project)
        ],
        "first_steps": [
            _linked(project, step) | {"is_done": is_done} for step, is_done in first_steps(project)
        ],
        "parts": _parts(figures["labour"]),
        "comparison": comparison,
        "in_use": next((row for row in comparison["rows"] if row["live"] and row["score"]), None),
        "highlights": highlight_status(project),
        "is_alone": works_alone(project),
        "members": team_at_work(project),
        "batches": [
            titled(batch)
            for batch in batch_progress(project)
            if batch["corrected_sentences"] + batch["skipped"] < batch["sentences"]
        ],
    }


def _linked(project: Project, step: str) -> Context:
    """With the page where it is done, or the job that does it."""
    row: Context = {"step": step}
    if step in _STEP_PAGES:
        row["action"], page, anchor = _STEP_PAGES[step]
        row["url"] = reverse(page, args=[project.pk]) + anchor
    elif step in _STEP_JOBS:
        row["action"], row["route"] = _STEP_JOBS[step]
    return row


def _parts(labour: Context) -> Context | None:
    """The corpus, as people's part and the machine's."""
    if (by_machine := labour["saved_share"]) is None:
        return None
    by_people = 1 - by_machine
    return {
        "people_share": by_people,
        "people_width": by_people and max(by_people, _THINNEST_BAR),
        "machine_share": by_machine,
        "machine_characters": round(by_machine * labour["corpus_characters"]),
    }
