"""A drawn sentence's life: what may happen to it in each state, and who may be asked to answer."""

from enum import Enum

from django.db.models import QuerySet

from annotator.annotation.models import Item
from annotator.projects.models import Membership, Project
from models_engine.messages import Refusal


class Event(Enum):
    ANSWER = "A student submits or revises, however late; or a file brings labels for it"
    FLAG = "A student skips it, or gives another reason"
    CLOSE_FLAG = "A reviewer takes a flag off the list"
    ADJUDICATE = "A reviewer decides its tags"
    FIX = "A bulk fix changes a name in it"
    UNDO = "A bulk fix or an import is undone"
    QUEUE_AGAIN = "A ruling, a search, a new label or a reviewer asks for another pass"
    RECOUNT = "One of its students is left out or let back in, or labels are merged"
    MEND = "Its split is mended, and new sentences take over its work"


OPEN, SKIPPED = Item.Status.OPEN, Item.Status.SKIPPED
CORRECTED, DISPUTED = Item.Status.CORRECTED, Item.Status.DISPUTED
ADJUDICATED, CONTESTED = Item.Status.ADJUDICATED, Item.Status.CONTESTED
RETIRED = Item.Status.RETIRED

_UNTAGGED = {OPEN, SKIPPED}
_ANSWERED = {CORRECTED, DISPUTED}
_DECIDED = {ADJUDICATED, CONTESTED}

TRANSITIONS: list[tuple[Event, set[Item.Status], set[Item.Status]]] = [
    # event            in these states                     leads to one of these
    (Event.ANSWER,      _UNTAGGED,                          _UNTAGGED | {CORRECTED}),
    (Event.ANSWER,      _ANSWERED,                          _ANSWERED),
    (Event.ANSWER,      _DECIDED,                           _DECIDED),
    (Event.ANSWER,      {RETIRED},                          {RETIRED}),
    (Event.FLAG,        _UNTAGGED | _ANSWERED,              _UNTAGGED | _ANSWERED),
    (Event.FLAG,        _DECIDED,                           _DECIDED),
    (Event.FLAG,        {RETIRED},                          {RETIRED}),
    (Event.CLOSE_FLAG,  _UNTAGGED,                          _UNTAGGED | {CORRECTED}),
    (Event.CLOSE_FLAG,  _ANSWERED,                          _ANSWERED),
    (Event.CLOSE_FLAG,  _DECIDED,                           _DECIDED),
    (Event.ADJUDICATE,  _UNTAGGED | _ANSWERED | _DECIDED,   {ADJUDICATED}),
    (Event.FIX,         _UNTAGGED,                          _UNTAGGED),
    (Event.FIX,         _ANSWERED,                          _ANSWERED),
    (Event.FIX,         _DECIDED,                           _DECIDED),
    (Event.UNDO,        _UNTAGGED | _ANSWERED,              _UNTAGGED | _ANSWERED),
    (Event.UNDO,        _DECIDED,                           _DECIDED),
    (Event.QUEUE_AGAIN, _UNTAGGED,                          {OPEN} | _ANSWERED),
    (Event.QUEUE_AGAIN, _ANSWERED,                          _ANSWERED),
    (Event.QUEUE_AGAIN, _DECIDED,                           _DECIDED),
    (Event.RECOUNT,     _UNTAGGED | _ANSWERED,              _UNTAGGED | _ANSWERED),
    (Event.RECOUNT,     _DECIDED,                           _DECIDED),
    (Event.MEND,        _UNTAGGED | _ANSWERED | _DECIDED,   {RETIRED}),
]  # fmt: skip
"""Which of the possible states follows is for `opinions` and `settling` to say.

Nothing but a mend takes an adjudication away, and a student's act is stored in every state.
"""


def outcomes(event: Event, status: str) -> set[Item.Status]:
    """Empty where the event cannot happen."""
    rows = (after for each, before, after in TRANSITIONS if each is event and status in before)
    return next(rows, set())


def require(event: Event, item: Item) -> None:
    if not outcomes(event, item.status):
        raise replaced()


def replaced() -> Refusal:
    return Refusal("This sentence was replaced when its split was mended. Reload the page.")


def annotators(project: Project) -> QuerySet[Membership]:
    """The members who are given sentences."""
    return project.memberships.filter(active=True, left_out=False)


def is_annotator(member: Membership) -> bool:
    return annotators(member.project).filter(pk=member.pk).exists()


def require_annotator(member: Membership) -> None:
    if not is_annotator(member):
        raise Refusal("%(name)s has left or is left out. Choose someone else.", name=member.name)
