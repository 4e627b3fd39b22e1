from typing import Any

from django.db.models import QuerySet
from django.urls import path

from annotator.api.annotation import AssignmentEndpoint
from annotator.common.api import operation
from annotator.concordance.presenting import describe
from annotator.guideline import questions, rendering, rulings, selectors, versions
from annotator.guideline import serializers as shapes
from annotator.guideline.models import GuidelineVersion, Question, Ruling
from annotator.guideline.touching import touched_by
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role


class Guideline(ProjectEndpoint):
    reading_role = Role.STUDENT

    @operation(gives=shapes.GuidelineSerializer)
    def get(self) -> GuidelineVersion:
        """The current version."""
        return selectors.current_version(self.project)

    @operation(takes=shapes.GuidelineEditSerializer, gives=shapes.GuidelineSerializer)
    def put(self, data: dict[str, Any]) -> GuidelineVersion:
        """Publish a new version."""
        return versions.edit(project=self.project, user=self.user, **data)


class Draft(ProjectEndpoint):
    open_when_archived = True

    @operation(takes=shapes.DraftSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, str]:
        """The `html` of some Markdown. Stores nothing."""
        return {"html": rendering.html_of(data["markdown"], selectors.labels_of(self.project))}


class Versions(ProjectEndpoint):
    role = Role.STUDENT

    @operation(gives=shapes.GuidelineVersionSerializer, paged=True)
    def get(self) -> QuerySet[GuidelineVersion]:
        """The guideline's history, newest first."""
        return self.project.guideline_versions.select_related("author").defer("markdown")


class OneVersion(ProjectEndpoint):
    role = Role.STUDENT

    @operation(gives=shapes.GuidelineSerializer)
    def get(self, number: int) -> GuidelineVersion:
        """A version, and what it changed."""
        return self.project.guideline_versions.get(number=number)


class News(ProjectEndpoint):
    open_when_archived = True
    role = Role.STUDENT

    @operation(gives=shapes.NewsSerializer)
    def get(self) -> dict[str, Any]:
        """Changes to the guideline, and answers, that the caller has not been shown."""
        return selectors.news_for(self.membership)

    @operation(takes=shapes.SeenSerializer, gives=None)
    def put(self, data: dict[str, Any]) -> None:
        """Say which of them the caller has now seen."""
        questions.mark_seen(membership=self.membership, **data)


class Ask(AssignmentEndpoint):
    @operation(takes=shapes.NewQuestionSerializer, gives=shapes.QuestionSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Question:
        """Ask about a range of one of the caller's sentences."""
        return questions.ask(assignment=self.assignment, **data)


class Questions(ProjectEndpoint):
    role = Role.STUDENT

    @operation(query=shapes.QuestionFilterSerializer, gives=shapes.QuestionSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> QuerySet[Question]:
        """Everyone's questions for reviewers; their own for students."""
        asked = selectors.questions_for(self.membership)
        return asked.filter(answered_at=None) if data["open"] else asked


class Answer(ProjectEndpoint):
    role = Role.REVIEWER

    @operation(takes=shapes.AnswerSerializer, gives=shapes.QuestionSerializer)
    def put(self, question_id: int, data: dict[str, Any]) -> Question:
        """Answer a question without changing the guideline."""
        asked = self.project.questions.filter(pk=question_id)
        questions.answer(questions=asked, user=self.user, text=data["answer"])
        return asked.get()


class Rulings(ProjectEndpoint):
    @operation(takes=shapes.NewRulingSerializer, gives=shapes.GuidelineRulingSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Ruling:
        """Add a rule as a new version, answer questions with it, and queue the work it touches."""
        return rulings.make_ruling(project=self.project, user=self.user, **data)


class TouchedWork(ProjectEndpoint):
    @operation(query=shapes.SubjectSerializer, gives=shapes.TouchedSerializer)
    def get(self, data: dict[str, Any]) -> dict[str, Any]:
        """The sentences that a ruling would queue now, those that it would spare, and why."""
        touched = touched_by(self.project, **data)
        lines: dict[bool, list[dict[str, Any]]] = {True: [], False: []}
        for finding in touched.findings:
            kinds = [kind.key for kind in finding.hits]
            lines[finding.is_queued].append(describe(finding.hit) | {"kinds": kinds})
        return {
            "text": touched.text,
            "kinds": [
                {
                    "key": k.key,
                    "title": k.title,
                    "sentences": n,
                    "queued": data["choices"].takes_kind(k),
                }
                for k, n in touched.kinds.items()
            ],
            "seed": lines[True],
            "spared": lines[False],
            "evaluation": [describe(hit) for hit in touched.evaluation],
        }


class Requeue(ProjectEndpoint):
    @operation(takes=shapes.ChoicesSerializer, gives=JobSerializer, status=202)
    def post(self, ruling_id: int, data: dict[str, Any]) -> Job:
        """Queue the seed sentences that a ruling still touches. Without choices, the last hold."""
        ruling = Ruling.objects.get(pk=ruling_id, version__project=self.project)
        return rulings.queue_touched(ruling=ruling, user=self.user, **data)


urlpatterns = [path("assignments/<id:assignment_id>/questions/", Ask.as_view())]
project_urlpatterns = [
    path("guideline/", Guideline.as_view()),
    path("guideline/preview/", Draft.as_view()),
    path("guideline/versions/", Versions.as_view()),
    path("guideline/versions/<id:number>/", OneVersion.as_view()),
    path("guideline/news/", News.as_view()),
    path("guideline/rulings/", Rulings.as_view()),
    path("guideline/rulings/<id:ruling_id>/queue/", Requeue.as_view()),
    path("guideline/touched/", TouchedWork.as_view()),
    path("questions/", Questions.as_view()),
    path("questions/<id:question_id>/answer/", Answer.as_view()),
]
