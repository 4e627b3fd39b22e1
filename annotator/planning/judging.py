"""The corrected sentences that no model has learnt from."""

from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotation.models import Item, Purpose
from annotator.annotation.selectors import items_in, settled_items
from annotator.projects.models import Project
from annotator.training.sets import HELD_OUT, TEST, held_out_items
from models_engine.method.selection import RANDOM

IMPORTED = "import"
UNCHOSEN = (RANDOM, IMPORTED)
"""The strategies of batches whose sentences were not picked for being hard or doubtful."""


def judged_items(project: Project, set_name: str) -> QuerySet[Item]:
    """As `training.sets` has them, without reading all the seeds."""
    if set_name == TEST:
        return settled_items(project, Purpose.TEST)
    items = held_out_items(project) if set_name == HELD_OUT else settled_items(project, Purpose.DEV)
    in_test = items_in(project, Purpose.TEST)
    # Given NOT IN, PostgreSQL would read every sentence of the corpus.
    twins = in_test.filter(sentence__fingerprint=OuterRef("sentence__fingerprint"))
    return items.filter(~Exists(twins))
