from typing import Any

from django.urls import path

from annotator.brought import selectors, services
from annotator.brought import serializers as shapes
from annotator.brought.drivers import CLASSIFIER, LANGUAGE_MODEL, BroughtDriver
from annotator.common.api import operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.training.serializers import LabelMapSerializer


class _Brought(ProjectEndpoint):
    driver: BroughtDriver = CLASSIFIER

    @property
    def terms(self) -> dict[str, Any]:
        return {"driver": self.driver, "project": self.project, "user": self.user}


class _Removable(_Brought):
    @operation(gives=None)
    def delete(self) -> None:
        """Stop using the model. Its tags go; people's work and the models that it taught stay."""
        services.remove(**self.terms)


class Classifier(_Removable):
    @operation(gives=shapes.BroughtStatusSerializer)
    def get(self) -> dict[str, Any]:
        """The project's token-classification model, with its label mapping."""
        return selectors.classifier_status(self.project)

    @operation(takes=shapes.NewClassifierSerializer, gives=JobSerializer, status=202)
    def put(self, data: dict[str, Any]) -> Job:
        """Bring one from a folder or the Hugging Face hub, in place of any earlier one."""
        return services.bring_classifier(project=self.project, user=self.user, **data)


class LanguageModel(_Removable):
    driver = LANGUAGE_MODEL

    @operation(gives=shapes.LanguageModelStatusSerializer)
    def get(self) -> dict[str, Any]:
        """The administrator's endpoints, how much text they would be sent, and what has been."""
        return selectors.language_model_status(self.project)

    @operation(takes=shapes.NewLanguageModelSerializer, gives=JobSerializer, status=202)
    def put(self, data: dict[str, Any]) -> Job:
        """Agree to send the project's text to an endpoint, and have it highlight."""
        return services.bring_language_model(project=self.project, user=self.user, **data)


class Cap(ProjectEndpoint):
    @operation(takes=shapes.CapSerializer, gives=shapes.LanguageModelStatusSerializer)
    def put(self, data: dict[str, Any]) -> dict[str, Any]:
        """Raise or lower what the language model may spend."""
        services.change_cap(project=self.project, user=self.user, **data)
        return selectors.language_model_status(self.project)


class ClassifierLabelMap(_Brought):
    @operation(takes=LabelMapSerializer, gives=JobSerializer, status=202)
    def put(self, data: dict[str, Any]) -> Job:
        """Change what some of the model's labels become. That makes a new version."""
        return services.remap(**self.terms, **data)


class ClassifierLessons(_Brought):
    @operation(takes=shapes.LessonSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Have it label a sample of the corpus, which the project's own models then learn from."""
        return services.teach(**self.terms, **data)

    @operation(gives=None)
    def delete(self) -> None:
        """Later trainings do without its tags."""
        services.stop_teaching(**self.terms)


class LanguageModelLabelMap(ClassifierLabelMap):
    driver = LANGUAGE_MODEL


class LanguageModelLessons(ClassifierLessons):
    driver = LANGUAGE_MODEL


project_urlpatterns = [
    path("classifier/", Classifier.as_view()),
    path("classifier/label-map/", ClassifierLabelMap.as_view()),
    path("classifier/lessons/", ClassifierLessons.as_view()),
    path("language-model/", LanguageModel.as_view()),
    path("language-model/cap/", Cap.as_view()),
    path("language-model/label-map/", LanguageModelLabelMap.as_view()),
    path("language-model/lessons/", LanguageModelLessons.as_view()),
]
