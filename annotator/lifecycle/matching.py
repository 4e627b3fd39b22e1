"""Gives the work of someone who came with a project's file to a member of the project."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotator.annotation import counting, tallies
from annotator.annotation.models import Item, Revision
from annotator.annotation.tallies import Tallies
from annotator.jobs.models import Job
from annotator.lifecycle.stored_ids import MEMBER_KEYS
from annotator.lifecycle.tables import keys_of, project_tables
from annotator.projects import audit
from annotator.projects.models import Membership, Project
from annotator.projects.stand_ins import is_stand_in, login_of, stand_ins_of
from annotator.quality import counting as quality_counting
from annotator.quality.resettling import resettle_work_of
from models_engine.messages import Message, Refusal


def unmatched(project: Project) -> QuerySet[Membership]:
    return project.memberships.filter(user__in=stand_ins_of(project.pk)).select_related("user")


@transaction.atomic
def match(*, arrival: Membership, member: Membership, user: User) -> Membership:
    """The member keeps the role that they were given here, and takes the arrival's place."""
    project = arrival.project
    project.lock()
    arrival.refresh_from_db()
    member.refresh_from_db()
    stand_in, account = arrival.user, member.user
    _refuse_if_unfit(arrival, member)
    both = [stand_in, account]
    list(_items_of(project, both).select_for_update(no_key=True).order_by("pk").values("pk"))
    before = _tallies_of(project, both)
    counted = [each.user for each in (arrival, member) if not each.left_out]
    is_silenced = len(counted) == 1 and _items_of(project, counted).exists()
    _repoint(project, member, arrival)
    member.delete()
    _repoint(project, stand_in, account)
    project.pair_tallies.filter(first__gt=F("second")).update(first=F("second"), second=F("first"))
    tallies.add(project.pk, _tallies_of(project, both) - before)

    what = Message(
        "Credited the work of %(earlier)s to %(login)s.",
        earlier=login_of(stand_in.username),
        login=account.username,
    )
    audit.record(project, user, what)
    stand_in.delete()
    _unite(arrival, member)
    if is_silenced:
        resettle_work_of(arrival)
    return arrival


def _refuse_if_unfit(arrival: Membership, member: Membership) -> None:
    project = arrival.project
    if not is_stand_in(arrival.user) or is_stand_in(member.user):
        raise Refusal("Match someone who came with the project's file to a member with an account.")
    unfinished = project.jobs.filter(state__in=Job.UNFINISHED).values_list("params", flat=True)
    if member.pk in {terms.get(key) for terms in unfinished for key in MEMBER_KEYS}:
        raise Refusal("A job is at work on people's sentences. Try again when it has ended.")
    of_member = _items_of(project, [member.user]).values("pk")
    if count := _items_of(project, [arrival.user]).filter(pk__in=of_member).count():
        raise Refusal(
            "These two have worked on the same sentences (%(count)s), so they cannot be made one "
            "person without changing which answers count.",
            count=count,
        )


def _items_of(project: Project, people: list[User]) -> QuerySet[Item]:
    given = project.assignments.filter(user__in=people).values("item")
    decided = Revision.objects.filter(author__in=people).exclude(kind=Revision.Kind.IMPORT)
    own = Q(pk__in=given) | Q(pk__in=decided.values("item"))
    return Item.objects.filter(own, batch__in=project.batches.values("pk"))


def _tallies_of(project: Project, people: list[User]) -> Tallies:
    work = project.assignments.filter(user__in=people).select_related("item")
    pairs = project.pair_tallies.filter(Q(first__in=people) | Q(second__in=people))
    graded = quality_counting.recount(pairs, project.grades.filter(user__in=people))
    return counting.of_assignments(work.defer("shown", "hints").iterator()) + graded


def _repoint(project: Project, old: User | Membership, new: User | Membership) -> None:
    for table in project_tables():
        for key in keys_of(table.model):
            if isinstance(old, key.related_model):
                table.rows_of(project.pk).filter(**{key.name: old}).update(**{key.name: new})


def _unite(arrival: Membership, member: Membership) -> None:
    arrival.user, arrival.role = member.user, member.role
    arrival.active, arrival.awaited = member.active, False
    arrival.quota = arrival.quota if member.quota is None else member.quota
    arrival.deadline = member.deadline or arrival.deadline
    arrival.left_out |= member.left_out
    arrival.save()
