"""Building, publishing and pruning layers."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Min, QuerySet
from django.utils import timezone

from annotator.common.bulk import delete_gradually
from annotator.corpus.models import Block
from annotator.corpus.selectors import block_texts, blocks_of
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.models import BlockTags, Highlighting, Layer
from annotator.tagging.packing import pack
from annotator.tagging.selectors import live_layer
from annotator.tagging.taggers import tagger_of, working
from models_engine.loading import FIRST_HIGHLIGHTER

SHARD_CHARACTERS = 500_000
_READING_TIME = timedelta(minutes=5)


def start_with_an_empty_layer(project: Project) -> None:
    Highlighting.objects.create(project=project, layer=project.layers.create())


def shards(blocks: QuerySet[Block]) -> list[list[int]]:
    """Block ids in groups, each a few seconds' work."""
    groups: list[list[int]] = []
    room = 0
    for block_id, characters in blocks.values_list("pk", "characters"):
        if characters > room:
            groups.append([])
            room = SHARD_CHARACTERS
        groups[-1].append(block_id)
        room -= characters
    return groups


def tag_blocks(layer: Layer, block_ids: Iterable[int]) -> Iterable[BlockTags]:
    """Unsaved rows, from the layer's tagger."""
    tagger = tagger_of(layer.project, layer.version)
    source = layer.source if working(layer.version) else FIRST_HIGHLIGHTER
    for block_id in block_ids:
        packed = pack(tagger.tag(block_texts(block_id)))
        yield BlockTags(layer=layer, block_id=block_id, source=source, **packed)


def untagged_blocks(layer: Layer) -> QuerySet[Block]:
    return blocks_of(layer.project).exclude(tags__layer=layer)


def publish_layer(layer: Layer) -> bool:
    """Whether another model went live. Call with the project locked.

    Blocks imported this very moment keep the tags that they have.
    """
    old = live_layer(layer.project)
    carried: Sequence[BlockTags] = list(old.blocks.filter(block__in=untagged_blocks(layer)))
    for row in carried:
        row.pk, row.layer = None, layer
    BlockTags.objects.bulk_create(carried)
    Highlighting.objects.filter(project=layer.project).update(layer=layer)
    Layer.objects.filter(pk=old.pk).update(replaced_at=timezone.now())
    return layer.version_id != old.version_id


def publish_overlays(project: Project, overlays: list[dict[str, Any]]) -> bool:
    """Whether another model went live. Call with the project locked."""
    layer = live_layer(project)
    kept = set(project.versions.exclude(path="").values_list("pk", flat=True))
    best, layer.overlays = layer.sources[0], [each for each in overlays if each["version"] in kept]
    layer.save(update_fields=["overlays"])
    return layer.sources[0] != best


def add_to_live_layer(layer: Layer) -> None:
    """Call with the project locked, in the transaction that makes these blocks visible."""
    layer.blocks.update(layer=live_layer(layer.project))


def prune_layers(project: Project, *, ended: Job | None = None) -> int:
    """Drops what the job left unpublished, and replaced layers that nobody can be reading."""
    live = live_layer(project)
    running_since = project.jobs.filter(state=Job.State.RUNNING).aggregate(at=Min("started_at"))
    unread_before = min(filter(None, [timezone.now() - _READING_TIME, running_since["at"]]))
    others = project.layers.exclude(pk=live.pk)
    unpublished = others.filter(job=ended, replaced_at=None) if ended else others.none()
    unneeded = list(unpublished | others.filter(replaced_at__lt=unread_before))
    for layer in unneeded:
        delete_gradually(layer.blocks.all(), 100)
        layer.delete()
    return len(unneeded)
