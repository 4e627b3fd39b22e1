"""Creating, editing, merging and splitting entities. Each act is one `Change`.

The `secret` strings are known from dev and test answers alone, and must feed no highlights.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from annotator.entities.history import State, begin_change, store
from annotator.entities.linking import Linker
from annotator.entities.models import Change, Entity
from annotator.entities.selectors import entities_of, ref_key
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal
from models_engine.text.spans import unknown_label


class Changed(NamedTuple):
    entity: Entity
    change: Change


def _locked(project: Project, entity_id: int) -> Entity:
    project.lock()
    return entities_of(project).get(pk=entity_id)


def _flagged(texts: Sequence[str], secret: Collection[str]) -> dict[str, bool]:
    return {text: text not in secret for text in texts}


def _check(project: Project, state: State, *own: Entity) -> None:
    if state.label not in (labels := project.label_names(with_archived=bool(own))):
        raise Refusal(unknown_label(state.label, labels))
    others = entities_of(project).filter(label=state.label).exclude(pk__in=[e.pk for e in own])
    if state.ref and (other := others.filter(ref_key=ref_key(state.ref)).first()):
        raise Refusal(
            "%(name)s has the ref %(ref)s already. Add this name to its aliases instead.",
            name=other.name,
            ref=state.ref,
        )


@transaction.atomic
def create_entity(
    *,
    project: Project,
    user: User,
    secret: Collection[str],
    aliases: Sequence[str] = (),
    **facts: Any,
) -> Changed:
    project.lock()
    state = State(aliases=_flagged([facts["name"], *aliases], secret), **facts)
    _check(project, state)
    change = begin_change(project, user, Message("Added the entity %(name)s", name=state.name))
    return Changed(store(change, state), change)


@transaction.atomic
def edit_entity(
    *, project: Project, user: User, entity_id: int, secret: Collection[str], **facts: Any
) -> Changed:
    """A former name stays as an alias, unless the aliases are given too."""
    entity = _locked(project, entity_id)
    before = State.of(entity)
    name = facts.get("name", before.name)
    flagged = _flagged([name, *facts.get("aliases", ())], secret)
    facts["aliases"] = flagged if "aliases" in facts else flagged | before.aliases
    state = replace(before, **facts)
    if (state.name, state.label) != (before.name, before.label):
        state.homonym = 0
    _check(project, state, entity)
    change = begin_change(project, user, Message("Edited the entity %(name)s", name=state.name))
    return Changed(store(change, state, entity), change)


@transaction.atomic
def remove_entity(*, project: Project, user: User, entity_id: int) -> None:
    entity = _locked(project, entity_id)
    change = begin_change(project, user, Message("Removed the entity %(name)s", name=entity.name))
    store(change, replace(State.of(entity), removed=True), entity)


@transaction.atomic
def merge(
    *,
    project: Project,
    user: User,
    label: str = "",
    names: Sequence[str] = (),
    entities: Sequence[int] = (),
    name: str = "",
    secret: Collection[str],
) -> Changed:
    """The first entity takes in the other entities, and the names as aliases."""
    project.lock()
    if len({*names}) + len({*entities}) < 2:
        raise Refusal("Choose at least two names or entities to merge.")
    chosen = [entities_of(project).get(pk=pk) for pk in entities]
    labels = {label, *(entity.label for entity in chosen)} - {""}
    if len(labels) != 1:
        raise Refusal("Only names with one and the same label can be merged. Relabel them first.")
    [label] = labels
    target, *absorbed = _entities_meant(project, chosen, names, label) or [None]
    state = State.of(target) if target else State(name or names[0], label)
    for entity in absorbed:
        _take_in(state, State.of(entity))
    state.add_aliases(_flagged([text for text in (name, *names) if text], secret))
    if name and name != state.name:
        state.name, state.homonym = name, 0
    _check(project, state, *filter(None, [target, *absorbed]))
    merged = "、".join(dict.fromkeys([*(entity.name for entity in chosen), *names]))
    title = Message("Merged %(names)s into %(name)s", names=merged[:300], name=state.name)
    change = begin_change(project, user, title)
    target = store(change, state, target)
    for entity in absorbed:
        store(change, replace(State.of(entity), removed=True, merged_into_id=target.pk), entity)
    return Changed(target, change)


def _entities_meant(
    project: Project, chosen: list[Entity], names: Sequence[str], label: str
) -> list[Any]:
    """An entity's own name brings it along. A mere alias, such as 丞相, may mean others too."""
    linker = Linker(project, texts=names, documents=())
    fitting = {text: linker.candidates(text, label) for text in names}
    only = [found[0] for found in fitting.values() if len(found) == 1]
    named = [entity for entity in only if entity.name in names]
    return list(dict.fromkeys([*chosen, *named] or only[:1]))


def _take_in(state: State, other: State) -> None:
    if state.ref and other.ref and ref_key(state.ref) != ref_key(other.ref):
        raise Refusal(
            "%(first)s and %(second)s have different refs. If they are one entity, remove a ref "
            "first.",
            first=state.name,
            second=other.name,
        )
    state.ref = state.ref or other.ref
    state.note = "\n".join(dict.fromkeys(filter(None, [state.note, other.note])))
    state.add_aliases(other.aliases)


@transaction.atomic
def split(*, project: Project, user: User, entity_id: int, aliases: Sequence[str]) -> Changed:
    """Those aliases become an entity of their own: the one that they were, if it was merged."""
    entity = _locked(project, entity_id)
    state, leaving = State.of(entity), list(dict.fromkeys(aliases))
    if not leaving or entity.name in leaving or not state.aliases.keys() >= set(leaving):
        raise Refusal("Choose some of the aliases of %(name)s to split off.", name=entity.name)
    former = entity.absorbed.filter(name__in=leaving, label=entity.label).last()
    other = State(leaving[0], entity.label)
    if former:
        other = State(former.name, former.label, former.ref, former.note)
        state.ref = "" if former.ref_key == entity.ref_key else state.ref
        state.note = state.note.removesuffix(former.note).removesuffix("\n")
    other.aliases = {text: state.aliases.pop(text) for text in leaving}
    title = Message("Split %(other)s from %(name)s", other=other.name, name=entity.name)
    change = begin_change(project, user, title)
    store(change, state, entity)
    new = store(change, other, former)
    settled = entity.links.filter(text__in=leaving, withdrawn=False)
    change.moved_links = list(settled.values_list("pk", "entity"))
    change.save(update_fields=["moved_links"])
    settled.update(entity=new)
    return Changed(new, change)
