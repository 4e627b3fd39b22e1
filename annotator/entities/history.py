"""Writes entities so that their former state is kept, and brings that state back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.entities.models import OPENING, Alias, Change, Entity, FormerState, Link
from annotator.entities.selectors import ref_key
from annotator.projects import audit
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal
from models_engine.text.folding import fold


@dataclass
class State:
    """All that can be said of an entity."""

    name: str
    label: str
    ref: str = ""
    note: str = ""
    aliases: dict[str, bool] = field(default_factory=dict)
    """Each with whether it feeds the highlights."""
    homonym: int = 0
    """0 takes the next number."""
    removed: bool = False
    merged_into_id: int | None = None

    @classmethod
    def of(cls, entity: Entity) -> "State":
        aliases = {alias.text: alias.highlights for alias in entity.aliases.all()}
        return cls(
            *(entity.name, entity.label, entity.ref, entity.note, aliases),
            *(entity.homonym, entity.removed, entity.merged_into_id),
        )

    def add_aliases(self, aliases: Mapping[str, bool]) -> None:
        for text, highlights in aliases.items():
            self.aliases[text] = highlights or self.aliases.get(text, False)

    def set_on(self, entity: Entity) -> Entity:
        for name, value in vars(self).items():
            if name != "aliases":
                setattr(entity, name, value)
        entity.ref_key = ref_key(self.ref)
        return entity

    def alias_rows(self, entity: Entity) -> list[Alias]:
        owner = {"project_id": entity.project_id, "entity_id": entity.pk}
        return [
            Alias(text=text, folded=folded, opening=folded[:OPENING], highlights=feeds, **owner)
            for text, feeds in ({self.name: True} | self.aliases).items()
            for folded in [fold(text)]
        ]


def begin_change(project: Project, user: User | None, title: Message, path: str = "") -> Change:
    """Call with the project locked."""
    audit.record(project, user, title)
    return project.entity_changes.create(author=user, title=title, path=path)


def store(change: Change, state: State, entity: Entity | None = None) -> Entity:
    """Without an entity, creates one."""
    # As pairs, since PostgreSQL keeps no order among an object's keys.
    before = entity and asdict(was := State.of(entity)) | {"aliases": list(was.aliases.items())}
    if not state.homonym:
        namesakes = change.project.entities.filter(
            removed=False, name=state.name, label=state.label
        )
        state.homonym = namesakes.aggregate(last=Max("homonym", default=0))["last"] + 1
    entity = _write(entity or Entity(project=change.project), state)
    change.states.get_or_create(entity=entity, defaults={"state": before})
    return entity


def _write(entity: Entity, state: State) -> Entity:
    state.set_on(entity).save()
    Alias.objects.filter(entity=entity).delete()
    Alias.objects.bulk_create(state.alias_rows(entity))
    return Entity.objects.get(pk=entity.pk)


@transaction.atomic
def undo_change(*, change: Change, user: User) -> Change:
    project = change.project
    project.lock()
    change.refresh_from_db()
    if change.undone_at:
        return change
    since = FormerState.objects.filter(entity__in=change.states.values("entity"), change__gt=change)
    if later := project.entity_changes.filter(
        pk__in=since.values("change"), undone_at=None
    ).first():
        raise Refusal(
            "A later change touched the same entities. Undo it first: %(change)s",
            change=later.title,
        )
    created = change.states.filter(state__isnull=True)
    project.entities.filter(pk__in=created.values("entity")).update(removed=True)
    for former in change.states.filter(state__isnull=False).select_related("entity"):
        facts = dict(former.state or {})
        _write(former.entity, State(aliases=dict(facts.pop("aliases")), **facts))
    for link_id, entity_id in change.moved_links:
        Link.objects.filter(pk=link_id).update(entity=entity_id)
    change.undone_at = timezone.now()
    change.save(update_fields=["undone_at"])
    audit.record(project, user, Message("Undid: %(change)s", change=change.title))
    return change
