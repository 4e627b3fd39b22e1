"""A reviewer's decisions about one sentence."""

from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.annotation import life
from annotator.annotation.batches import add_item, review_batch, stored_form
from annotator.annotation.jobs import CORPUS_LANE
from annotator.annotation.models import Flag, Item, Revision
from annotator.annotation.opinions import is_valid
from annotator.annotation.requeuing import queue_again
from annotator.annotation.settling import lock_item
from annotator.annotation.splits import EVALUATION
from annotator.corpus.models import Sentence
from annotator.jobs.models import Step
from annotator.projects import audit
from annotator.projects.labels import asked_under, take_in
from annotator.projects.models import Project
from annotator.projects.naming import active
from annotator.quality import cases
from annotator.quality.grading import settle_and_grade
from models_engine.messages import Message, Refusal
from models_engine.text.spans import Span, is_nested, span_problem, used_in


@transaction.atomic
def adjudicate(
    *,
    project: Project,
    user: User,
    sentence: Sentence,
    spans: Sequence[Span],
    base_revision: int | None,
    reason: str = "",
    last_fix: int | None = None,
    asked: Collection[str] | None = None,
    naming: int | None = None,
) -> Revision:
    """From a stale base the decision is kept as a conflict, and overwrites nothing.

    A page that stays open says which bulk fix it showed last, and which labels it `asked` about.
    """
    spans = take_in(project, spans, naming)
    if naming is not None and naming < active().version:
        asked = asked_under(project, naming, asked)
    if is_nested(spans):
        project.hold_nesting()
    labels = project.label_names(with_archived=True)
    if problem := span_problem(sentence.text, spans, labels, nested=project.nested):
        raise Refusal(problem)
    item = _lock_or_adopt(project, sentence)
    in_force = project.in_force() if asked is None else project.in_force().intersection(asked)
    decision = Revision(
        item=item,
        author=user,
        kind=Revision.Kind.ADJUDICATION,
        pass_number=item.pass_number,
        spans=stored_form(spans, known=cases.tags_of(project, sentence, item).spans),
        labels=in_force | active().never_reshaped(used_in(spans)),
        note=reason,
        conflict=base_revision != cases.base_revision(revisions := list(item.revisions.all())),
        guideline_version=project.guideline_version,
    )
    if last_fix is not None:
        decision.conflict |= sentence.fixes.filter(pk__gt=last_fix, withdrawn=False).exists()
    newest = next(filter(is_valid, reversed(revisions)), None)
    if newest and _repeats(decision, newest):
        return newest
    decision.save()
    if not decision.conflict:
        # An adjudication says nothing about a split.
        settled = _flags_on(item).exclude(reason=Flag.Reason.BAD_SPLIT)
        # The reason for dev or test tags would give them away.
        _close(settled, user, "" if item.batch.purpose in EVALUATION else reason)
        settle_and_grade(project, item)
    return decision


def _repeats(decision: Revision, earlier: Revision) -> bool:
    fields = ("kind", "author_id", "pass_number", "spans", "labels", "note")
    return all(getattr(decision, name) == getattr(earlier, name) for name in fields)


def _flags_on(item: Item) -> QuerySet[Flag]:
    return Flag.objects.filter(assignment__item=item, closed=False)


def _close(flags: QuerySet[Flag], user: User, answer: str) -> None:
    flags.update(closed=True, answered_by=user, answer=answer)


def _lock_or_adopt(project: Project, sentence: Sentence) -> Item:
    """A sentence that is in no set joins the seeds."""
    items = Item.objects.filter(sentence=sentence)
    if not items.filter(batch__number__isnull=False).exists():
        lock_corpus(project)
        sentence.refresh_from_db()
        if not (sentence.retired or items.exists()):
            add_item(review_batch(project), sentence)
    refuse_if_replaced(sentence)
    item = lock_item(items.get().pk)
    life.require(life.Event.ADJUDICATE, item)
    return item


def lock_corpus(project: Project) -> None:
    """For changes to which sentences exist or are in a set, which draws and imports rely on."""
    project.lock()
    if Step.objects.filter(job__project=project, job__lane=CORPUS_LANE).exists():
        raise Refusal("An import or a draw is running. Try again when it has ended.")


def refuse_if_replaced(sentence: Sentence) -> None:
    if sentence.retired:
        raise life.replaced()


@transaction.atomic
def close_flag(*, flag: Flag, user: User, answer: str) -> None:
    item = lock_item(flag.assignment.item_id)
    same = Flag.objects.filter(pk=flag.pk)
    _close(same if answer else same.filter(closed=False), user, answer)
    settle_and_grade(flag.project, item)


@transaction.atomic
def return_to_queue(*, project: Project, user: User, item_id: int, note: str) -> None:
    item = lock_item(item_id)
    life.require(life.Event.QUEUE_AGAIN, item)
    if item.current and item.batch.purpose in EVALUATION:
        raise Refusal("A student would see this dev or test sentence's tags. Rule on it instead.")
    _close(_flags_on(item), user, note)
    settle_and_grade(project, item)
    queue_again(project=project, item_id=item_id, note=note)
    audit.record(project, user, Message("Queued sentence %(id)s again.", id=item.sentence_id))
