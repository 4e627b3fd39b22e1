from django.db import models

from annotator.projects.models import Project

USUAL_CAP = 2_000_000


class Allowance(models.Model):
    """What a project may spend at an endpoint, and what it has sent and got back."""

    project = models.ForeignKey(
        Project,
        models.SET_NULL,
        null=True,
        related_name="allowances",
        help_text="None once it is deleted. What it spent still counts for the endpoint.",
    )
    endpoint = models.CharField(max_length=100)
    most_tokens = models.PositiveBigIntegerField(default=USUAL_CAP)
    tokens = models.BigIntegerField(default=0)
    wanted_tokens = models.PositiveBigIntegerField(
        default=0, help_text="For the last request that a cap stopped."
    )
    requests = models.PositiveBigIntegerField(default=0)
    characters = models.PositiveBigIntegerField(default=0, help_text="Of whole requests.")
    counts = models.JSONField(default=dict, help_text="Names kept and dropped, and lost answers.")
    own_labels = models.JSONField(default=list, help_text="Those that its answers have used.")
    failures = models.PositiveSmallIntegerField(default=0, help_text="In a row.")
    paused_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "endpoint"], name="allowance_once")
        ]


class Answer(models.Model):
    """What a language model said of a sentence, so that it is asked once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="language_model_answers")
    question = models.CharField(max_length=64, help_text="A hash.")
    fingerprint = models.BigIntegerField()
    examples = models.JSONField(help_text="The fingerprints of the corrected sentences shown.")
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "question"], name="answer_once")]
