"""Adding people to a project, and looking after their accounts."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from axes.utils import reset as lift_lockout
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.projects import audit
from annotator.projects.class_list import Person
from annotator.projects.models import Invitation, Membership, Profile, Project, Role
from annotator.projects.passwords import new_password
from models_engine.messages import Message, Refusal

_ROLE_TITLES: dict[str, Message] = {
    Role.STUDENT: Message("Student"),
    Role.REVIEWER: Message("Reviewer"),
    Role.SUPERVISOR: Message("Supervisor"),
}


class Credentials(NamedTuple):
    membership: Membership
    password: str | None
    """Shown once. None where the account existed, and keeps its password."""


def add_people(
    *,
    project: Project,
    user: User,
    people: Sequence[Person],
    role: str = Role.STUDENT,
    quota: int | None = None,
    deadline: date | None = None,
) -> list[Credentials]:
    logins = [person.username for person in people]
    known = {account.username: account for account in User.objects.filter(username__in=logins)}
    for person in people:
        _refuse_namesake(known.get(person.username), person)
    _refuse_accounts_of_others(logins, project, user)
    passwords = {login: new_password() for login in logins if login not in known}
    # Hashing is slow on purpose, so it stays outside the transaction.
    hashes = {login: make_password(password) for login, password in passwords.items()}
    added = []
    with transaction.atomic():
        project.lock()
        for login, name in people:
            account = known.get(login)
            if account is None:
                account = User.objects.create(
                    username=login, first_name=name, password=hashes[login]
                )
                Profile.objects.create(user=account, created_in=project, password_handed_out=True)
            if project.memberships.filter(user=account).update(active=True):
                membership = project.memberships.get(user=account)
            else:
                membership = project.admit(account, role=role, quota=quota, deadline=deadline)
            added.append(Credentials(membership, passwords.get(login)))
        audit.record(project, user, Message("Added %(logins)s.", logins=", ".join(logins)))
    return added


def _refuse_namesake(account: User | None, person: Person) -> None:
    if account and person.name and account.first_name and account.first_name != person.name:
        raise Refusal(
            "The login %(login)s belongs to someone of another name. Choose another login.",
            login=person.username,
        )


def _refuse_accounts_of_others(logins: Sequence[str], project: Project, user: User) -> None:
    """Whoever made such an account can log in with it, and it may not be the person meant."""
    theirs = (
        Profile.objects.filter(user__username__in=logins, created_in__isnull=False)
        .exclude(created_in__in=_supervised_by(user))
        .exclude(user__in=project.memberships.values("user"))
    )
    if taken := list(theirs.order_by("id").values_list("user__username", flat=True)):
        raise Refusal(
            "These logins were made in a project that you do not supervise: %(logins)s. "
            "Send their owners an invitation link, or choose other logins.",
            logins=", ".join(taken),
        )


def _supervised_by(user: User) -> QuerySet[Membership, Any]:
    return user.memberships.filter(role=Role.SUPERVISOR, active=True).values("project")


@transaction.atomic
def change_member(*, membership: Membership, user: User, changes: Mapping[str, Any]) -> Membership:
    project = membership.project
    project.lock()
    supervised = membership.active and membership.supervises
    changed = audit.apply_changes(membership, changes)
    if not project.memberships.filter(role=Role.SUPERVISOR, active=True).exists():
        raise Refusal("A project needs at least one supervisor.")
    if supervised and not (membership.active and membership.supervises):
        # They have seen the links, and could come back under another name.
        for invitation in usable_invitations().filter(project=project):
            revoke_invitation(invitation=invitation, user=user)
    if changed:
        login = membership.user.username
        what = Message("Changed %(login)s (%(changes)s).", login=login, changes=changed)
        audit.record(project, user, what)
    return membership


def reset_password(*, membership: Membership, user: User) -> Credentials:
    """Only where the new password opens nothing that `user` does not supervise already."""
    account = membership.user
    supervised = _supervised_by(user)
    is_ours = (
        not (account.is_staff or account.is_superuser)
        and Profile.objects.filter(user=account, created_in__in=supervised).exists()
        and not account.memberships.exclude(project__in=supervised).exists()
    )
    if not (is_ours or user.is_superuser):
        raise Refusal(
            "%(login)s also has rights outside your projects. Ask the administrator.",
            login=account.username,
        )
    password = new_password()
    account.set_password(password)
    with transaction.atomic():
        account.save(update_fields=["password"])
        Profile.objects.filter(user=account).update(password_handed_out=True)
        what = Message("Reset the password of %(login)s.", login=account.username)
        audit.record(membership.project, user, what)
    lift_lockout(username=account.username)
    return Credentials(membership, password)


@transaction.atomic
def invite(*, project: Project, user: User, role: str, days: int, uses: int) -> Invitation:
    what = Message(
        "Made an invitation link for %(uses)s people (%(role)s).",
        uses=uses,
        role=_ROLE_TITLES[role],
    )
    audit.record(project, user, what)
    return project.invitations.create(
        token=secrets.token_urlsafe(24),
        role=role,
        expires_at=timezone.now() + timedelta(days=days),
        uses_left=uses,
    )


def usable_invitations() -> QuerySet[Invitation]:
    open_to_join = Invitation.objects.filter(project__archived_at=None)
    return open_to_join.filter(expires_at__gt=timezone.now(), uses_left__gt=0).order_by("id")


@transaction.atomic
def revoke_invitation(*, invitation: Invitation, user: User) -> None:
    audit.record(invitation.project, user, Message("Revoked an invitation link."))
    invitation.delete()


@transaction.atomic
def accept_invitation(*, invitation: Invitation, account: User) -> None:
    """`account` may be new and unsaved. A link lets nobody back in who was removed."""
    project = invitation.project
    if account.pk and project.memberships.filter(user=account).exists():
        return
    if not usable_invitations().filter(pk=invitation.pk).update(uses_left=F("uses_left") - 1):
        raise Refusal("This invitation has expired. Ask your supervisor for a new link.")
    if not account.pk:
        account.save()
        Profile.objects.create(user=account, created_in=project)
    project.admit(account, role=invitation.role)
    audit.record(project, account, Message("Joined by invitation."))
