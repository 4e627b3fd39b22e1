"""Tells when a run would only make the models of an earlier one again."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from itertools import chain

from annotator.common.files import in_home
from annotator.corpus.selectors import blocks_of, withdrawn_ids
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.models import Suggestions, WordListFile
from annotator.training.selectors import lost_versions, visible_versions
from annotator.training.sets import Sets
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.inputs import TrainingInput

DIGEST = "input_digest"
"""Its key in a run's notes."""


def input_digest(
    project: Project, sets: Sets, lists: Sequence[WordListFile], given: TrainingInput
) -> str:
    """Of all that a run learns from and chooses by, apart from its parameters."""
    blocks = blocks_of(project)
    suggestions = Suggestions.objects.filter(block__in=blocks, upload__published=True)
    outline = (
        version("zhuanming"),
        list(given.labels),
        sorted(given.excluded),
        [file.pk for file in lists],
        sorted(blocks.values_list("pk", flat=True)),
        withdrawn_ids(project),
        sorted(suggestions.values_list("pk", flat=True)),
        [(seed.batch, seed.revision_id) for seed in sets.seeds],
        sets.tuning_name,
        [sentence.revision_id for sentence in sets.tuning],
    )
    digest = hashlib.sha256(ascii(outline).encode())
    for record in chain(*given.seed_batches, given.dev or (), given.taught):
        row = record.text, [span.key for span in record.spans], sorted(record.unchecked)
        digest.update(ascii(row).encode())
    return digest.hexdigest()


def repeated_run(job: Job, digest: str) -> Job | None:
    """The last run with these parameters, if it had this input and no model has been lost."""
    project = job.project
    versions = visible_versions(project).filter(job__kind=job.kind)
    runs = versions.values_list("job", "job__params")
    last_id = next((pk for pk, params in runs if params == job.params), None)
    last = project.jobs.get(pk=last_id) if last_id else None
    if not last or last.notes.get(DIGEST) != digest or lost_versions(project):
        return None
    return last if all(map(_loads, last.versions.values_list("path", flat=True))) else None


def _loads(path: str) -> bool:
    """From the disk: this process may hold a model whose files have since been damaged."""
    try:
        return bool(path and load_tagger(in_home(path)))
    except (Refusal, OSError):
        return False
