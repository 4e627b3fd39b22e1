from typing import Any

from django.urls import path

from annotator.annotation.serializers import ReceiptSerializer
from annotator.common.api import operation
from annotator.corpus.selectors import documents_of
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role
from annotator.quality.cases import find_sentence
from annotator.reading.presenting import present
from annotator.reading.serializers import MarkingSerializer, PlaceSerializer
from annotator.reading.stretches import RunningText
from annotator.workflows import review


class DocumentText(ProjectEndpoint):
    role = Role.REVIEWER

    @operation(query=PlaceSerializer)
    def get(self, document_id: int, data: dict[str, Any]) -> dict[str, Any]:
        """A few pages of a document, sentence by sentence with their tags; at first, its start."""
        text = RunningText(documents_of(self.project).get(pk=document_id))
        if "at" in data:
            stretch = text.at(text.sentence(data["at"]))
        elif "after" in data:
            stretch = text.after(text.sentence(data["after"]))
        elif "before" in data:
            stretch = text.before(text.sentence(data["before"]))
        else:
            stretch = text.at_share(data.get("share", 0) / 1000)
        return present(self.project, text, stretch)


class SentenceReading(ProjectEndpoint):
    role = Role.REVIEWER

    @operation(takes=MarkingSerializer, gives=ReceiptSerializer)
    def put(self, sentence_id: int, data: dict[str, Any]) -> object:
        """Mark a sentence as read, with these tags. From a stale base, nothing is overwritten."""
        sentence = find_sentence(self.project, sentence_id)
        return review.mark_as_read(project=self.project, user=self.user, sentence=sentence, **data)


project_urlpatterns = [
    path("documents/<id:document_id>/text/", DocumentText.as_view()),
    path("sentences/<id:sentence_id>/reading/", SentenceReading.as_view()),
]
