"""Which of a sentence's revisions counts.

The latest adjudication decides. Below it stand the opinions given since, in the newest pass that
has any: each student's latest answer, and a file's labels. If these differ among themselves, the
sentence is disputed; if they differ from the adjudication, that still counts and is contested.

Two revisions differ only on labels that both had in force, and on inner spans only if both had
nesting on. One that adds either to earlier work joins those opinions instead of replacing them,
and is nothing without them. A bulk fix is no opinion of its own: it amends one, and stands or
falls with it.
"""

from collections.abc import Collection, Iterable
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from annotator.annotation.models import Item, Revision


class Unheard(NamedTuple):
    """Whose answers are kept without counting."""

    users: Collection[int] = ()
    """They are left out."""
    assignments: Collection[int] = ()
    """Their own student has reported a fault, and no reviewer has looked yet."""

    def includes(self, revision: Revision) -> bool:
        return revision.kind == Revision.Kind.ANSWER and (
            revision.author_id in self.users or revision.assignment_id in self.assignments
        )


class Opinions(NamedTuple):
    decision: Revision | None
    """The adjudication, as bulk fixes have left it."""
    others: list[Revision]

    @property
    def all(self) -> list[Revision]:
        return [self.decision, *self.others] if self.decision else self.others


class Verdict(NamedTuple):
    status: Item.Status
    revision: Revision | None
    """For a disputed sentence, a file's labels, or else the first answer."""


def is_valid(revision: Revision) -> bool:
    return not (revision.conflict or revision.withdrawn or revision.kind == Revision.Kind.CHECK)


def opinions(revisions: Iterable[Revision], unheard: Unheard = Unheard()) -> Opinions:  # noqa: B008
    """`revisions` are in the order in which they were stored."""
    heard = (r for r in revisions if is_valid(r) and not unheard.includes(r))
    decision, by_holder, newest_pass = None, dict[object, Revision](), 0
    for revision in sorted(heard, key=attrgetter("pass_number")):
        if amended := revision.amends_id:
            decision = revision if decision and decision.pk == amended else decision
            by_holder = {who: revision if r.pk == amended else r for who, r in by_holder.items()}
        elif revision.kind == Revision.Kind.ADJUDICATION:
            decision, by_holder = revision, {}
        elif revision.adds_labels:
            if decision or by_holder:
                by_holder[revision.holder] = revision
        else:
            if revision.pass_number > newest_pass or revision.kind == Revision.Kind.EDIT:
                by_holder, newest_pass = {}, revision.pass_number
            by_holder[revision.holder] = revision
    return Opinions(decision, list(by_holder.values()))


def agree(first: Revision, second: Revision, decision: Revision | None = None) -> bool:
    """A student who had no label for 南京大学 tagged 南京, which is no objection to the whole.

    The `decision` and a file's labels give way to nothing.
    """

    def keys(own: Revision, other: Revision) -> set[tuple[int, int, str]]:
        is_firm = own.upload_id or (decision and own == decision)
        ours, theirs = own.tagging, other.tagging
        wholes = [] if is_firm else [span for span in other.tags if span.label not in own.labels]
        kept = {span.key for span in theirs.spans}
        compared = ours.beside(theirs)
        return {s.key for s in compared if s.key in kept or not any(map(s.overlaps, wholes))}

    return keys(first, second) == keys(second, first)


def verdict(standing: Opinions) -> Verdict:
    if not standing.all:
        return Verdict(Item.Status.OPEN, None)
    counting, *others = standing.all
    if not all(agree(*pair, standing.decision) for pair in combinations(standing.all, 2)):
        if standing.decision:
            return Verdict(Item.Status.CONTESTED, standing.decision)
        from_files = [opinion for opinion in standing.others if opinion.upload_id]
        return Verdict(Item.Status.DISPUTED, from_files[-1] if from_files else counting)
    for other in others:
        # It says the same, and covers something newer too, or has at least begun to.
        has_more = other.labels == counting.labels and other.in_doubt - counting.in_doubt
        if other.labels - counting.labels or has_more:
            counting = other
    status = Item.Status.ADJUDICATED if standing.decision else Item.Status.CORRECTED
    return Verdict(status, counting)


def lineage(revision: Revision, revisions: Iterable[Revision]) -> list[Revision]:
    """From the opinion that somebody gave, through each bulk fix of it, to this revision."""
    by_id, line = {each.pk: each for each in revisions}, [revision]
    while line[0].amends_id:
        line.insert(0, by_id[line[0].amends_id])
    return line


def amendments(revision: Revision, revisions: Iterable[Revision]) -> list[Revision]:
    """The revision, and after it each bulk fix that has changed it and is not undone."""
    line = [revision]
    for later in filter(is_valid, revisions):
        if later.amends_id == line[-1].pk:
            line.append(later)
    return line
