from django.db import models

from annotator.projects.label_fields import LabelField
from annotator.projects.models import Project


class NameIndex(models.Model):
    """How far a project's counts have come. Whoever writes them locks this row."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="name_index")
    stamp = models.CharField(
        max_length=32, help_text="Of what its blocks were last checked against."
    )
    sizes = models.JSONField(default=dict, help_text="The number of names of each label.")
    version = models.PositiveBigIntegerField(default=0, help_text="Goes up with every write.")
    compared = models.PositiveBigIntegerField(default=0, help_text="The disagreements' version.")
    proposed_for = models.CharField(max_length=32, help_text="A stamp of the proposals' text.")


class CountedBlock(models.Model):
    """What a block adds to the counts. It outlives the block, so that this can be taken off."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="counted_blocks")
    block = models.BigIntegerField(unique=True)
    stamp = models.CharField(max_length=32, help_text="Of all that decides its tags at once.")
    is_stale = models.BooleanField(default=True)
    version = models.PositiveBigIntegerField(default=0)
    mentions = models.BinaryField(default=b"", help_text="By sentence; see `mentions`.")

    class Meta:
        indexes = [
            models.Index(fields=["project"], condition=models.Q(is_stale=True), name="stale_blocks")
        ]


class Name(models.Model):
    """A string with a label. Its numbers are signed, since changes to them are inserted first.

    The label is a name and no code, so that merged labels have one row. A change counts anew.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="names", db_index=False)
    text = models.CharField(max_length=200)
    label = models.CharField(max_length=40)
    count = models.IntegerField()
    checked = models.IntegerField(help_text="The mentions that people have tagged or confirmed.")
    share_checked = models.FloatField()
    documents = models.IntegerField()
    disagreements = models.IntegerField()
    ways = models.JSONField(null=True, help_text="The disagreements by kind.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "text", "label"], name="name_once")
        ]
        indexes = [
            models.Index(fields=["project", "-count", "text", "label"], name="names_by_count"),
            models.Index(fields=["project", "label", "-count", "text"], name="names_by_label"),
            models.Index(fields=["project", "-documents", "id"], name="names_by_documents"),
            models.Index(
                fields=["project", "share_checked", "-count", "id"], name="names_by_share"
            ),
            models.Index(fields=["project", "-disagreements", "id"], name="names_by_disagreements"),
        ]


class Piece(models.Model):
    """Two neighbouring characters of a name, by which a search finds it; see `pieces`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.ForeignKey(Name, models.CASCADE, related_name="+")
    code = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["project", "code", "name"], name="names_by_piece")]


class Appearance(models.Model):
    """How often a name is tagged in a document."""

    name = models.ForeignKey(Name, models.CASCADE, related_name="appearances", db_index=False)
    document = models.BigIntegerField()
    count = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "document"], name="appearance_once")]


class Proposal(models.Model):
    """A string that looks like a name in the raw text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals")
    text = models.CharField(max_length=200)
    label = LabelField(max_length=40, blank=True, help_text="Empty if no label fits.")
    count = models.PositiveIntegerField(help_text="In the text that was sampled.")
    dismissed = models.BooleanField(default=False)
