from typing import Any

from django.db.models import QuerySet
from django.urls import path

from annotator.api.annotation import AssignmentEndpoint
from annotator.common.api import operation
from annotator.corpus.selectors import documents_of, sentences_of
from annotator.entities import history, importing, selectors, services
from annotator.entities import serializers as shapes
from annotator.entities.models import Change, Entity
from annotator.entities.settling import settle_name
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint, require_role
from annotator.projects.models import Role
from annotator.workflows.links import Mentions, secret_among
from models_engine.formats.register import LARGEST_FILE


class RegisterEndpoint(ProjectEndpoint):
    role = Role.REVIEWER

    @property
    def who(self) -> dict[str, Any]:
        return {"project": self.project, "user": self.user}

    def with_secrets(self, data: dict[str, Any]) -> dict[str, Any]:
        texts = [data.get("name", ""), *data.get("names", ()), *data.get("aliases", ())]
        return self.who | data | {"secret": secret_among(self.project, texts)}


def _with_change(changed: services.Changed) -> Entity:
    changed.entity.change = changed.change.pk  # type: ignore[attr-defined]
    return changed.entity


class Entities(RegisterEndpoint):
    @operation(query=shapes.EntityQuerySerializer, gives=shapes.EntitySerializer, paged=True)
    def get(self, data: dict[str, Any]) -> QuerySet[Entity]:
        """The register, by name."""
        return selectors.listed(self.project, **data)

    @operation(takes=shapes.NewEntitySerializer, gives=shapes.ChangedEntitySerializer, status=201)
    def post(self, data: dict[str, Any]) -> Entity:
        """Add an entity. A mention links to it by an alias that no other entity has."""
        return _with_change(services.create_entity(**self.with_secrets(data)))


class OneEntity(RegisterEndpoint):
    @operation(gives=shapes.EntitySerializer)
    def get(self, entity_id: int) -> Entity:
        """One entity."""
        return selectors.entities_of(self.project).get(pk=entity_id)

    @operation(takes=shapes.NewEntitySerializer, gives=shapes.ChangedEntitySerializer)
    def patch(self, entity_id: int, data: dict[str, Any]) -> Entity:
        """Edit an entity. `aliases` replaces the list."""
        return _with_change(services.edit_entity(entity_id=entity_id, **self.with_secrets(data)))

    @operation(gives=None)
    def delete(self, entity_id: int) -> None:
        """Remove an entity. Its mentions keep their tags."""
        services.remove_entity(**self.who, entity_id=entity_id)


class Merge(RegisterEndpoint):
    @operation(takes=shapes.MergeSerializer, gives=shapes.ChangedEntitySerializer)
    def post(self, data: dict[str, Any]) -> Entity:
        """Make one entity of several names or entities."""
        return _with_change(services.merge(**self.with_secrets(data)))


class Split(RegisterEndpoint):
    @operation(takes=shapes.SplitSerializer, gives=shapes.ChangedEntitySerializer)
    def post(self, entity_id: int, data: dict[str, Any]) -> Entity:
        """Make an entity of some of this one's aliases. Gives the new one."""
        return _with_change(services.split(**self.who, entity_id=entity_id, **data))


class RegisterImports(RegisterEndpoint):
    largest_file = LARGEST_FILE

    @operation(takes=shapes.RegisterSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Add the entities of a table or a TEI file. `label` is for the rows that give none."""
        return importing.import_register(**self.who, **data)


class Changes(RegisterEndpoint):
    @operation(gives=shapes.EntityChangeSerializer, paged=True)
    def get(self) -> QuerySet[Change]:
        """The changes to the register, newest first."""
        return self.project.entity_changes.select_related("author")


class UndoChange(RegisterEndpoint):
    @operation(gives=shapes.EntityChangeSerializer)
    def post(self, change_id: int) -> Change:
        """Undo a merge, a split, an import or an edit."""
        change = self.project.entity_changes.get(pk=change_id)
        return history.undo_change(change=change, user=self.user)


class DocumentLink(RegisterEndpoint):
    @operation(takes=shapes.DocumentLinkSerializer, gives=None)
    def put(self, document_id: int, data: dict[str, Any]) -> None:
        """Say whom a name means throughout a document."""
        document = documents_of(self.project).get(pk=document_id)
        settle_name(membership=self.membership, document_id=document.pk, start=None, **data)


class SentenceEndpoint(RegisterEndpoint):
    def mentions(self, sentence_id: int) -> Mentions:
        sentence = sentences_of(self.project).get(pk=sentence_id)
        return Mentions.for_reviewer(self.membership, sentence)


class SentenceLinks(SentenceEndpoint):
    @operation(takes=shapes.LookUpSerializer, gives=shapes.LinkedSerializer, many=True)
    def post(self, sentence_id: int, data: dict[str, Any]) -> list[dict[str, Any]]:
        """The entity that each span names, and those that it might. Changes nothing."""
        return self.mentions(sentence_id).look_up(**data)


class SentenceLink(SentenceEndpoint):
    @operation(takes=shapes.MentionLinkSerializer, gives=shapes.LinkedSerializer)
    def put(self, sentence_id: int, data: dict[str, Any]) -> dict[str, Any]:
        """Say whom a name means: here, or throughout the document."""
        return self.mentions(sentence_id).settle(**data)


class DeskEndpoint(AssignmentEndpoint):
    @property
    def mentions(self) -> Mentions:
        membership = require_role(self.user, self.assignment.project_id, Role.STUDENT)
        return Mentions.at_desk(membership, self.assignment)


class DeskLinks(DeskEndpoint):
    @operation(takes=shapes.LookUpSerializer, gives=shapes.LinkedSerializer, many=True)
    def post(self, data: dict[str, Any]) -> list[dict[str, Any]]:
        """The same for one of the caller's sentences. One without highlights gets no entities."""
        return self.mentions.look_up(**data)


class DeskLink(DeskEndpoint):
    @operation(takes=shapes.MentionLinkSerializer, gives=shapes.LinkedSerializer)
    def put(self, data: dict[str, Any]) -> dict[str, Any]:
        """Say whom a name in one of the caller's sentences means. A reviewer's word stands."""
        return self.mentions.settle(**data)


urlpatterns = [
    path("assignments/<id:assignment_id>/links/look-up/", DeskLinks.as_view()),
    path("assignments/<id:assignment_id>/link/", DeskLink.as_view()),
]
project_urlpatterns = [
    path("entities/", Entities.as_view()),
    path("entities/merge/", Merge.as_view()),
    path("entities/imports/", RegisterImports.as_view()),
    path("entities/changes/", Changes.as_view()),
    path("entities/changes/<id:change_id>/undo/", UndoChange.as_view()),
    path("entities/<id:entity_id>/", OneEntity.as_view()),
    path("entities/<id:entity_id>/split/", Split.as_view()),
    path("documents/<id:document_id>/link/", DocumentLink.as_view()),
    path("sentences/<id:sentence_id>/links/look-up/", SentenceLinks.as_view()),
    path("sentences/<id:sentence_id>/link/", SentenceLink.as_view()),
]
