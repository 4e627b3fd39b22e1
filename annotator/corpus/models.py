from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Project


class Upload(models.Model):
    class Role(models.TextChoices):
        CORPUS = "corpus", _("Corpus")
        SEED = "seed", _("Seed set")
        DEV = "dev", _("Dev set")
        TEST = "test", _("Test set")

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    path = models.CharField(max_length=100, help_text="The file as it came, under the home folder.")
    role = models.CharField(max_length=10, choices=Role)
    options = models.JSONField(default=dict, help_text="How the file is read.")
    builds_on = models.JSONField(default=list, help_text="Uploads that hold some of its text.")
    published = models.BooleanField(default=False, help_text="Until then its text is invisible.")
    documents_count = models.PositiveIntegerField(default=0)
    sentences_count = models.PositiveIntegerField(default=0)
    characters = models.PositiveBigIntegerField(default=0)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Document(models.Model):
    upload = models.ForeignKey(Upload, models.PROTECT, related_name="documents")
    name = models.CharField(max_length=255, blank=True)
    text = models.TextField()
    digest = models.BigIntegerField(db_index=True, help_text="A hash of the exact text.")
    domain = models.CharField(max_length=100, blank=True)
    meta = models.JSONField(default=dict)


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
