"""The steps shared by every job that tags blocks."""

from django.db.models import QuerySet

from annotator.corpus.models import Block
from annotator.jobs.kinds import FanOut, JobKind, StepDone
from annotator.tagging import services
from annotator.tagging.models import BlockTags, Layer, ModelVersion
from models_engine.messages import Message


class LayerJob(JobKind):
    """Writes into a layer of its own, which nobody sees until the job publishes it."""

    @property
    def layer(self) -> Layer:
        return self.job.layers.select_related("version", "project").latest("id")

    def open_layer(self, version: ModelVersion | None, beaten_uploads: list[int]) -> None:
        with self.step.transaction():
            self.job.layers.create(
                project=self.project, version=version, beaten_uploads=beaten_uploads
            )

    def tag(self, blocks: QuerySet[Block], *, then: str, progress_from: float) -> FanOut:
        shards = self.job.notes["tagging_shards"] = services.shards(blocks)
        return FanOut(
            step="tag_shard",
            count=len(shards),
            then=then,
            title=Message("Highlighting entities"),
            progress=(progress_from, 0.99),
        )

    def tag_shard(self) -> StepDone:
        block_ids = self.job.notes["tagging_shards"][self.step.index]
        rows = []
        for row in services.tag_blocks(self.layer, block_ids):
            rows.append(row)
            self.step.report(len(rows) / len(block_ids))
        return StepDone(lambda: BlockTags.objects.bulk_create(rows))

    def clean_up(self) -> None:
        services.prune_layers(self.project, ended=self.job)
