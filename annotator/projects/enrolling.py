"""What a class list would do to a project, and doing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects import audit, people
from annotator.projects.class_list import Person
from annotator.projects.logins import accounts_named, folded, save_with_login
from annotator.projects.models import Membership, Profile, Project, Role
from annotator.projects.passwords import new_password
from models_engine.messages import Message, Refusal


class Outcome(StrEnum):
    NEW = "new"
    JOINS = "joins"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    STAYS_REMOVED = "stays_removed"
    REFUSED = "refused"


@dataclass
class Entry:
    """A line of the list."""

    person: Person
    outcome: Outcome
    note: Message
    account: User | None = None
    membership: Membership | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    password: str | None = None
    """Shown once. None where the account existed, and keeps its password."""

    @property
    def username(self) -> str:
        return self.account.username if self.account else self.person.username

    @property
    def name(self) -> str:
        return self.person.name or (self.account.first_name if self.account else "")


def plan(
    *, project: Project, user: User, listed: Sequence[Person], terms: Mapping[str, Any]
) -> list[Entry]:
    """`terms` are those of role, quota and deadline that are given. Members keep the others."""
    accounts = accounts_named([person.username for person in listed])
    members = {member.user_id: member for member in project.memberships.select_related("user")}
    entries: dict[User | str, Entry] = {}
    for person in listed:
        found = accounts[person.username]
        account = found[0] if len(found) == 1 else None
        member = members.get(account.pk) if account else None
        if problem := _problem(person, found, member, user):
            entry = Entry(person, Outcome.REFUSED, problem)
        elif member:
            entry = _for_member(person, member, user, terms)
        elif account:
            note = Message("Joins with the account that they have.")
            entry = Entry(person, Outcome.JOINS, note, account)
        else:
            entry = Entry(person, Outcome.NEW, _note_on_new(person))
        earlier = entries.setdefault(account or folded(person.username), entry)
        if not _same_name(earlier.person.name, person.name):
            raise Refusal(
                "Line %(line)s: the login %(login)s is used for two people.",
                line=person.line,
                login=person.username,
            )
    return list(entries.values())


def _same_name(one: str, other: str) -> bool:
    return folded(one).replace(" ", "") == folded(other).replace(" ", "")


def _problem(
    person: Person, found: Sequence[User], member: Membership | None, user: User
) -> Message | None:
    if len(found) > 1:
        return Message(
            "The login %(login)s could mean any of %(logins)s. Spell it as one of them.",
            login=person.username,
            logins=", ".join(account.username for account in found),
        )
    if not found:
        return None
    [account] = found
    if person.name and account.first_name and not _same_name(account.first_name, person.name):
        return Message(
            "The login %(login)s belongs to someone of another name. Choose another login.",
            login=person.username,
        )
    # Whoever made such an account may be able to log in with it, and it may be someone else's.
    made = Profile.objects.filter(user=account, created_in__isnull=False)
    if not member and made.exclude(created_in__in=people.supervised_by(user)).exists():
        return Message(
            "These logins were made in a project that you do not supervise: %(logins)s. "
            "Send their owners an invitation link, or choose other logins.",
            logins=account.username,
        )
    return None


def _note_on_new(person: Person) -> Message:
    if person.username.isdecimal() and len(person.username) < 4:
        return Message("A new account. Its login looks like a row number.")
    if person.has_chinese_login:
        return Message("A new account. Its login looks like a name: is the number missing?")
    return Message("A new account.") if person.name else Message("A new account, with no name.")


def _for_member(person: Person, member: Membership, user: User, terms: Mapping[str, Any]) -> Entry:
    account = member.user
    if not member.active:
        note = Message("Was removed, and stays out until you let them back in.")
        return Entry(person, Outcome.STAYS_REMOVED, note, account, member)
    changes = {name: value for name, value in terms.items() if getattr(member, name) != value}
    if account == user:
        changes.pop("role", None)
    if person.name and not account.first_name and people.looks_after(user, account):
        changes["name"] = person.name
    if not changes:
        note = Message("Is a member already. Nothing changes.")
        return Entry(person, Outcome.UNCHANGED, note, account, member)
    note = Message("Is a member already: %(changes)s.", changes=people.described(member, changes))
    return Entry(person, Outcome.CHANGED, note, account, member, changes)


def enrol(
    *, project: Project, user: User, listed: Sequence[Person], terms: Mapping[str, Any]
) -> list[Entry]:
    def checked_plan() -> list[Entry]:
        entries = plan(project=project, user=user, listed=listed, terms=terms)
        for entry in entries:
            if entry.outcome == Outcome.REFUSED:
                raise Refusal(entry.note)
        return entries

    # Hashing is slow on purpose, so it stays outside the transaction.
    spare = [_hashed_password() for entry in checked_plan() if entry.outcome == Outcome.NEW]
    with transaction.atomic():
        people.lock_as_supervisor(project, user)
        entries, added = checked_plan(), []
        for entry in entries:
            if entry.outcome == Outcome.NEW:
                entry.password, hashed = spare.pop() if spare else _hashed_password()
                entry.account = _new_account(project, entry.person, hashed)
            if entry.membership:
                people.change_member(membership=entry.membership, user=user, changes=entry.changes)
            elif entry.account:
                entry.membership = project.admit(entry.account, **{"role": Role.STUDENT, **terms})
                added.append(entry.membership)
        if added:
            names = ", ".join(member.name for member in added)
            audit.record(project, user, Message("Added %(names)s.", names=names))
    return entries


def _hashed_password() -> tuple[str, str]:
    password = new_password()
    return password, make_password(password)


def _new_account(project: Project, person: Person, hashed: str) -> User:
    account = User(username=person.username, first_name=person.name, password=hashed)
    save_with_login(account)
    Profile.objects.create(user=account, created_in=project, password_handed_out=True)
    return account
