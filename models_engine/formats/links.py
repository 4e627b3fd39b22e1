"""What a span says about the entity that it names, and the register that describes entities."""

from typing import Any, NamedTuple

from models_engine.text.records import Record
from models_engine.text.spans import Span

ENTITY, REF, KB_ID = "entity", "ref", "kb_id"
HOMONYM = "homonym"
"""A number that tells apart entities with one name and label, where no ``ref`` does."""
UNLINKED = "unlinked"
"""Somebody has said that it is none of the entities that have this alias."""
LINK_KEYS = frozenset({ENTITY, REF, KB_ID, HOMONYM, UNLINKED})
TAGGED_BY = "tagged_by"
"""On a span only where that differs from its sentence's."""
PERSON, MODEL = "person", "model"


class Identity(NamedTuple):
    """Equal for the mentions of one entity. A file may give a `ref` without a name."""

    name: str
    label: str
    ref: str = ""
    homonym: int = 0


class Entry(NamedTuple):
    """An entity of a register."""

    identity: Identity
    aliases: tuple[str, ...] = ()
    """Besides its name."""
    note: str = ""


def plain_value(value: Any) -> str:
    """A file may give an id as a number, and anything at all under these keys."""
    return str(value) if type(value) in (str, int) else ""


def identity_of(span: Span) -> Identity | None:
    if not (keys := span.extra):
        return None
    name, ref, homonym = (
        plain_value(keys.get(ENTITY)),
        plain_value(keys.get(REF)),
        keys.get(HOMONYM),
    )
    if not (name or ref):
        return None
    return Identity(name, span.label, ref, homonym if type(homonym) is int and homonym > 0 else 0)


def keys_of(identity: Identity) -> dict[str, Any]:
    """The inverse of `identity_of`."""
    keys = {ENTITY: identity.name, REF: identity.ref, HOMONYM: identity.homonym}
    return {key: value for key, value in keys.items() if value}


def tagger_of(record: Record, span: Span) -> str:
    """`PERSON` or `MODEL`; empty where a file does not say."""
    said = span.extra.get(TAGGED_BY) or record.provenance.get(TAGGED_BY)
    return said if said in (PERSON, MODEL) else ""
