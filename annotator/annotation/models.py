from functools import cached_property

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.annotation.fields import LabelSetField
from annotator.corpus.models import Document, Sentence, Upload
from annotator.jobs.models import Job
from annotator.projects.label_fields import AnalysisField, LabelField, SpansField
from annotator.projects.models import Project
from models_engine.scoring.agreement import Tagging
from models_engine.text.spans import Span, spans_from_json


class Purpose(models.TextChoices):
    SEED = "seed", _("Seed set")
    DEV = "dev", _("Dev set")
    TEST = "test", _("Test set")


class Batch(models.Model):
    """One draw or import. Seed set k is the seed batches 1 to k."""

    DOCUMENTS, REVIEW = "documents", "review"
    """The strategies of documents that were given out, and of what reviewers took up or read."""
    RUNNING_TEXT = (DOCUMENTS, REVIEW)
    RANDOM_DOCUMENTS = "random-documents"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    purpose = models.CharField(max_length=10, choices=Purpose)
    number = models.PositiveIntegerField(null=True, help_text="None until it is published.")
    strategy = models.CharField(max_length=20, help_text="How its sentences were chosen.")
    characters = models.PositiveBigIntegerField(default=0, help_text="What a draw asked for.")
    overlap_share = models.FloatField(default=0, help_text="The share that two people answer.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="batches")
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, related_name="batches")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "purpose", "number"], name="batch_once")
        ]


class Handout(models.Model):
    """A document that was queued whole for correction. Giving it out again replaces this."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="handouts")
    document = models.OneToOneField(Document, models.CASCADE, related_name="handout")
    user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="None: whoever asks for work."
    )


class Item(models.Model):
    """A sentence that people are asked about. `life` says what may happen to it."""

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting")
        CORRECTED = "corrected", _("Corrected")
        DISPUTED = "disputed", _("Disputed")
        ADJUDICATED = "adjudicated", _("Adjudicated")
        CONTESTED = "contested", _("Adjudicated, then answered otherwise")
        SKIPPED = "skipped", _("Skipped")
        RETIRED = "retired", _("Replaced")

    SETTLED = (Status.CORRECTED, Status.ADJUDICATED, Status.CONTESTED)
    IN_REVIEW = (Status.DISPUTED, Status.CONTESTED)

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="items")
    sentence = models.OneToOneField(Sentence, models.PROTECT, related_name="item")
    characters = models.PositiveIntegerField()
    copies = models.PositiveSmallIntegerField(
        default=1, help_text="The answers that this pass needs."
    )
    blind = models.BooleanField(default=False, help_text="Shown without highlights.")
    pass_number = models.PositiveIntegerField(
        default=0, help_text="Goes up when it is queued again."
    )
    note = models.TextField(blank=True, help_text="Why this pass was asked for.")
    adds_labels = models.BooleanField(default=False, help_text="This pass is for new labels only.")
    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    current = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["batch", "status", "characters"]),
            models.Index(fields=["status", "id"]),
        ]

    @cached_property
    def domain(self) -> str:
        return Document.objects.values_list("domain", flat=True).get(pk=self.sentence.document_id)


class Assignment(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    user = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    pass_number = models.PositiveIntegerField(default=0)
    is_check = models.BooleanField(default=False, help_text="The answer is known already.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    shown = SpansField(help_text="The highlights. They are frozen once it is finished.")
    guessed = SpansField(
        null=True, help_text="The same without remembered names. None where they never change."
    )
    guesses = SpansField(default=dict, help_text="The spans of each highlighter, by name.")
    guessed_by = models.CharField(
        max_length=100, blank=True, help_text="The layer and models that were asked for those."
    )
    shown_source = models.CharField(max_length=50, blank=True)
    labels = LabelSetField(default=frozenset, help_text="Those in force at that moment.")
    adds_labels = models.BooleanField(default=False, help_text="As its pass does.")
    last_fix = models.PositiveBigIntegerField(
        default=0, help_text="Span fixes with a higher id are not in the highlights."
    )
    hints = AnalysisField(null=True, help_text="The model's alternatives, kept while it is open.")
    note = models.TextField(blank=True, help_text="Why it was queued again.")
    latest = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    active_ms = models.PositiveBigIntegerField(default=0, help_text="Over its revisions and flags.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "user", "finished_at", "id"]),
            models.Index(fields=["project", "state", "finished_at"]),
        ]


class DeskModel(models.Model):
    """What the quick path made last. It tags only sentences that people are about to see."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="desk_model")
    folder = models.CharField(max_length=200, blank=True, help_text="Empty while there is none.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of all that it learnt from.")
    sentences = models.PositiveIntegerField(default=0)
    trained_at = models.DateTimeField(null=True)
    last_revision = models.PositiveBigIntegerField(
        default=0, help_text="The newest of all when a model was last asked for."
    )


class Flag(models.Model):
    """Why a student passed over a sentence, or doubts one that they answered.

    Append-only: another reason is another flag.
    """

    class Reason(models.TextChoices):
        BAD_SPLIT = "bad_split", _("The sentence is cut in the wrong place")
        UNREADABLE = "unreadable", _("The text is unreadable")
        UNSURE = "unsure", _("Unsure")
        OTHER = "other", _("Another reason")

    FAULTS = (Reason.BAD_SPLIT, Reason.UNREADABLE)

    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="flags")
    reason = models.CharField(max_length=12, choices=Reason)
    note = models.TextField(blank=True)
    submission_id = models.CharField(max_length=64, blank=True)
    active_ms = models.PositiveIntegerField(default=0)
    closed = models.BooleanField(default=False, help_text="Dealt with, replaced or taken back.")
    answered_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Who dealt with it."
    )
    answer = models.TextField(blank=True, help_text="Their words, which the student reads.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    @property
    def holds_answer_back(self) -> bool:
        return self.reason in self.FAULTS and not self.closed


class Vacancy(models.Model):
    """An answer that is still wanted. Whoever leases it has the sentence to themselves."""

    class Priority(models.IntegerChoices):
        SENT_BACK = 0
        OWN_DOCUMENT = 1
        EVALUATION = 2
        DOCUMENT = 3
        SEED = 4

    project = models.ForeignKey(Project, models.CASCADE, related_name="vacancies", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="vacancies")
    priority = models.SmallIntegerField(choices=Priority)
    reserved_for = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    assignment = models.OneToOneField(
        Assignment, models.SET_NULL, null=True, related_name="vacancy"
    )
    free_at = models.DateTimeField(default=timezone.now, help_text="When its lease ends.")

    class Meta:
        indexes = [models.Index(fields=["project", "priority", "id"], name="queue_order")]


class Revision(models.Model):
    """One person's tags for a sentence. Append-only; `opinions` says which one counts."""

    class Kind(models.TextChoices):
        ANSWER = "answer", _("Answer")
        CHECK = "check", _("Check item")
        IMPORT = "import", _("Imported")
        ADJUDICATION = "ruling", _("Adjudicated")
        EDIT = "edit", _("Fixed in bulk")

    item = models.ForeignKey(Item, models.PROTECT, related_name="revisions")
    assignment = models.ForeignKey(Assignment, models.PROTECT, null=True, related_name="revisions")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="revisions")
    kind = models.CharField(max_length=10, choices=Kind)
    pass_number = models.PositiveIntegerField(default=0)
    spans = SpansField()
    labels = LabelSetField(default=frozenset, help_text="Of any other label it says nothing.")
    adds_labels = models.BooleanField(
        default=False, help_text="Its other labels are taken over from earlier work."
    )
    amends = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="What a bulk fix changed."
    )
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="revisions")
    note = models.TextField(blank=True)
    submission_id = models.CharField(max_length=64, blank=True)
    conflict = models.BooleanField(default=False, help_text="Made from a stale base; never counts.")
    withdrawn = models.BooleanField(default=False, help_text="Undone; no longer counts.")
    active_ms = models.PositiveIntegerField(default=0)
    guideline_version = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["kind", "author", "id", "item"])]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "submission_id"],
                condition=~models.Q(submission_id=""),
                name="submission_stored_once",
            )
        ]

    @property
    def holder(self) -> tuple[str, int | None, int | None]:
        """Whose opinion it is. A later revision of the same holder takes its place."""
        return self.kind, self.author_id, self.upload_id

    @property
    def tags(self) -> list[Span]:
        return spans_from_json(self.spans)

    @property
    def tagging(self) -> Tagging:
        return Tagging([span for span in self.tags if span.label in self.labels], self.labels)

    @property
    def in_doubt(self) -> frozenset[str]:
        """The labels that it uses and is not complete for, since they were merged or split."""
        return frozenset(span["label"] for span in self.spans) - self.labels


class Mention(models.Model):
    """An index of the entities in the revisions that count."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="mentions", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="mentions")
    text = models.CharField(max_length=200)
    label = LabelField(max_length=40)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()


class Tally(models.Model):
    """A part of a running total. Only `tallies` reads and writes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies", db_index=False)
    kind = models.CharField(max_length=12)
    key = models.CharField(max_length=200, blank=True)
    counts = models.TextField(help_text="A JSON object of whole numbers.")

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "key"])]


class SpanFix(models.Model):
    """A span fixed in bulk. It overlays every machine layer."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="span_fixes")
    sentence = models.ForeignKey(Sentence, models.PROTECT, related_name="fixes")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    label = LabelField(max_length=40, blank=True, help_text="Empty: no entity is here.")
    exact = models.BooleanField(default=False, help_text="Spans inside and around it stay.")
    withdrawn = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]


class ChangedSentence(models.Model):
    """Kept until the names have been counted. Plain ids, since it may outlive its sentence."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changed_sentences")
    sentence = models.BigIntegerField()
    block = models.BigIntegerField()
