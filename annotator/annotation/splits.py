"""Which text may teach, which chooses between models, and which only reports.

A sentence that is drawn for dev or test bars every sentence with the same folded text from
teaching, from the moment it is drawn; so does text that its file holds back. Test text is
barred from dev in the same way.

A withdrawn document neither teaches nor is scored. That bars no other document with the same
text, and its own dev and test text goes on barring others, so that it can come back.
"""

from typing import Any, TypeVar

from django.db.models import Exists, F, Model, OuterRef, QuerySet

from annotator.annotation.models import Item, Purpose
from annotator.corpus.models import Sentence, Upload
from annotator.corpus.selectors import held_back_in, withdrawn_parts
from annotator.projects.models import Project
from models_engine.method.held_out import ONE_IN
from models_engine.text.records import HELD_BACK

DEV, HELD_OUT, TEST = "dev", "held-out", "test"
IN_NO_SET = "corpus"
EVALUATION = (Purpose.DEV, Purpose.TEST)
_FINGERPRINT = "sentence__fingerprint"
_Row = TypeVar("_Row", bound=Model)


def in_use(project: Project, rows: QuerySet[_Row], sentence: str = "") -> QuerySet[_Row]:
    """Without the rows of withdrawn documents. `sentence` is the path to a row's sentence."""
    withdrawn = withdrawn_parts(project)
    if not withdrawn.exists():
        return rows
    document = f"{sentence}__document" if sentence else "document"
    return rows.exclude(**{f"{document}__in": withdrawn.values("pk")})


def items_of(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(batch__project=project, batch__number__isnull=False)


def items_in(project: Project, *purposes: str) -> QuerySet[Item]:
    # Without the ids, PostgreSQL takes a small set for an average one, and reads all sentences.
    ids = list(project.batches.filter(purpose__in=purposes).values_list("pk", flat=True))
    return items_of(project).filter(batch__in=ids)


def fingerprints_in(project: Project, *purposes: str) -> QuerySet[Item, int]:
    return items_in(project, *purposes).values_list(_FINGERPRINT, flat=True)


def _bars(project: Project, purpose: str) -> list[tuple[QuerySet[Any], str]]:
    """The rows whose text may not serve in this set, each with its column of fingerprints."""
    if purpose == Purpose.TEST:
        return []
    if purpose == Purpose.DEV:
        return [(items_in(project, Purpose.TEST), _FINGERPRINT)]
    return [(items_in(project, *EVALUATION), _FINGERPRINT), (held_back_in(project), "fingerprint")]


def barred_fingerprints(project: Project, purpose: str = Purpose.SEED) -> set[int]:
    """By default, of the text that teaches nothing."""
    bars = _bars(project, purpose)
    return {mark for rows, column in bars for mark in rows.values_list(column, flat=True)}


def barred_by_staged(upload: Upload) -> set[int]:
    """The fingerprints that an upload will bar from teaching once it is published."""
    items = Item.objects.filter(batch__in=upload.batches.filter(purpose__in=EVALUATION))
    held_back = upload.held_back.values_list("fingerprint", flat=True)
    return {*items.values_list(_FINGERPRINT, flat=True), *held_back}


def closed_to(project: Project, purpose: str) -> set[int]:
    """The fingerprints that a draw for this set passes over: the other sets' too."""
    others = fingerprints_in(project, *set(Purpose.values) - {purpose})
    return barred_fingerprints(project, purpose).union(others)


def teachable(project: Project, sentences: QuerySet[Sentence]) -> QuerySet[Sentence]:
    for rows, column in _bars(project, Purpose.SEED):
        sentences = sentences.exclude(fingerprint__in=rows.values(column))
    return in_use(project, sentences)


def unbarred(project: Project, purpose: str) -> QuerySet[Item]:
    items = in_use(project, items_in(project, purpose), "sentence")
    # Given NOT IN, PostgreSQL would read every sentence of the corpus.
    for rows, column in _bars(project, purpose):
        items = items.filter(~Exists(rows.filter(**{column: OuterRef(_FINGERPRINT)})))
    return items


def teaching_items(project: Project) -> QuerySet[Item]:
    """The seeds, with the held-out share."""
    return unbarred(project, Purpose.SEED).filter(status__in=Item.SETTLED)


def held_out_among(seeds: QuerySet[Item]) -> QuerySet[Item]:
    return seeds.alias(lot=F(_FINGERPRINT) % ONE_IN).filter(lot=0)


def scored_items(project: Project, name: str) -> QuerySet[Item]:
    """Disputed dev and test sentences too: they are the hard ones, and scores would flatter."""
    if name == HELD_OUT:
        return held_out_among(teaching_items(project))
    return unbarred(project, name).filter(current__isnull=False)


class Splits:
    """The same rule for one sentence after another, as it stood when this was made."""

    def __init__(self, project: Project) -> None:
        self._barred = {name: barred_fingerprints(project, name) for name in Purpose.values}
        self._barred[IN_NO_SET] = self._barred[Purpose.SEED]

    def of(self, purpose: str, fingerprint: int, *, is_read: bool) -> str:
        """Its set, or `HELD_BACK` if it may neither teach nor be scored."""
        is_waiting = not is_read and purpose in EVALUATION
        return HELD_BACK if is_waiting or fingerprint in self._barred[purpose] else purpose
