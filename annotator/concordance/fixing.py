"""Stores a bulk fix, all or nothing, and undoes it."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.annotation.changes import note_changed
from annotator.annotation.models import Item, Revision, SpanFix
from annotator.annotation.settling import histories
from annotator.annotation.tags import TagReader
from annotator.common.bulk import chunks
from annotator.concordance.amending import amend_all
from annotator.concordance.changes import Change
from annotator.concordance.lines import ROW, read_lines, unread_lines, with_tags
from annotator.concordance.models import Fix
from annotator.concordance.planning import Plan, checked, plan_fix, step_for
from annotator.concordance.query import Line
from annotator.corpus.models import Sentence
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.quality.grading import settle_and_grade
from models_engine.messages import Message, Refusal


def apply_fix(
    *, project: Project, user: User, change: Change, note: str = "", digest: str = ""
) -> Fix:
    """With a preview's `digest`, refuses to do anything but what that preview showed."""
    # The search may be long, so only the sentences that it found are read again under the lock.
    found = plan_fix(project, change)
    with transaction.atomic():
        project.lock()
        project.refresh_from_db(fields=["guideline_version", "nested"])
        change, touched = found.change, [s.line.sentence_id for s in found.steps if s.edit.fixes]
        items = {item.sentence_id: item for item in _locked_items(touched)}
        lines = _lines(TagReader(project), touched, list(items.values()))
        fresh = {line.sentence_id: change.query.hits_in(line) for line in lines}
        hits = (fresh.get(step.line.sentence_id, step.hits) for step in found.steps)
        plan = checked(Plan(change, [step_for(change, in_line) for in_line in hits if in_line]))
        if digest and digest != plan.digest:
            raise Refusal("Some of these sentences have changed since the preview. Preview again.")
        if not (plan.revised or plan.overlaid):
            raise Refusal("This fix would change nothing.")
        fix = project.fixes.create(
            author=user, title=change.title, note=note, summary=plan.summary()
        )
        _store_overlays(fix, plan)
        _store_revisions(fix, plan, items)
        audit.record(project, user, Message("Fixed in bulk: %(fix)s", fix=change.title))
    return fix


def _locked_items(sentence_ids: list[int]) -> list[Item]:
    """Locked first and read afterwards, since PostgreSQL would not read joined rows anew."""
    items = Item.objects.filter(sentence__in=sentence_ids).order_by("pk")
    list(items.select_for_update(no_key=True).values("pk"))
    return list(with_tags(items))


def _lines(reader: TagReader, sentence_ids: list[int], items: list[Item]) -> list[Line]:
    read = read_lines(reader, items)
    unread = Sentence.objects.filter(pk__in=set(sentence_ids) - {line.sentence_id for line in read})
    return [*read, *unread_lines(reader, list(unread.order_by("block_id").values_list(*ROW)))]


def _store_overlays(fix: Fix, plan: Plan) -> None:
    """In read sentences too: a student may have one open, or its answer may cease to count."""
    overlays = SpanFix.objects.bulk_create(
        SpanFix(
            project_id=fix.project_id,
            sentence_id=step.line.sentence_id,
            start=start,
            end=end,
            label=label,
            exact=step.line.nested,
        )
        for step in plan.steps
        for start, end, label, _ in step.edit.fixes
    )
    fix.span_fixes.add(*overlays)
    _note_overlaid(fix)


def _note_overlaid(fix: Fix) -> None:
    note_changed(fix.project_id, set(fix.span_fixes.values_list("sentence", "sentence__block")))


def _store_revisions(fix: Fix, plan: Plan, items: dict[int, Item]) -> None:
    changed = {
        items[s.line.sentence_id]: s
        for s in plan.steps
        if s.changes and s.line.sentence_id in items
    }
    for chunk in chunks(changed):
        found = histories(fix.project, chunk)
        for item in chunk:
            if (history := found[item.pk]).revisions:
                step = changed[item]
                amend_all(item, history, step.hits[0].spans, step.edit.spans, fix)
                settle_and_grade(fix.project, item)


@transaction.atomic
def undo_fix(*, fix: Fix, user: User) -> Fix:
    """Whatever people have done to its sentences since then stays."""
    project = fix.project
    project.lock()
    fix.refresh_from_db(fields=["undone_at"])
    if fix.undone_at:
        return fix
    # A submission that is under way may be about to take the fix over.
    _locked_items(list(fix.span_fixes.values_list("sentence", flat=True)))
    items = _locked_items(list(fix.revisions.values_list("item__sentence", flat=True)))
    if later := _made_on_top(fix).first():
        raise Refusal(
            "A later fix changed some of the same sentences. Undo it first: %(fix)s",
            fix=later.title,
        )
    own = set(fix.revisions.values_list("pk", flat=True))
    read_since = Item.objects.filter(
        sentence__in=fix.span_fixes.values("sentence"), current__created_at__gt=fix.created_at
    )
    fix.kept = sum(
        item.current_id not in own or item.status in Item.IN_REVIEW
        for item in {*items, *read_since}
    )
    fix.undone_at = timezone.now()
    fix.save(update_fields=["undone_at", "kept"])
    fix.revisions.update(withdrawn=True)
    fix.span_fixes.update(withdrawn=True)
    _note_overlaid(fix)
    for item in items:
        settle_and_grade(project, item)
    audit.record(project, user, Message("Undid the bulk fix: %(fix)s", fix=fix.title))
    return fix


def _made_on_top(fix: Fix) -> QuerySet[Fix]:
    """Their revisions hold this fix's change too."""
    beneath = fix.revisions.filter(item=OuterRef("item"), pass_number=OuterRef("pass_number"))
    later = fix.project.fixes.filter(pk__gt=fix.pk, undone_at=None)
    on_top = Revision.objects.filter(Exists(beneath), fixes__in=later)
    return later.filter(pk__in=on_top.values("fixes"))
