from django.db import models

from annotator.common.messages import json_with_messages
from annotator.corpus.models import Block, Sentence, Upload
from annotator.jobs.models import Job
from annotator.projects.label_fields import (
    AnalysisField,
    LabelChoicesField,
    LabelField,
    LabelListField,
    LabelSettingsField,
    ScoresField,
)
from annotator.projects.models import Project
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.registry import KINDS, Kind

SEED_METHOD, BOOTSTRAP, BROUGHT = "seed", "bootstrap", "brought"


class WordListFile(models.Model):
    """Archived, not deleted: model versions name the lists that they were built with."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="word_lists")
    name = models.CharField(max_length=255)
    path = models.CharField(max_length=100)
    label = LabelField(max_length=40, blank=True, help_text="For lines that name none.")
    naming = models.PositiveIntegerField(
        default=0, help_text="The version of the labels' names that its lines use."
    )
    replaces_default = models.BooleanField(default=False)
    words = models.PositiveIntegerField()
    names = models.PositiveIntegerField(
        null=True, help_text="The words that have a label. None if they were never counted."
    )
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]


class NamePattern(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="patterns")
    text = models.CharField(max_length=300)
    label = LabelField(max_length=40)
    is_regex = models.BooleanField(default=False)
    inside_only = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]


class RuleSettings(models.Model):
    """What the first highlighter knows of a project. There may be no row yet."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="rule_settings")
    chosen = LabelChoicesField(
        default=dict, help_text="By type, the supervisor's label or null. Others are proposed."
    )
    survey = models.JSONField(default=dict, help_text="What it has learnt from the raw text.")


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    engine = models.CharField(max_length=20)
    path = models.CharField(
        max_length=200, help_text="The model's folder, under the home folder. Empty once pruned."
    )
    last_scores = ScoresField(null=True, help_text="Its scores when it was pruned.")
    job = models.ForeignKey(Job, models.PROTECT, related_name="versions")
    published = models.BooleanField(default=False, help_text="Until then only its run sees it.")
    details = json_with_messages(LabelSettingsField, default=dict)
    title = models.CharField(max_length=100, blank=True, help_text="What a person has named it.")
    kept = models.BooleanField(
        default=False, help_text="A person has named, pinned, uploaded or downloaded it."
    )
    seed_sentences = models.PositiveIntegerField()
    seed_characters = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_once")]

    @property
    def name(self) -> str:
        return f"{self.engine}-v{self.number}"

    @staticmethod
    def engine_in(name: str) -> str:
        return name.rpartition("-v")[0]

    @property
    def kind(self) -> Kind:
        return KINDS[self.engine]

    @property
    def is_slow(self) -> bool:
        """Too slow for a whole layer, it writes an overlay."""
        return self.kind.is_slow

    @property
    def labels(self) -> frozenset[str]:
        """Those that were in force when it was trained."""
        return frozenset(self.details["settings"]["labels"])

    @property
    def learns_from_seeds(self) -> bool:
        """The baseline bootstrap does not."""
        return self.details["settings"]["method"] == SEED_METHOD

    @property
    def is_brought(self) -> bool:
        """Nothing is known of what it has learnt from."""
        return self.details["settings"]["method"] == BROUGHT

    @property
    def is_uploaded(self) -> bool:
        """One of our own kinds, from another project."""
        return self.kind.trains and self.is_brought

    @property
    def has_learnt_machine_tags(self) -> bool:
        """Those of the corpus itself: its own, by the paper's retraining, or a teacher's."""
        return bool(self.details.get("iterations")) or self.is_taught

    @property
    def is_taught(self) -> bool:
        return bool(self.details["settings"].get("taught", {}).get("sentences"))


class Layer(models.Model):
    """One machine tagging of the corpus. Only the live layer is shown to anyone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="layers")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="layers")
    version = models.ForeignKey(
        ModelVersion, models.PROTECT, null=True, help_text="None for the untrained highlighter."
    )
    beaten_uploads = models.JSONField(
        default=list, help_text="Uploads whose suggestions this layer's model beats on dev."
    )
    overlays = LabelSettingsField(
        default=list,
        help_text="Best first, the `version`, `source` and `beaten_uploads` of each slow model "
        "whose tags go before the layer's own.",
    )
    replaced_at = models.DateTimeField(null=True)

    @property
    def source(self) -> str:
        return self.version.name if self.version else FIRST_HIGHLIGHTER

    @property
    def sources(self) -> list[str]:
        return [*(overlay["source"] for overlay in self.overlays), self.source]


class PackedTags(models.Model):
    """The spans of a block's sentences; see `packing`. Never changed once written."""

    labels = LabelListField()
    data = models.BinaryField()

    class Meta:
        abstract = True


class BlockTags(PackedTags):
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="blocks")
    block = models.ForeignKey(Block, models.CASCADE, related_name="tags")
    source = models.CharField(max_length=50, help_text="The tagger that wrote them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["layer", "block"], name="block_tagged_once")]


class OverlayTags(PackedTags):
    """A slow model's tags for some sentences of a block. They outlive the layers beneath them."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="overlay")
    block = models.ForeignKey(Block, models.CASCADE, related_name="overlays")
    slots = models.JSONField(help_text="The sentences that are packed.")
    characters = models.PositiveIntegerField()


class PreparedAnalysis(models.Model):
    """A slow model's reading of a sentence that a student is about to get, for the desk's hints."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="prepared")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = AnalysisField()


class Suggestions(PackedTags):
    """Tags from a file that no person vouches for. For each sentence the newest count."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="suggestions")
    upload = models.ForeignKey(
        Upload,
        models.CASCADE,
        null=True,
        related_name="suggestions",
        help_text="None where they came with the block's own text.",
    )
    extras = models.JSONField(default=dict, help_text="Further keys, by the span's number.")


class Highlighting(models.Model):
    """The pointer whose change publishes a layer."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="highlighting")
    layer = models.ForeignKey(Layer, models.RESTRICT, related_name="+")
    pinned = models.ForeignKey(
        ModelVersion, models.PROTECT, null=True, related_name="+", help_text="Stays live."
    )
