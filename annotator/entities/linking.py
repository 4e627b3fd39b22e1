"""Which entity a mention names.

The first of these that speaks decides: a person, about this mention; the file that it came in;
a person, about its document; its alias, where only one entity of its label has that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.common.bulk import chunks
from annotator.corpus.models import Document
from annotator.corpus.selectors import whole_id
from annotator.entities.models import Alias, Entity
from annotator.entities.selectors import aliases_in, has_entities, identity_among, ref_key
from annotator.projects.models import Project
from models_engine.formats import links
from models_engine.formats.links import Identity
from models_engine.text.folding import fold
from models_engine.text.spans import Span

MENTION, FILE, DOCUMENT, ALIAS = "mention", "file", "document", "alias"


class Linked(NamedTuple):
    entity: Entity | None
    by: str
    """What decided; empty if nothing did."""
    candidates: Sequence[Entity]
    """The entities that have its string as an alias, and its label."""

    @property
    def is_ambiguous(self) -> bool:
        return not self.by and len(self.candidates) > 1


class Linker:
    """Reads the whole register, or only as much as some strings and documents need."""

    def __init__(
        self,
        project: Project,
        *,
        texts: Iterable[str] | None = None,
        documents: Collection[int] | None = None,
        only_by: int | None = None,
    ) -> None:
        """`documents` are the rows that the sentences name. `only_by` hides others' settlements."""
        self._project, self._is_empty = project, not has_entities(project)
        self._is_whole = texts is None
        self._entities: dict[int, Entity] = {}
        self._by_folded: dict[str, list[tuple[str, Entity]]] = defaultdict(list)
        self._by_ref: dict[str, list[Entity]] = defaultdict(list)
        self._candidates: dict[tuple[str, str], list[Entity]] = {}
        self._settled: dict[tuple[int, int | None, str, str], int | None] = {}
        self._wholes: dict[int, int] = {}
        if self._is_empty:
            return
        if texts is None:
            self._take_aliases(aliases_in(project))
            self._take_refs(project.entities.exclude(ref_key=""))
        for some in chunks(set(map(fold, texts or ()))):
            self._by_folded.update((key, []) for key in some)
            self._take_aliases(aliases_in(project).filter(folded__in=some))
        self._take_links(documents, only_by)

    def _take_aliases(self, aliases: QuerySet[Alias]) -> None:
        for alias in aliases.select_related("entity").iterator():
            entity = self._entities.setdefault(alias.entity_id, alias.entity)
            self._by_folded[alias.folded].append((alias.text, entity))

    def _take_refs(self, entities: QuerySet[Entity]) -> None:
        for key, pk in entities.order_by("removed", "id").values_list("ref_key", "pk"):
            if entity := self._standing_for(pk):
                self._by_ref[key].append(entity)

    def _take_links(self, documents: Collection[int] | None, only_by: int | None) -> None:
        settled = self._project.links.filter(withdrawn=False)
        parts = Document.objects.filter(project=self._project, part_of__isnull=False)
        if documents is not None:
            parts = Document.objects.filter(pk__in=documents)
        self._wholes = dict(parts.values_list("pk", whole_id()))
        if documents is not None:
            settled = settled.filter(document__in={*documents, *self._wholes.values()})
        if only_by:
            settled = settled.filter(author=only_by)
        for row in settled.values_list("document", "start", "text", "label", "entity"):
            self._settled[row[:4]] = row[4]

    def _standing_for(self, pk: int) -> Entity | None:
        """The entity itself, or the one that it was merged into."""
        while True:
            if pk not in self._entities:
                self._entities[pk] = Entity.objects.get(pk=pk)
            if not (entity := self._entities[pk]).merged_into_id:
                return None if entity.removed else entity
            pk = entity.merged_into_id

    def candidates(self, text: str, label: str) -> list[Entity]:
        """Another script or width serves only where no alias is written just so."""
        if self._is_empty:
            return []
        if (text, label) not in self._candidates:
            if (key := fold(text)) not in self._by_folded and not self._is_whole:
                self._by_folded[key] = []
                self._take_aliases(aliases_in(self._project).filter(folded=key))
            fitting = [pair for pair in self._by_folded.get(key, ()) if pair[1].label == label]
            exact = [pair for pair in fitting if pair[0] == text]
            self._candidates[text, label] = list(dict.fromkeys(e for _, e in exact or fitting))
        return self._candidates[text, label]

    def identity(self, entity: Entity) -> Identity:
        namesakes = self.candidates(entity.name, entity.label)
        return identity_among(entity, sum(each.name == entity.name for each in namesakes))

    def link(self, document_id: int, sentence_start: int, sentence_text: str, span: Span) -> Linked:
        text, label = sentence_text[span.start : span.end], span.label
        candidates = self.candidates(text, label)
        if found := self._settlement(document_id, sentence_start + span.start, text, label):
            return Linked(found[0], MENTION, candidates)
        if span.extra and (found := self._said_by_file(span, candidates)):
            return Linked(found[0], FILE, candidates)
        if linked := self.in_document(self._wholes.get(document_id, document_id), text, label):
            return linked
        if len(candidates) == 1:
            return Linked(candidates[0], ALIAS, candidates)
        return Linked(None, "", candidates)

    def in_document(self, document_id: int, text: str, label: str) -> Linked | None:
        """What a person has settled for a whole document."""
        found = self._settlement(document_id, None, text, label)
        return found and Linked(found[0], DOCUMENT, self.candidates(text, label))

    def _settlement(self, *place: object) -> tuple[Entity | None] | None:
        """One whose entity has been removed or relabelled has lapsed."""
        if place not in self._settled:
            return None
        if (pk := self._settled[place]) is None:
            return (None,)
        entity = self._standing_for(pk)
        return (entity,) if entity and entity.label == place[-1] else None

    def _said_by_file(self, span: Span, candidates: list[Entity]) -> tuple[Entity | None] | None:
        """Where the register has no such entity, the file's word stands as it is."""
        keys = span.extra
        name = links.plain_value(keys.get(links.ENTITY))
        refs = [
            ref for key in (links.REF, links.KB_ID) if (ref := links.plain_value(keys.get(key)))
        ]
        if not (name or refs):
            return (None,) if keys.get(links.UNLINKED) is True else None
        if known := [e for ref in refs for e in self._with_ref(ref) if e.label == span.label]:
            return (known[0],)
        fitting = self.candidates(name, span.label) if name else candidates
        if links.plain_value(keys.get(links.REF)):
            fitting = [entity for entity in fitting if not entity.ref]
        if len(fitting) > 1:
            fitting = [entity for entity in fitting if entity.name == name]
        if homonym := keys.get(links.HOMONYM):
            fitting = [e for e in fitting if e.name != name or e.homonym == homonym]
        return (fitting[0] if len(fitting) == 1 else None,)

    def _with_ref(self, ref: str) -> list[Entity]:
        key = ref_key(ref)
        if key not in self._by_ref and not (self._is_whole or self._is_empty):
            self._by_ref[key] = []
            self._take_refs(self._project.entities.filter(ref_key=key))
        return self._by_ref.get(key, [])

    def with_links(
        self, document_id: int, sentence_start: int, sentence_text: str, spans: list[Span]
    ) -> list[Span]:
        """The spans as exports give them."""
        if self._is_empty:
            return spans
        return [
            self._with_keys(span, self.link(document_id, sentence_start, sentence_text, span))
            for span in spans
        ]

    def _with_keys(self, span: Span, linked: Linked) -> Span:
        if not linked.by or (linked.by == FILE and not linked.entity):
            return span
        overruled = links.LINK_KEYS if linked.by == MENTION else {links.HOMONYM, links.UNLINKED}
        kept = {key: value for key, value in span.extra.items() if key not in overruled}
        if not linked.entity:
            return span.with_extra(kept | {links.UNLINKED: True})
        return span.with_extra(kept | links.keys_of(self.identity(linked.entity)))
