"""The guideline with its history and editor, students' questions, and rulings."""

from django.http import HttpRequest

from annotator.annotation.models import Purpose
from annotator.common.messages import localised
from annotator.guideline import rendering, rulings, selectors
from annotator.guideline.models import GuidelineVersion, Question, Ruling
from annotator.guideline.serializers import ChoicesSerializer, SubjectSerializer
from annotator.guideline.touching import touched_by
from annotator.projects.models import Membership, Role
from frontend.views.pages import Context, page_of, project_page
from frontend.views.search import checked_query
from frontend.views.touched import is_choosing, touched_lines
from models_engine.messages import Refusal
from models_engine.text.spans import Span

_MOST_ALIKE = 50


def _text_of(version: GuidelineVersion) -> Context:
    labels = selectors.labels_of(version.project)
    return {"version": version, "sections": rendering.sections_of(version.text, labels)}


def shown_question(question: Question, labels: rendering.Labels) -> Context:
    purpose = Purpose(question.assignment.item.batch.purpose)
    return {
        "question": question,
        "spans": [Span(question.start, question.end, question.label or "?")],
        "answer": rendering.html_of(question.answer, labels),
        "badge": "" if purpose == Purpose.SEED else purpose.label,
    }


@project_page(Role.STUDENT, "guideline/guideline.html")
def guideline(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    history = project.guideline_versions.select_related("author").defer("markdown")
    return _text_of(selectors.current_version(project)) | {
        "page": page_of(request, history, 15),
        "unanswered": selectors.questions_for(membership).filter(answered_at=None).count(),
    }


@project_page(Role.STUDENT, "guideline/version.html")
def version(request: HttpRequest, membership: Membership, number: int) -> Context:
    project = membership.project
    shown = project.guideline_versions.get(number=number)
    context = _text_of(shown) | {"changes": selectors.changes_since(number - 1, shown)}
    ruling = Ruling.objects.filter(version=shown).first()
    if ruling and membership.reviews:
        context |= {"ruling": ruling, "job": ruling.job}
        try:
            given = checked_query(request, ChoicesSerializer)["choices"]
            context["choices"] = choices = given if given.ticks else rulings.choices_of(ruling)
            touched = rulings.still_touched(ruling, choices)
            context["touched"] = touched_lines(request, touched, choices)
        except Refusal as refusal:
            context["problem"] = localised(refusal.message)
    return context


@project_page(Role.SUPERVISOR, "guideline/edit.html")
def edit(request: HttpRequest, membership: Membership, number: int) -> Context:
    """Starting from an old version brings it back."""
    return _text_of(membership.project.guideline_versions.get(number=number))


@project_page(Role.STUDENT, "guideline/questions.html")
def questions(request: HttpRequest, membership: Membership) -> Context:
    asked, answered = selectors.questions_for(membership), "answered" in request.GET
    listed = asked.filter(answered_at__isnull=not answered)
    page = page_of(request, listed.order_by("-answered_at", "id"), 20)
    labels = selectors.labels_of(membership.project)
    return {"page": page, "answered": answered, "rows": [shown_question(q, labels) for q in page]}


@project_page(Role.SUPERVISOR, "guideline/ruling.html")
def new_ruling(request: HttpRequest, membership: Membership, question_id: int = 0) -> Context:
    project = membership.project
    labels = selectors.labels_of(project)
    context: Context = {"text": request.GET.get("text", ""), "example": request.GET.get("example")}
    if question_id:
        question = selectors.questions_of(project).get(pk=question_id)
        alike = selectors.open_questions(project).filter(
            assignment__item__sentence__text__contains=question.text
        )
        others = [q for q in alike.exclude(pk=question_id)[:_MOST_ALIKE] if q.text == question.text]
        context["asked"] = [shown_question(q, labels) for q in (question, *others)]
        context["text"] = request.GET.get("text", question.text[:200])
    try:
        subject = checked_query(request, SubjectSerializer) | {"text": context["text"].strip()}
        if not is_choosing(request):
            subject["questions"] = [row["question"].pk for row in context.get("asked", ())]
        context |= {"choices": subject["choices"], "answering": subject["questions"]}
        touched = touched_by(project, **subject)
        context["touched"] = touched_lines(request, touched, subject["choices"])
    except Refusal as refusal:
        context["problem"] = localised(refusal.message)
    return context
