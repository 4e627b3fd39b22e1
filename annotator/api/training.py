from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework.response import Response

from annotator.common.api import operation
from annotator.common.files import attachment
from annotator.common.serializers import KeepingSerializer
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role
from annotator.tagging.models import ModelVersion, WordListFile
from annotator.tagging.selectors import live_layer
from annotator.tagging.taggers import tagger_of, working
from annotator.training import adopting, model_files, outside, services, word_lists
from annotator.training import serializers as shapes
from annotator.training.models import System
from annotator.training.selectors import comparison
from models_engine.lexicon.word_lists import LARGEST_FILE
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.messages import Refusal
from models_engine.text.spans import spans_to_json
from models_engine.travel.zips import LARGEST_ZIP


class TrainingRuns(ProjectEndpoint):
    @operation(takes=shapes.TrainingSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Train, score, re-annotate and publish. Requests during a run merge into one follow-up."""
        return services.start_training(project=self.project, user=self.user, **data)


class Models(ProjectEndpoint):
    largest_file = LARGEST_ZIP

    @operation(paged=True)
    def get(self) -> list[dict[str, Any]]:
        """Every version with its components, the baselines and outside systems, with scores."""
        return comparison(self.project)

    @operation(takes=shapes.UploadedModelSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Upload a downloaded model. It highlights until another proves better."""
        return adopting.upload_model(project=self.project, user=self.user, **data)


class LiveModel(ProjectEndpoint):
    @operation(takes=shapes.PinSerializer, gives=JobSerializer, status=202)
    def put(self, data: dict[str, Any]) -> Job:
        """Pin a version, or roll back to it, and re-annotate the corpus."""
        return services.pin(project=self.project, user=self.user, number=data["version"])


class ModelFile(ProjectEndpoint):
    @operation(gives=OpenApiTypes.BINARY)
    def get(self, number: int) -> FileResponse:
        """A version as a zip, for `zhuanming tag --model` or another project. It is then kept."""
        version, file = model_files.packed_model(project=self.project, number=number)
        return attachment(file, f"{version.title or version.name}.zip")


class OneModel(ProjectEndpoint):
    @operation(takes=KeepingSerializer, gives=KeepingSerializer)
    def patch(self, number: int, data: dict[str, Any]) -> ModelVersion:
        """Name a version, keep it, or let it be pruned again."""
        return model_files.describe_model(
            project=self.project, user=self.user, number=number, changes=data
        )

    @operation(gives=JobSerializer, status=202)
    def delete(self, number: int) -> Job:
        """Delete its files; its last scores stay. If it is live, the best other one takes over."""
        return model_files.delete_model(project=self.project, user=self.user, number=number)


class ModelLabelMap(ProjectEndpoint):
    @operation(takes=shapes.LabelMapSerializer, gives=JobSerializer, status=202)
    def put(self, number: int, data: dict[str, Any]) -> Job:
        """Change what an uploaded model's labels become. That makes a new version."""
        return adopting.remap_model(project=self.project, user=self.user, number=number, **data)


class Tag(ProjectEndpoint):
    open_when_archived = True
    role = Role.REVIEWER

    @operation(takes=shapes.TextsSerializer, gives=shapes.TaggedSerializer)
    def post(self, data: dict[str, Any]) -> Response:
        """Tag up to 100,000 characters with the live model. Nothing is stored."""
        if len(data) != 1:
            raise Refusal("Give either “text” or “texts”.")
        texts = data["texts"] if "texts" in data else [data["text"]]
        if sum(map(len, texts)) > shapes.MAX_TAGGED_CHARACTERS:
            raise Refusal(
                "A request may hold at most %(limit)s characters.",
                limit=shapes.MAX_TAGGED_CHARACTERS,
            )
        live, labels = live_layer(self.project).version, self.project.label_names()
        if (version := working(live)) != live:
            services.replace_lost_models(project=self.project)
        tagged = tagger_of(self.project, version).tag(texts)
        results = [
            {"text": text, "spans": spans_to_json(s for s in spans if s.label in labels)}
            for text, spans in zip(texts, tagged, strict=True)
        ]
        single = {"spans": results[0]["spans"]} if "text" in data else {}
        model = version.name if version else FIRST_HIGHLIGHTER
        return Response({"model": model, "results": results} | single)


class OutsideSystems(ProjectEndpoint):
    largest_file = outside.MAX_OUTPUT_BYTES

    @operation(takes=shapes.OutsideSystemSerializer, status=201)
    def post(self, data: dict[str, Any]) -> dict[str, Any]:
        """Add another system's output on the test set to the comparison."""
        system = outside.add_outside_system(project=self.project, user=self.user, **data)
        return _outside(system)


class OutsideLabelMap(ProjectEndpoint):
    @operation(takes=shapes.LabelMapSerializer)
    def put(self, system_id: int, data: dict[str, Any]) -> dict[str, Any]:
        """Change what some of its labels become, and score it again."""
        system = self.project.systems.get(pk=system_id, kind=System.Kind.OUTSIDE)
        return _outside(outside.remap_outside_system(system=system, user=self.user, **data))


def _outside(system: System) -> dict[str, Any]:
    return {name: getattr(system, name) for name in ("id", "name", "scores", "label_map")}


class OneOutsideSystem(ProjectEndpoint):
    @operation(gives=None)
    def delete(self, system_id: int) -> None:
        """Take it out of the comparison."""
        system = self.project.systems.get(pk=system_id, kind=System.Kind.OUTSIDE)
        outside.remove_outside_system(system=system, user=self.user)


class WordLists(ProjectEndpoint):
    largest_file = LARGEST_FILE

    @operation(gives=shapes.WordListSerializer, many=True)
    def get(self) -> QuerySet[WordListFile]:
        """The project's word and name lists."""
        return self.project.word_lists.filter(archived=False)

    @operation(takes=shapes.NewWordListSerializer, gives=shapes.WordListSerializer, status=201)
    def post(self, data: dict[str, Any]) -> WordListFile:
        """Add a list: one word a line, optionally with a frequency and a label."""
        return word_lists.add_word_list(project=self.project, user=self.user, **data)


class OneWordList(ProjectEndpoint):
    @operation(gives=None)
    def delete(self, list_id: int) -> None:
        """Stop using a list. Models that were trained with it keep their copy."""
        word_list = self.project.word_lists.get(pk=list_id, archived=False)
        word_lists.remove_word_list(word_list=word_list, user=self.user)


project_urlpatterns = [
    path("training-runs/", TrainingRuns.as_view()),
    path("models/", Models.as_view()),
    path("models/<id:number>/", OneModel.as_view()),
    path("models/<id:number>/label-map/", ModelLabelMap.as_view()),
    path("models/<id:number>/file/", ModelFile.as_view(), name="model-file"),
    path("live-model/", LiveModel.as_view()),
    path("tag/", Tag.as_view()),
    path("outside-systems/", OutsideSystems.as_view()),
    path("outside-systems/<id:system_id>/", OneOutsideSystem.as_view()),
    path("outside-systems/<id:system_id>/label-map/", OutsideLabelMap.as_view()),
    path("word-lists/", WordLists.as_view()),
    path("word-lists/<id:list_id>/", OneWordList.as_view()),
]
