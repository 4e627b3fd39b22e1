"""The corrected sentences that no model has learnt from."""

from django.db.models import F, QuerySet

from annotator.annotation.models import Item, Purpose
from annotator.annotation.selectors import items_of
from annotator.projects.models import Project
from annotator.training.sets import DEV, HELD_OUT, TEST
from models_engine.method.held_out import ONE_IN
from models_engine.method.selection import RANDOM

IMPORTED = "import"
UNCHOSEN = (RANDOM, IMPORTED)
"""The strategies of batches whose sentences were not picked for being hard or doubtful."""

_PURPOSES = {TEST: Purpose.TEST, DEV: Purpose.DEV, HELD_OUT: Purpose.SEED}


def judged_items(project: Project, set_name: str) -> QuerySet[Item]:
    """As `training.sets` has them, without reading all the seeds."""
    items = items_of(project).filter(batch__purpose=_PURPOSES[set_name], status__in=Item.SETTLED)
    if set_name == TEST:
        return items
    if set_name == HELD_OUT:
        items = items.alias(lot=F("sentence__fingerprint") % ONE_IN).filter(lot=0)
    in_test = items_of(project).filter(batch__purpose=Purpose.TEST)
    return items.exclude(sentence__fingerprint__in=in_test.values("sentence__fingerprint"))
