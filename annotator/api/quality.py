from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from rest_framework.response import Response

from annotator.annotation.assigning import unreachable_items
from annotator.annotation.serializers import ReceiptSerializer
from annotator.annotation.splits import items_of
from annotator.common.api import operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Project, Role
from annotator.quality import cases, consistency, selectors, students
from annotator.quality import serializers as shapes
from annotator.quality.agreement import agreement_report
from annotator.quality.checks import known_answers, without_checks
from annotator.quality.models import Variation
from annotator.quality.sending_back import (
    Work,
    ask_about_inner_spans,
    ask_about_label,
    count_to_send_back,
    send_back,
)
from annotator.workflows import review


class ReviewEndpoint(ProjectEndpoint):
    role = Role.REVIEWER

    def listed(self, rows: QuerySet, describe: Callable[[Any], dict[str, Any]]) -> Response:
        return self.page_of(rows, lambda page: [describe(row) for row in page])


class Waiting(ReviewEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """What waits for a reviewer, and which students get no check items for want of any."""
        return selectors.review_counts(self.project) | {
            "known_answers": known_answers(self.project).count(),
            "without_checks": [member.pk for member in without_checks(self.project)],
        }


class Unreachable(ReviewEndpoint):
    @operation(paged=True)
    def get(self) -> Response:
        """The sentences that want another answer, although every member has met them."""
        waiting = unreachable_items(self.project).select_related("sentence", "batch")
        return self.listed(waiting, cases.summary)


class Disputes(ReviewEndpoint):
    @operation(query=shapes.SetFilterSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> Response:
        """The sentences whose answers differ from each other, or from an adjudication."""
        disputed = selectors.disputes(self.project, data["set"])
        return self.listed(disputed.select_related("sentence", "batch"), cases.summary)


class SentenceReview(ReviewEndpoint):
    @operation()
    def get(self, sentence_id: int) -> dict[str, Any]:
        """Any sentence with its versions, their differences and the `base_revision` to rule on."""
        return cases.case(self.project, cases.find_sentence(self.project, sentence_id))

    @operation(takes=shapes.AdjudicationSerializer, gives=ReceiptSerializer)
    def put(self, sentence_id: int, data: dict[str, Any]) -> object:
        """Adjudicate. From a stale base the spans are kept as a conflict, and overwrite nothing."""
        sentence = cases.find_sentence(self.project, sentence_id)
        return review.adjudicate(project=self.project, user=self.user, sentence=sentence, **data)


class Return(ReviewEndpoint):
    @operation(takes=shapes.ReturnSerializer, gives=None)
    def post(self, sentence_id: int, data: dict[str, Any]) -> None:
        """Put a drawn sentence back in the students' queue."""
        item = items_of(self.project).get(sentence=sentence_id)
        review.return_to_queue(project=self.project, user=self.user, item=item, **data)


class Mending(ReviewEndpoint):
    @operation(takes=shapes.MendingSerializer, status=201)
    def post(self, sentence_id: int, data: dict[str, Any]) -> dict[str, Any]:
        """Cut the sentence and its neighbours anew, keeping the work. Gives the new sentences."""
        sentence = cases.find_sentence(self.project, sentence_id)
        new = review.mend(project=self.project, user=self.user, sentence=sentence, **data)
        return {"sentences": [{"id": each.pk, "text": each.text} for each in new]}


class Flags(ReviewEndpoint):
    @operation(query=shapes.FlagFilterSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> Response:
        """Skipped and flagged sentences that wait for a reviewer, newest first."""
        flags = selectors.all_flags if data["all"] else selectors.open_flags
        return self.listed(cases.with_flag_details(flags(self.project)), cases.flag)


class OneFlag(ReviewEndpoint):
    @operation(gives=None)
    def delete(self, flag_id: int) -> None:
        """Take a flag off the list, and leave its sentence as it is."""
        review.close_flag(flag=self.project.flags.get(pk=flag_id), user=self.user)


class FlagAnswer(ReviewEndpoint):
    @operation(takes=shapes.FlagAnswerSerializer, gives=None)
    def put(self, flag_id: int, data: dict[str, Any]) -> None:
        """Answer a flag's student, and take it off the list."""
        review.close_flag(flag=self.project.flags.get(pk=flag_id), user=self.user, **data)


class MyFlags(ProjectEndpoint):
    role = Role.STUDENT

    @operation(paged=True)
    def get(self) -> Response:
        """The caller's skips and flags with what came of them, newest first."""
        own = selectors.own_flags(self.project, self.user)
        return self.page_of(own, lambda page: list(map(cases.own_flag, page)))


class Agreement(ReviewEndpoint):
    @operation(query=shapes.SetFilterSerializer)
    def get(self, data: dict[str, Any]) -> dict[str, Any]:
        """Span F and Krippendorff's alpha between students, by label and by pair."""
        return agreement_report(self.project, data["set"])


class Students(ReviewEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """Each student's accuracy, pace and planted errors passed, and what singles them out."""
        return {"students": students.student_report(self.project)}


class SendBack(ReviewEndpoint):
    @operation(takes=shapes.SendBackSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Queue again the sentences that rest on one member's answer alone."""
        return send_back(_work_in(self.project, data), user=self.user, note=data["note"])


class SendBackPreview(ReviewEndpoint):
    @operation(takes=shapes.SendBackSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, int]:
        """How many sentences that would be. Refused if there is none."""
        return {"sentences": count_to_send_back(_work_in(self.project, data))}


def _work_in(project: Project, data: dict[str, Any]) -> Work:
    author = project.memberships.get(pk=data["author"])
    reader = project.memberships.get(pk=data["reader"] or author.pk)
    return Work(author, reader, data["since"], until=timezone.now())


class LabelQueue(ProjectEndpoint):
    @operation(takes=shapes.LabelRequestSerializer, gives=JobSerializer, status=202)
    def post(self, label_id: int, data: dict[str, Any]) -> Job:
        """Queue the work that was done before the label was added, to be checked for it."""
        return ask_about_label(label=self.project.labels.get(pk=label_id), user=self.user, **data)


class InnerSpanQueue(ProjectEndpoint):
    @operation(takes=shapes.LabelRequestSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Queue the work that was done while nesting was off, to be checked for inner spans."""
        return ask_about_inner_spans(project=self.project, user=self.user, **data)


class Consistency(ReviewEndpoint):
    @operation(takes=shapes.ConsistencyRequestSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Make a new consistency report, which replaces the last."""
        return consistency.start_report(project=self.project, user=self.user, **data)


class Variations(ReviewEndpoint):
    @operation(gives=shapes.VariationSerializer, paged=True)
    def get(self) -> QuerySet[Variation]:
        """The strings that the last report found tagged in different ways."""
        return consistency.variations(consistency.latest_report(self.project))


class Doubts(ReviewEndpoint):
    @operation(paged=True)
    def get(self) -> Response:
        """The corrections that the last report's models doubt, and that nobody has changed."""
        doubts = consistency.open_doubts(consistency.latest_report(self.project))
        return self.listed(doubts, consistency.describe_doubt)


class MyFeedback(ReviewEndpoint):
    role = Role.STUDENT

    @operation(paged=True)
    def get(self) -> Response:
        """What reviewers changed in the caller's seed sentences, and why; newest first."""
        return self.listed(selectors.feedback_for(self.project, self.user), cases.feedback)


project_urlpatterns = [
    path("review/", Waiting.as_view()),
    path("review/disputes/", Disputes.as_view()),
    path("review/sentences/<id:sentence_id>/", SentenceReview.as_view()),
    path("review/sentences/<id:sentence_id>/return/", Return.as_view()),
    path("review/sentences/<id:sentence_id>/mending/", Mending.as_view()),
    path("review/unreachable/", Unreachable.as_view()),
    path("labels/<id:label_id>/queue/", LabelQueue.as_view()),
    path("inner-spans/queue/", InnerSpanQueue.as_view()),
    path("review/flags/", Flags.as_view()),
    path("review/flags/<id:flag_id>/", OneFlag.as_view()),
    path("review/flags/<id:flag_id>/answer/", FlagAnswer.as_view()),
    path("my-flags/", MyFlags.as_view()),
    path("review/agreement/", Agreement.as_view()),
    path("review/students/", Students.as_view()),
    path("review/send-backs/", SendBack.as_view()),
    path("review/send-backs/preview/", SendBackPreview.as_view()),
    path("review/consistency/", Consistency.as_view()),
    path("review/consistency/strings/", Variations.as_view()),
    path("review/consistency/doubts/", Doubts.as_view()),
    path("my-feedback/", MyFeedback.as_view()),
]
