from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from annotator.common.messages import json_with_messages
from annotator.jobs.models import Job
from annotator.projects.label_fields import FindingsField, LabelSettingsField, SpansField
from annotator.projects.models import Project


class Upload(models.Model):
    class Role(models.TextChoices):
        CORPUS = "corpus", _("Corpus")
        SEED = "seed", _("Seed set")
        DEV = "dev", _("Dev set")
        TEST = "test", _("Test set")

    class State(models.TextChoices):
        UPLOADED = "uploaded"
        READING = "reading"
        PREVIEWED = "previewed"
        FAILED = "failed"
        IMPORTED = "imported"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    path = models.CharField(max_length=100, help_text="The file as it came, under the home folder.")
    role = models.CharField(max_length=10, choices=Role)
    options = LabelSettingsField(default=dict, help_text="How the file is read.")
    builds_on = models.JSONField(default=list, help_text="Uploads that hold some of its text.")
    published = models.BooleanField(default=False, help_text="Until then its text is invisible.")
    removed = models.BooleanField(default=False, help_text="A job is about to delete it.")
    job = models.ForeignKey(
        Job, models.SET_NULL, null=True, related_name="+", help_text="The last that read it."
    )
    moved_items = models.JSONField(
        default=dict, help_text="By the id of a seed batch, the items that it took from there."
    )
    missing_rows = models.PositiveIntegerField(
        null=True, default=0, help_text="What an earlier release left unread. None until counted."
    )
    completes = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="This one only holds that upload's missing rows, until they are published.",
    )
    lacks_sources = models.BooleanField(
        default=False, help_text="An earlier release stored its documents without their sources."
    )
    edits = models.PositiveIntegerField(
        default=0, help_text="Goes up when the domain of a document changes, or one is withdrawn."
    )
    documents_count = models.PositiveIntegerField(default=0)
    sentences_count = models.PositiveIntegerField(default=0)
    characters = models.PositiveBigIntegerField(default=0)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    @property
    def findings(self) -> dict[str, Any]:
        """Of its last preview or import; empty if it has had neither."""
        return self.report.findings if hasattr(self, "report") else {}

    @property
    def is_being_read(self) -> bool:
        return self.job is not None and self.job.is_unfinished

    @property
    def state(self) -> "Upload.State":
        if self.published:
            return self.State.IMPORTED
        if self.is_being_read:
            return self.State.READING
        if not hasattr(self, "report"):
            return self.State.UPLOADED
        return self.State.FAILED if self.report.error else self.State.PREVIEWED


class UploadReport(models.Model):
    """What the last preview or import of a file found."""

    upload = models.OneToOneField(Upload, models.CASCADE, related_name="report")
    findings = json_with_messages(FindingsField, default=dict)
    error = json_with_messages(null=True, help_text="Why it cannot be imported in this way.")
    left_out = json_with_messages(default=list, help_text="Each span or label that is not used.")


class PendingOpinions(models.Model):
    """Some of a file's labels for sentences that were drawn. They follow once it is published."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pending_opinions")
    opinions = SpansField()


READING_ORDER = (Coalesce("follows", "id", output_field=models.BigIntegerField()), F("id"))
LONGEST_NAME = 255


class Document(models.Model):
    """A document, or a further part of one. Its first row's id is the one that users know.

    A new part begins about every 100,000 characters, and where the metadata changes. All parts
    have the document's name and source, and are withdrawn together.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    upload = models.ForeignKey(Upload, models.PROTECT, related_name="documents")
    part_of = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="further_parts", db_index=False
    )
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    source = models.TextField(blank=True, help_text="The file, and which one inside an archive.")
    before = models.TextField(default="\n", help_text="The white space after the previous part.")
    text = models.TextField()
    digest = models.BigIntegerField(db_index=True, help_text="A hash of the exact text.")
    domain = models.CharField(max_length=100, blank=True)
    meta = models.JSONField(default=dict)
    follows = models.BigIntegerField(
        null=True, help_text="It was stored late, and stands after the document with this id."
    )
    sentences_count = models.PositiveIntegerField(default=0, help_text="In this part.")
    characters = models.PositiveIntegerField(default=0, help_text="Of this part's sentences.")
    withdrawn = models.BooleanField(default=False)

    class Meta:
        # The last two hold the sizes, which SQLite would else have to find behind the text.
        indexes = [
            models.Index(
                F("project"), *READING_ORDER, condition=Q(part_of=None), name="document_order"
            ),
            models.Index(
                fields=["part_of", "sentences_count", "characters"],
                condition=Q(part_of__isnull=False),
                name="document_parts",
            ),
            models.Index(
                fields=["project", "withdrawn", "part_of", "sentences_count", "characters"],
                condition=Q(withdrawn=True),
                name="documents_withdrawn",
            ),
        ]

    @property
    def whole_id(self) -> int:
        return self.part_of_id or self.pk


class Words(models.Model):
    """The word boundaries that a file gave for a stretch of a document; see `words`."""

    upload = models.ForeignKey(Upload, models.PROTECT, related_name="words")
    document = models.ForeignKey(Document, models.PROTECT, related_name="words")
    start = models.PositiveIntegerField()
    lengths = models.JSONField()
    labels = models.JSONField(help_text="None for what lies between two words.")


class HeldBack(models.Model):
    """Text that is in no dev or test set here, but that its file keeps out of training."""

    upload = models.ForeignKey(Upload, models.PROTECT, related_name="held_back")
    fingerprint = models.BigIntegerField(db_index=True)


class Block(models.Model):
    """A few thousand sentences: the unit in which machine tags are made and stored."""

    upload = models.ForeignKey(Upload, models.PROTECT, related_name="blocks")
    size = models.PositiveIntegerField()
    characters = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]


class Sentence(models.Model):
    """A range of a document, whose text is repeated here for search. Spans count from its start."""

    document = models.ForeignKey(Document, models.PROTECT, related_name="sentences", db_index=False)
    start = models.PositiveIntegerField()
    text = models.TextField()
    length = models.PositiveIntegerField()
    fingerprint = models.BigIntegerField(db_index=True, help_text="A hash of the folded text.")
    block = models.ForeignKey(Block, models.PROTECT, related_name="sentences")
    slot = models.PositiveIntegerField(help_text="Its place in the block.")
    retired = models.BooleanField(default=False, help_text="Replaced when a split was mended.")

    class Meta:
        indexes = [models.Index(fields=["document", "start"])]

    @property
    def end(self) -> int:
        return self.start + self.length
