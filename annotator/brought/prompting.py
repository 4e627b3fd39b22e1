"""What a project tells its language model: never dev or test text, nor what stands in for it."""

from collections.abc import Collection, Sequence

from annotator.annotation.models import Item, Purpose
from annotator.annotation.selectors import labelled
from annotator.annotation.splits import (
    barred_fingerprints,
    held_out_among,
    items_in,
    teaching_items,
)
from annotator.guideline.examples import without_sentences
from annotator.guideline.selectors import current_version, labels_of
from annotator.projects.models import Project
from models_engine.llm.examples import Examples
from models_engine.llm.prompt import Prompt

_NEWEST_SEEDS = 2_000


def never_shown(project: Project) -> set[int]:
    held_out = held_out_among(items_in(project, Purpose.SEED))
    return barred_fingerprints(project).union(
        held_out.values_list("sentence__fingerprint", flat=True)
    )


def prompt_of(project: Project, labels: Sequence[str], barred: Collection[int]) -> Prompt:
    written = current_version(project).markdown
    guideline = without_sentences(written, labels_of(project).names, barred)
    titles = dict(project.labels.filter(name__in=labels).values_list("name", "title"))
    return Prompt(titles, guideline, project.nested)


def examples_of(project: Project, barred: Collection[int]) -> Examples:
    newest = teaching_items(project).order_by("-current_id").values_list("pk", flat=True)
    seeds = labelled(project, Item.objects.filter(pk__in=list(newest[:_NEWEST_SEEDS])))
    return Examples(seed.record for seed in seeds if seed.fingerprint not in barred)
