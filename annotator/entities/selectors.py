"""Reading the register."""

import re
from collections import Counter, defaultdict

from django.db.models import Q, QuerySet

from annotator.entities.models import Alias, Entity
from annotator.projects.models import Project
from models_engine.formats.links import Entry, Identity
from models_engine.text.folding import fold

_WIKIDATA = re.compile(
    r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/|wd:|wikidata:)?(q\d+)"
)


def entities_of(project: Project) -> QuerySet[Entity]:
    return project.entities.filter(removed=False)


def has_entities(project: Project) -> bool:
    return entities_of(project).exists()


def aliases_in(project: Project) -> QuerySet[Alias]:
    return project.aliases.filter(entity__removed=False)


def listed(project: Project, *, label: str = "", search: str = "") -> QuerySet[Entity]:
    entities = entities_of(project).order_by("name", "id").prefetch_related("aliases")
    if label:
        entities = entities.filter(label=label)
    if search:
        named = project.aliases.filter(folded__contains=fold(search)).values("entity")
        entities = entities.filter(Q(pk__in=named) | Q(ref_key=ref_key(search)))
    return entities


def ref_key(ref: str) -> str:
    """Q198211 is the same as its address at Wikidata."""
    found = _WIKIDATA.fullmatch(ref.strip().lower())
    return found[1].upper() if found else ref.strip()


def address_of(ref: str) -> str:
    """Where a reader's browser can look it up, if anywhere."""
    if re.fullmatch(r"Q\d+", key := ref_key(ref)):
        return f"https://www.wikidata.org/wiki/{key}"
    return ref if ref.startswith(("http://", "https://")) else ""


def identity_among(entity: Entity, namesakes: int) -> Identity:
    """As exports give it. `namesakes` counts the entities of its name and label, itself too."""
    homonym = entity.homonym if namesakes > 1 and not entity.ref else 0
    return Identity(entity.name, entity.label, entity.ref, homonym)


def register_of(project: Project) -> list[Entry]:
    texts = defaultdict(list)
    for entity_id, text in aliases_in(project).values_list("entity", "text"):
        texts[entity_id].append(text)
    entities = list(entities_of(project).order_by("id"))
    namesakes = Counter((entity.name, entity.label) for entity in entities)
    return [
        Entry(
            identity_among(entity, namesakes[entity.name, entity.label]),
            tuple(text for text in texts[entity.pk] if text != entity.name),
            entity.note,
        )
        for entity in entities
    ]
