"""Lays a bulk fix over people's opinions: those given before it, and those that never saw it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from annotator.annotation.batches import stored_form
from annotator.annotation.models import Assignment, Item, Revision
from annotator.annotation.opinions import amendments, is_valid
from annotator.annotation.settling import History
from annotator.annotation.tags import FIX_COLUMNS, fix_from, with_fixes
from annotator.concordance.models import Fix
from annotator.quality.carrying import moved
from models_engine.scoring.agreement import as_read_flat
from models_engine.scoring.differences import differences
from models_engine.text.spans import (
    INNER,
    Span,
    fitting,
    in_text_order,
    outer_spans,
    spans_from_json,
)


def merged(
    before: Sequence[Span], after: Sequence[Span], own: list[Span], *, nested: bool
) -> list[Span]:
    """`own`, with each change from `before` to `after` in a place where it is still as before."""
    for difference in differences([before, after]):
        old, new = difference.disputed
        place, gone = Span(difference.start, difference.end, ""), {span.key for span in old}
        known = gone | {span.key for span in before}
        rivals = [span for span in own if span.overlaps(place) and span.key not in known]
        if nested:
            changed = (*old, *new)
            rivals = [r for r in rivals if any(r.crosses(s) or r[:2] == s[:2] for s in changed)]
        if not rivals and {s.key for s in outer_spans(old)} <= {span.key for span in own}:
            kept = [span for span in own if span.key not in gone]
            own = in_text_order([*kept, *fitting(new, kept, nested=nested)])
    return own


def amend(opinion: Revision, spans: Sequence[Span], fix: Fix) -> Revision:
    """The opinion itself, if the labels that it speaks of are as they were."""
    in_doubt = {span[:2] for span in opinion.tags if span.label not in opinion.labels}
    known = [
        s for s in spans if s.label in opinion.labels or s in opinion.tags or s[:2] in in_doubt
    ]
    if INNER not in opinion.labels:
        own, outer = {span.key for span in opinion.tags}, outer_spans(known)
        known = [span for span in known if span in outer or span.key in own]
    if {span.key for span in known} == {span.key for span in opinion.tags}:
        return opinion
    return store_amendment(opinion, known, fix, labels=opinion.labels)


def store_amendment(
    opinion: Revision, spans: Sequence[Span], fix: Fix, *, labels: frozenset[str] | str
) -> Revision:
    return fix.revisions.create(
        item_id=opinion.item_id,
        author_id=fix.author_id,
        kind=Revision.Kind.EDIT,
        # Not the item's pass: an answer that is still to come takes this opinion's place.
        pass_number=opinion.pass_number,
        amends=opinion,
        spans=stored_form(spans, known=opinion.tags),
        labels=labels,
        upload_id=opinion.upload_id,
        note=fix.note,
        guideline_version=fix.project.guideline_version,
    )


def amend_all(
    item: Item, history: History, before: list[Span], after: list[Span], fix: Fix
) -> None:
    """Also the opinions that may count later, as when their student is let back in."""
    standing, nested = history.opinions.all, fix.project.nested
    for opinion in latest_opinions(history.revisions):
        is_shown = opinion == item.current or (
            opinion in standing and item.status == Item.Status.DISPUTED
        )
        old, new = before, after
        if item.current and INNER in item.current.labels - opinion.labels:
            old, new = (as_read_flat(spans, opinion.tags) for spans in (before, after))
        amend(opinion, after if is_shown else merged(old, new, opinion.tags, nested=nested), fix)


def latest_opinions(revisions: list[Revision]) -> list[Revision]:
    """Everybody's in each pass, from the last adjudication on."""
    given: dict[object, Revision] = {}
    for revision in sorted(filter(is_valid, revisions), key=lambda each: each.pass_number):
        if revision.kind == Revision.Kind.ADJUDICATION:
            given.clear()
        if not revision.amends_id:
            given[revision.pass_number, revision.holder] = revision
    return [amendments(revision, revisions)[-1] for revision in given.values()]


def keep_unseen_fixes(answer: Revision, assignment: Assignment) -> None:
    """To leave a place as it was shown is no vote against a fix that was made meanwhile."""
    opinion = answer
    for before, after, fix in _unseen_fixes(answer, assignment):
        opinion = amend(
            opinion, merged(before, after, opinion.tags, nested=fix.project.nested), fix
        )


def _unseen_fixes(
    answer: Revision, assignment: Assignment
) -> Iterator[tuple[list[Span], list[Span], Fix]]:
    """Each with the tags before and after it. Students revise their own answer, not a fixed one."""
    item = answer.item
    revisions = list(filter(is_valid, item.revisions.filter(pass_number=answer.pass_number)))
    if earlier := [r for r in revisions if r.holder == answer.holder and r != answer]:
        for before, after in pairwise(amendments(earlier[-1], revisions)):
            yield before.tags, after.tags, after.fixes.get()
    elif assignment.shown_source:
        seen = moved(spans_from_json(assignment.shown), assignment.item.sentence, item.sentence)
        later = item.sentence.fixes.filter(pk__gt=assignment.last_fix, withdrawn=False)
        rows = later.exclude(fixes=None).values_list("fixes", *FIX_COLUMNS)
        for fix_id, group in groupby(rows, lambda row: row[0]):
            fixed = with_fixes(seen, [fix_from(*row[1:]) for row in group])
            yield seen, fixed, Fix.objects.get(pk=fix_id)
            seen = fixed
