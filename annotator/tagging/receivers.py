from typing import Any

from django.dispatch import receiver

from annotator.projects.models import Project
from annotator.projects.services import project_created
from annotator.tagging.models import Highlighting


@receiver(project_created)
def start_with_an_empty_layer(project: Project, **_: Any) -> None:
    Highlighting.objects.create(project=project, layer=project.layers.create())
