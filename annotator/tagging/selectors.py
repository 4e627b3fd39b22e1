"""Reading machine tags."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, Max
from django.db.models.functions import Coalesce

from annotator.corpus.models import Block
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import BlockTags, Highlighting, Layer, OverlayTags, Suggestions
from annotator.tagging.overlays import CompletedTags, SparseTags, Tags
from annotator.tagging.packing import Unpacked
from models_engine.text.spans import Span, outer_spans

SUGGESTION = "import"
"""The source of tags that came with a corpus file."""


class MachineTags(NamedTuple):
    spans: list[Span]
    source: str


class Suggested(NamedTuple):
    upload_id: int
    spans: list[Span]


def highlighting_of(project: Project) -> Highlighting:
    return Highlighting.objects.select_related("layer__version", "pinned").get(project=project)


def live_layer(project: Project) -> Layer:
    return highlighting_of(project).layer


class LayerReader:
    """The tags that a layer shows, imported suggestions included. Keeps recent blocks at hand."""

    def __init__(self, layer: Layer, *, with_overlays: bool = True) -> None:
        self.layer = layer
        self._overlays = layer.overlays if with_overlays else []
        # Overlays grow, and a reader must give the same answer twice.
        self._last_row = OverlayTags.objects.aggregate(id=Max("id"))["id"] if self._overlays else 0
        self._archived = set(
            layer.project.labels.filter(archived=True).values_list("name", flat=True)
        ).union(map(naming.active().name, naming.active().deleted))
        self._is_flat = not layer.project.nested
        self._block = lru_cache(maxsize=64)(self._read_block)

    def tags(self, block_id: int, slot: int) -> MachineTags:
        for source, unpacked in self._block(block_id):
            if (spans := unpacked.spans(slot)) is not None:
                return MachineTags(self._shown(spans), source)
        raise BlockTags.DoesNotExist(f"Layer {self.layer.pk} lacks block {block_id}.")

    def all_tags(self, block_id: int) -> dict[int, tuple[list[Span], str]]:
        """`tags` for each slot of the block."""
        found = {
            slot: (spans, source)
            for source, unpacked in reversed(self._block(block_id))
            for slot, spans in unpacked.all_spans().items()
        }
        hides_inner = self._is_flat and any(tags.is_nested for _, tags in self._block(block_id))
        for spans, _ in found.values() if self._archived or hides_inner else ():
            spans[:] = self._shown(spans)
        return found

    def _shown(self, spans: list[Span]) -> list[Span]:
        spans = [span for span in spans if span.label not in self._archived]
        return outer_spans(spans) if self._is_flat and len(spans) > 1 else spans

    def ranges(self, block_id: int, label: str = "") -> list[tuple[int, int, int]]:
        """As `Unpacked.ranges`: all that `tags` shows, and some that other tags hide."""
        return [found for _, unpacked in self._block(block_id) for found in unpacked.ranges(label)]

    def _read_block(self, block_id: int) -> list[tuple[str, Tags]]:
        """The first that has a sentence answers for it."""
        block = Block.objects.filter(pk=block_id, tags__layer=self.layer)
        source, labels, data, has_suggestions = block.values_list(
            "tags__source", "tags__labels", "tags__data",
            Exists(Suggestions.objects.filter(block=block_id)),
        ).get()  # fmt: skip
        tagged = [
            *self._read_overlays(block_id),
            (source, Unpacked(labels, data), self.layer.beaten_uploads),
        ]
        suggested = _suggestions_in([block_id])[block_id] if has_suggestions else []
        ranked: list[tuple[str, Tags]] = []
        for name, tags, beaten in tagged:
            ranked += [(SUGGESTION, each) for upload, each in suggested if upload not in beaten]
            suggested = [(upload, each) for upload, each in suggested if upload in beaten]
            ranked.append((name, tags))
        own_labels = {o["source"]: o["labels"] for o in self._overlays if "labels" in o}
        for place in reversed(range(len(ranked))):
            name, tags = ranked[place]
            if name in own_labels and isinstance(tags, SparseTags):
                beneath = [each for _, each in ranked[place + 1 :]]
                ranked[place] = name, CompletedTags(tags, own_labels[name], beneath)
        return ranked

    def _read_overlays(self, block_id: int) -> list[tuple[str, Tags, list[int]]]:
        if not self._last_row:
            return []
        versions = [overlay["version"] for overlay in self._overlays]
        stored = OverlayTags.objects.filter(block_id=block_id, version__in=versions)
        rows = list(stored.filter(pk__lte=self._last_row))
        return [
            (
                overlay["source"],
                SparseTags(row for row in rows if row.version_id == overlay["version"]),
                overlay["beaten_uploads"],
            )
            for overlay in self._overlays
        ]


def suggested_for(places: Collection[tuple[int, int]]) -> dict[tuple[int, int], list[Suggested]]:
    """By block id and slot, what each upload suggests for the sentence, the newest first."""
    stored = _suggestions_in({block_id for block_id, _ in places})
    return {
        (block_id, slot): [
            Suggested(upload_id, spans)
            for upload_id, unpacked in stored[block_id]
            if (spans := unpacked.spans(slot)) is not None
        ]
        for block_id, slot in places
    }


def _suggestions_in(block_ids: Collection[int]) -> dict[int, list[tuple[int, Unpacked]]]:
    """By block id, each upload's id and its suggestions, the newest first."""
    rows = Suggestions.objects.filter(block__in=block_ids).exclude(upload__published=False)
    found = defaultdict(list)
    for block_id, upload_id, *packed in rows.order_by("-id").values_list(
        "block_id", Coalesce("upload_id", "block__upload_id"), "labels", "data", "extras"
    ):
        found[block_id].append((upload_id, Unpacked(*packed)))
    return found
