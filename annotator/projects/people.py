"""Changing a project's members, looking after their accounts, and invitations."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from functools import reduce
from typing import Any, NamedTuple

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotator.projects import audit
from annotator.projects.access import require_role
from annotator.projects.logins import refuse_if_taken, save_with_login
from annotator.projects.models import Invitation, Membership, Profile, Project, Role
from annotator.projects.passwords import new_password
from annotator.projects.shown_names import own_name, shown_name, with_login
from annotator.projects.stand_ins import refuse_stand_in
from models_engine.messages import Message, Refusal

_ROLE_TITLES: dict[str, Message] = {
    Role.STUDENT: Message("Student"),
    Role.REVIEWER: Message("Reviewer"),
    Role.SUPERVISOR: Message("Supervisor"),
}


class Credentials(NamedTuple):
    membership: Membership
    password: str


def supervised_by(user: User) -> QuerySet[Membership, Any]:
    return user.memberships.filter(role=Role.SUPERVISOR, active=True).values("project")


def looks_after(user: User, account: User) -> bool:
    """Whether `user` may change its name, login or password: nobody else may rely on them."""
    supervised = supervised_by(user)
    return (
        user.is_superuser
        or user == account
        or (
            not (account.is_staff or account.is_superuser)
            and Profile.objects.filter(user=account, created_in__in=supervised).exists()
            and not account.memberships.exclude(project__in=supervised).exists()
        )
    )


def _refuse_outside_account(user: User, account: User) -> None:
    refuse_stand_in(account)
    if not looks_after(user, account):
        raise Refusal(
            "%(name)s also has rights outside your projects. Ask the administrator.",
            name=shown_name(account),
        )


def lock_as_supervisor(project: Project, user: User) -> None:
    """Another supervisor may have demoted them while their request waited for the lock."""
    project.lock()
    require_role(user, project.pk, Role.SUPERVISOR)


@transaction.atomic
def change_member(*, membership: Membership, user: User, changes: Mapping[str, Any]) -> Membership:
    """`changes` may also hold the account's `name` and `username`."""
    project, terms = membership.project, dict(changes)
    lock_as_supervisor(project, user)
    membership.refresh_from_db()
    account = membership.user
    rename(
        account=account,
        user=user,
        name=terms.pop("name", None),
        login=terms.pop("username", None),
    )
    terms = {name: value for name, value in terms.items() if getattr(membership, name) != value}
    if not terms:
        return membership
    if terms.get("active"):
        refuse_stand_in(account)
    what = Message(
        "Changed %(name)s (%(changes)s).",
        name=membership.name,
        changes=described(membership, terms),
    )
    supervised = membership.active and membership.supervises
    audit.apply_changes(membership, terms)
    supervisors = project.memberships.filter(role=Role.SUPERVISOR, active=True)
    if not supervisors.filter(user__is_active=True).exists():
        raise Refusal("A project needs at least one supervisor. Make someone else one first.")
    if supervised and not (membership.active and membership.supervises):
        # They have seen the links, and could come back under another name.
        for invitation in usable_invitations().filter(project=project):
            revoke_invitation(invitation=invitation, user=user)
    audit.record(project, user, what)
    return membership


def described(membership: Membership, changes: Mapping[str, Any]) -> Message:
    """Call it before they are made."""
    parts = [_change(name, getattr(membership, name), new) for name, new in changes.items()]
    return reduce(lambda one, other: Message("%(one)s, %(other)s", one=one, other=other), parts)


def _change(name: str, old: Any, new: Any) -> Message:
    if name == "active":
        return Message("let back in") if new else Message("removed from the project")
    if name == "left_out":
        return Message("left out of training") if new else Message("counted again")
    if name == "role":
        return Message("role: %(old)s → %(new)s", old=_ROLE_TITLES[old], new=_ROLE_TITLES[new])
    if name == "name":
        return Message("name: %(new)s", new=new)
    old, new = ("–" if value is None else str(value) for value in (old, new))
    if name == "quota":
        return Message("quota: %(old)s → %(new)s", old=old, new=new)
    return Message("deadline: %(old)s → %(new)s", old=old, new=new)


@transaction.atomic
def rename(*, account: User, user: User, name: str | None, login: str | None = None) -> None:
    """Work, sessions and the token stay with the account. Each of its projects logs it."""
    # The API gives the login for a missing name, and a script may send that back.
    name = account.first_name if name in (None, own_name(account)) else name
    login = login or account.username
    if (name, login) == (account.first_name, account.username):
        return
    _refuse_outside_account(user, account)
    refuse_if_taken(login, but_for=account)
    before = with_login(account)
    account.first_name, account.username = name or "", login
    save_with_login(account, ["first_name", "username"])
    what = Message("Renamed %(old)s to %(new)s.", old=before, new=with_login(account))
    for membership in account.memberships.select_related("project"):
        audit.record(membership.project, user, what)


def reset_password(*, membership: Membership, user: User) -> Credentials:
    account = membership.user
    if account == user:
        raise Refusal("Change your own password on your account page.")
    _refuse_outside_account(user, account)
    password = new_password()
    account.set_password(password)
    with transaction.atomic():
        account.save(update_fields=["password"])
        Profile.objects.update_or_create(user=account, defaults={"password_handed_out": True})
        what = Message("Reset the password of %(name)s.", name=membership.name)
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


def link_of(invitation: Invitation, request: HttpRequest) -> str:
    route = reverse("join", args=[invitation.token])
    return settings.PUBLIC_URL + route if settings.PUBLIC_URL else request.build_absolute_uri(route)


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
        save_with_login(account)
        Profile.objects.create(user=account, created_in=project)
    project.admit(account, role=invitation.role)
    audit.record(project, account, Message("Joined by invitation."))
