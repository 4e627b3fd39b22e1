from django.core.validators import MaxValueValidator
from django.db import models

from annotator.projects.models import Project
from models_engine.neural.extra import DEFAULT_ENCODER

MOST_MINUTES = 7 * 24 * 60


class NeuralSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="neural_settings")
    encoder = models.CharField(
        max_length=300,
        default=DEFAULT_ENCODER,
        help_text="A name on the Hugging Face hub, or a folder on the neural worker's machine.",
    )
    minutes = models.PositiveIntegerField(
        default=30,
        validators=[MaxValueValidator(MOST_MINUTES)],
        help_text="For each round of training, teaching and re-tagging; 0 for no rounds.",
    )
