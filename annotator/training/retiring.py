"""Taking a model version out of use. Its row stays, with its last scores."""

import shutil
from collections.abc import Sequence

from annotator.common.bulk import delete_gradually
from annotator.common.files import in_home
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion, OverlayTags, PreparedAnalysis
from annotator.training.models import System


def retire(version: ModelVersion) -> list[str]:
    """Takes it out of all scoring and choosing, and gives its folders."""
    systems = version.systems.defer("predictions")
    folders = [system.path for system in systems]
    version.last_scores = systems.get(kind=System.Kind.VERSION).scores
    version.path = ""
    version.save(update_fields=["last_scores", "path"])
    systems.delete()
    return folders


def remove_files(project: Project, folders: Sequence[str]) -> None:
    for tags in (OverlayTags, PreparedAnalysis):
        delete_gradually(tags.objects.filter(version__project=project, version__path=""), 100)
    for folder in map(in_home, folders):
        # Windows refuses while a worker has the files mapped. They are then leftovers.
        shutil.rmtree(folder, ignore_errors=True)
