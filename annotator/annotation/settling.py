"""Brings an item in line with what people have done: its status, its tags, its vacancies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation import counting, tallies
from annotator.annotation.changes import note_changed
from annotator.annotation.models import Assignment, Flag, Item, Mention, Purpose, Revision, Vacancy
from annotator.annotation.opinions import Opinions, Unheard, is_valid, opinions, verdict
from annotator.projects.models import Project
from models_engine.text.spans import Span


class History(NamedTuple):
    """All that people have done to one item, oldest first."""

    revisions: list[Revision]
    flags: list[Flag]
    left_out: Collection[int]

    @property
    def unheard(self) -> Unheard:
        return Unheard(self.left_out, {f.assignment_id for f in self.flags if f.holds_answer_back})

    @property
    def opinions(self) -> Opinions:
        return opinions(self.revisions, self.unheard)

    def before(self, pass_number: int) -> "History":
        return self._replace(revisions=[r for r in self.revisions if r.pass_number < pass_number])


def left_out_users(project: Project) -> set[int]:
    return set(project.memberships.filter(left_out=True).values_list("user", flat=True))


def histories(project: Project, items: Collection[Item]) -> dict[int, History]:
    """By item id."""
    if not items:
        return {}
    revisions, flags, left_out = defaultdict(list), defaultdict(list), left_out_users(project)
    for revision in Revision.objects.filter(item__in=items):
        revisions[revision.item_id].append(revision)
    flagged = Flag.objects.filter(assignment__item__in=items).select_related("assignment")
    for flag in flagged.defer("assignment__shown", "assignment__hints"):
        flags[flag.assignment.item_id].append(flag)
    return {item.pk: History(revisions[item.pk], flags[item.pk], left_out) for item in items}


def history_of(project: Project, item: Item) -> History:
    return histories(project, [item])[item.pk]


def lock_item(item_id: int) -> Item:
    """Every change to an item's revisions, flags or vacancies starts here."""
    locked = Item.objects.select_for_update(of=["self"], no_key=True)
    item = locked.select_related("sentence", "batch").get(pk=item_id)
    # After waiting for the lock, PostgreSQL reads the item anew, but not its sentence.
    item.sentence.retired |= item.status == Item.Status.RETIRED
    return item


def settle(project: Project, item: Item) -> History:
    """Follows every act on a locked item."""
    history = history_of(project, item)
    status, revision = verdict(history.opinions)
    if item.adds_labels and revision is None:
        _read_in_full(item)
    is_moot = item.sentence.retired or _has_nothing_to_add(project, item, history)
    wanted = 0 if is_moot else _answers_wanted(item, history)
    _keep_vacancies(project, item, wanted)
    if item.sentence.retired:
        status, revision = Item.Status.RETIRED, None
    elif revision is None and not wanted:
        status = Item.Status.SKIPPED
    if (status, revision and revision.pk) != (item.status, item.current_id):
        _change(project, item, status, revision)
    return history


def _read_in_full(item: Item) -> None:
    """The work to which a label was to be added has ceased to count."""
    item.pass_number, item.adds_labels, item.note = item.pass_number + 1, False, ""
    item.save(update_fields=["pass_number", "adds_labels", "note"])
    item.vacancies.all().delete()


def _has_nothing_to_add(project: Project, item: Item, history: History) -> bool:
    """What this pass was to add is no longer in force."""
    earlier = item.adds_labels and verdict(history.before(item.pass_number).opinions).revision
    return bool(earlier and earlier.labels >= project.in_force())


def _answers_wanted(item: Item, history: History) -> int:
    """In this pass. A faulty sentence goes to nobody else; one that is hard, to one more person."""
    own = [r for r in history.revisions if is_valid(r) and r.pass_number == item.pass_number]
    given = (r for r in own if not r.amends_id and r.adds_labels <= item.adds_labels)
    if any(r.kind != Revision.Kind.ANSWER for r in given):
        return 0
    answered = {r.author_id for r in own if r.kind == Revision.Kind.ANSWER} - {*history.left_out}
    reasons = {
        work.user_id: flag.reason
        for flag in history.flags
        if (work := flag.assignment).pass_number == item.pass_number
        and not (work.is_check or work.user_id in answered or work.user_id in history.left_out)
    }
    faulty = sum(reason in Flag.FAULTS for reason in reasons.values())
    return max(item.copies - len(answered) - faulty - max(len(reasons) - faulty - 1, 0), 0)


def _keep_vacancies(project: Project, item: Item, wanted: int) -> None:
    """A late answer fills a vacancy even if another holds it now; theirs will be kept too."""
    done, free, held, spent = list[int](), list[int](), list[int](), list[int]()
    rows = item.vacancies.values_list("pk", "assignment__state", "assignment__is_check")
    for pk, state, is_check in rows.order_by("-pk"):
        is_open = state == Assignment.State.OPEN
        if not is_check:
            (free if state is None else held if is_open else done).append(pk)
        elif not is_open or item.sentence.retired:
            spent.append(pk)
    least_needed_first = done + free + held
    spent += least_needed_first[: max(len(least_needed_first) - wanted, 0)]
    if spent:
        item.vacancies.filter(pk__in=spent).delete()
    if passed_on := set(done) - set(spent):
        unheld = {"assignment": None, "reserved_for": None, "free_at": timezone.now()}
        item.vacancies.filter(pk__in=passed_on).update(**unheld)
        open_to_all(item.vacancies.all())
    for _ in range(wanted - len(least_needed_first)):
        item.vacancies.create(project=project, priority=priority_of(item))


def open_to_all(vacancies: QuerySet[Vacancy]) -> None:
    """What has ceased to be somebody's own document no longer goes before the others' own."""
    freed = vacancies.filter(priority=Vacancy.Priority.OWN_DOCUMENT, reserved_for=None)
    freed.update(priority=Vacancy.Priority.DOCUMENT)


def priority_of(item: Item) -> Vacancy.Priority:
    if item.pass_number or item.note:
        return Vacancy.Priority.SENT_BACK
    is_seed = item.batch.purpose == Purpose.SEED
    return Vacancy.Priority.SEED if is_seed else Vacancy.Priority.EVALUATION


def _change(project: Project, item: Item, status: Item.Status, revision: Revision | None) -> None:
    was_settled = item.status in Item.SETTLED
    found: Sequence[Mention] = ()
    before = counting.of_item(item, item.mentions.all() if was_settled else ())
    item.status, item.current = status, revision
    item.save(update_fields=["status", "current"])
    note_changed(project.pk, [(item.sentence_id, item.sentence.block_id)])
    if was_settled:
        item.mentions.all().delete()
    if revision and status in Item.SETTLED:
        found = Mention.objects.bulk_create(mentions(project, item, revision.tags))
    tallies.add(project.pk, counting.of_item(item, found) - before)


def index_anew(project: Project, item: Item) -> None:
    """For a locked item whose tags have changed without a revision."""
    _change(project, item, Item.Status(item.status), item.current)


def mentions(project: Project, item: Item, spans: Iterable[Span]) -> list[Mention]:
    return [
        Mention(
            project_id=project.pk,
            item_id=item.pk,
            text=mention_text(item.sentence.text, span),
            label=span.label,
            start=span.start,
            end=span.end,
        )
        for span in spans
    ]


def mention_text(text: str, span: Span) -> str:
    return text[span.start : span.end][:200]
