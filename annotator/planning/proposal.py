"""The dev and test sets that suit a project's corpus and its people."""

from typing import NamedTuple

from annotator.annotation.life import annotators
from annotator.annotation.models import Purpose
from annotator.annotation.sizes import sizes_in_use
from annotator.corpus.selectors import corpus_size
from annotator.projects.models import Project, Role

_SHARE_OF_UNDRAWN_TEXT = {Purpose.TEST.value: 0.1, Purpose.DEV.value: 0.05}
_MOST_CHARACTERS = {Purpose.TEST.value: 20_000, Purpose.DEV.value: 10_000}
_CHARACTERS_FOR_EACH_PERSON = 5_000


class Proposal(NamedTuple):
    characters: int
    annotators: int


def proposals(project: Project) -> dict[str, Proposal]:
    """By purpose, the test set first."""
    drawn = sum(size.characters.total() for size in sizes_in_use(project))
    undrawn = corpus_size(project)["characters"] - drawn
    # A supervisor is counted on only where nobody else is there.
    people = max(annotators(project).exclude(role=Role.SUPERVISOR).count(), 1)
    found = {}
    for purpose, share in _SHARE_OF_UNDRAWN_TEXT.items():
        readers = 2 if purpose == Purpose.TEST and people > 1 else 1
        characters = min(
            max(round(share * undrawn), 1),
            _MOST_CHARACTERS[purpose],
            _CHARACTERS_FOR_EACH_PERSON * people // readers,
        )
        found[purpose] = Proposal(int(float(f"{characters:.2g}")), readers)
    return found
