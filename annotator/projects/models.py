from typing import Any

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.common.messages import json_with_messages
from annotator.projects.label_fields import LabelField
from annotator.projects.naming import Naming, active
from annotator.projects.schemes import preset_name, preset_text
from annotator.projects.shown_names import shown_name
from models_engine.text.spans import INNER

SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    STUDENT = "student", _("Student")
    REVIEWER = "reviewer", _("Reviewer")
    SUPERVISOR = "supervisor", _("Supervisor")


class Project(models.Model):
    class LivePolicy(models.TextChoices):
        BEST = "best", _("The best model on held-out text")
        TRIGRAM = "trigram", _("The paper's interpolated trigram")

    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)
    is_demo = models.BooleanField(default=False)
    auto_train_characters = models.PositiveIntegerField(
        default=10_000,
        validators=[MaxValueValidator(10**9)],
        help_text="Train after this many newly corrected characters; 0 for never.",
    )
    live_policy = models.CharField(max_length=10, choices=LivePolicy, default=LivePolicy.BEST)
    lease_minutes = models.PositiveIntegerField(
        default=120,
        validators=[MinValueValidator(1), MaxValueValidator(60 * 24 * 30)],
        help_text="How long abandoned sentences stay with a student.",
    )
    overlap_share = models.FloatField(
        default=0.0, validators=SHARE, help_text="Share of a new batch that two students correct."
    )
    check_share = models.FloatField(
        default=0.0,
        validators=[MinValueValidator(0.0), MaxValueValidator(0.5)],
        help_text="Share of a student's sentences that have a known answer.",
    )
    target_f = models.FloatField(default=0.9, validators=SHARE)
    nested = models.BooleanField(default=False, help_text="A name may lie inside another.")
    guideline_version = models.PositiveIntegerField(default=0, editable=False)
    archived_at = models.DateTimeField(null=True, editable=False)
    hidden = models.BooleanField(
        default=False,
        editable=False,
        help_text="It is still arriving from a file, or is deleted. It has no active member.",
    )
    document_shift = models.BigIntegerField(
        default=0, editable=False, help_text="What moves have added to the ids that exports give."
    )
    label_changes = models.JSONField(default=list, editable=False, help_text="Only ever added to.")

    @property
    def naming(self) -> Naming:
        return Naming(self.label_changes)

    @property
    def archived(self) -> bool:
        return self.archived_at is not None

    def lock(self) -> None:
        """Holds, until the transaction ends, everyone else who locks this project."""
        list(Project.objects.select_for_update(no_key=True).filter(pk=self.pk).values("pk"))

    def hold_nesting(self) -> None:
        """Reads the switch anew, and keeps it as it is until the transaction ends."""
        self.lock()
        self.refresh_from_db(fields=["nested"])

    def admit(self, user: User, **terms: Any) -> "Membership":
        """A newcomer is spared the changes that the guideline has had so far."""
        return self.memberships.create(user=user, guideline_seen=self.guideline_version, **terms)

    def label_names(self, *, with_archived: bool = False) -> list[str]:
        labels = self.labels.all() if with_archived else self.labels.filter(archived=False)
        return list(labels.values_list("name", flat=True))

    def in_force(self) -> frozenset[str]:
        """What people are asked about now: the labels, and `INNER` while nesting is on."""
        return frozenset(self.label_names() + [INNER] * self.nested)


class _PresentLabels(models.Manager["Label"]):
    def get_queryset(self) -> models.QuerySet["Label"]:
        labels, hidden = super().get_queryset(), active().hidden
        return labels.exclude(name__code_in=hidden) if hidden else labels


class Label(models.Model):
    """The row stays when the label is merged or deleted, and its `name` column holds its code."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = LabelField(
        max_length=40,
        validators=[
            RegexValidator(
                r"\A(?!O\Z)\w[\w.\-]*(?: [\w.\-]+)*\Z",
                _("A label has only letters, digits, spaces, dots and hyphens, and is not “O”."),
            )
        ],
    )
    title = models.CharField(max_length=40, blank=True)
    description = models.CharField(max_length=500, blank=True, help_text="Students see it.")
    preset = models.CharField(
        max_length=40,
        blank=True,
        help_text="A scheme's label, whose texts stand in for empty ones.",
    )
    colour = models.CharField(max_length=7, validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z")])
    key = models.CharField(max_length=1, blank=True, validators=[RegexValidator(r"\A[1-9]\Z")])
    archived = models.BooleanField(default=False)

    objects = _PresentLabels()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="label_name_once")]

    @property
    def shown_title(self) -> str:
        """A scheme's title goes with the scheme's name."""
        is_as_named = self.name == preset_name(self.preset)
        return self.title or (preset_text(self.preset, "title") if is_as_named else "")

    @property
    def shown_description(self) -> str:
        return self.description or preset_text(self.preset, "description")


class Membership(models.Model):
    """Never deleted: a leaver is made inactive, and their work stays."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.STUDENT)
    active = models.BooleanField(default=True)
    awaited = models.BooleanField(
        default=False, editable=False, help_text="Active before a move, and not matched since."
    )
    left_out = models.BooleanField(default=False, help_text="Their answers do not count.")
    quota = models.PositiveIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(10**9)], help_text="In characters."
    )
    deadline = models.DateField(null=True, blank=True)
    guideline_seen = models.PositiveIntegerField(
        default=0, editable=False, help_text="The newest version whose changes they were shown."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]

    def may(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def has_left(self) -> bool:
        return not (self.active or self.awaited)

    @property
    def reviews(self) -> bool:
        return self.may(Role.REVIEWER)

    @property
    def supervises(self) -> bool:
        return self.may(Role.SUPERVISOR)

    @property
    def name(self) -> str:
        return shown_name(self.user)


class Profile(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="profile")
    created_in = models.ForeignKey(
        Project,
        models.PROTECT,
        null=True,
        help_text="The project that made this account; none if an administrator did.",
    )
    password_handed_out = models.BooleanField(default=False, help_text="A supervisor has seen it.")
    practice_done = models.BooleanField(default=False)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.STUDENT)
    expires_at = models.DateTimeField()
    uses_left = models.PositiveIntegerField()


class AuditEvent(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_events")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    what = json_with_messages()

    class Meta:
        ordering = ["-id"]
