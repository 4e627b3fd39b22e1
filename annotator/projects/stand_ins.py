"""Accounts that only carry the credit of people who worked on a project before it was moved."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import QuerySet

from models_engine.messages import Refusal

_MARK = "#"
"""No login may hold it, so a stand-in is never taken for the account of a namesake."""
_LONGEST_LOGIN = 120


def new_stand_in(project_id: int, number: int, login: str, name: str) -> User:
    username = f"{login_of(login)[:_LONGEST_LOGIN]}{_MARK}{project_id}-{number}"
    return User.objects.create(
        username=username, first_name=name, password=make_password(None), is_active=False
    )


def stand_ins_of(project_id: int) -> QuerySet[User]:
    return User.objects.filter(is_active=False, username__contains=f"{_MARK}{project_id}-")


def is_stand_in(user: User) -> bool:
    return _MARK in user.username


def login_of(username: str) -> str:
    """For a stand-in, the login that its person had where the work was done."""
    return username.partition(_MARK)[0]


def refuse_stand_in(user: User) -> None:
    if is_stand_in(user):
        raise Refusal(
            "%(login)s came with the project's file, and has no account here. Add the person to "
            "the project, then match the two.",
            login=login_of(user.username),
        )
