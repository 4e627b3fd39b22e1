"""Passwords that a supervisor hands out, and what ends when a password changes."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from annotator.projects.models import Profile, Project
from annotator.projects.tokens import revoke_tokens


def new_password() -> str:
    return get_random_string(10, "abcdefghjkmnpqrstuvwxyz23456789")  # no look-alikes


def is_handed_out(account: User) -> bool:
    return Profile.objects.filter(user=account, password_handed_out=True).exists()


def replace_handed_out(account: User, password: str) -> bool:
    """False if the password has changed since `account` was read. Tokens go on working."""
    earlier, account.password = account.password, make_password(password)
    with transaction.atomic():
        unchanged = User.objects.filter(pk=account.pk, password=earlier)
        if not unchanged.update(password=account.password):
            return False
        Profile.objects.filter(user=account).update(password_handed_out=False)
    return True


def is_known_outside(account: User, project: Project) -> bool:
    """Whether the password is one that the supervisor of another project handed out.

    Only a session that is older than release 0.3.0 can still have such a password.
    """
    return is_handed_out(account) and not project.memberships.filter(user=account).exists()


class LongEnough(MinimumLengthValidator):
    """Django 5.2's own message is missing from its Chinese catalogue."""

    def get_error_message(self) -> str:
        message = _("This password is too short. It needs at least %(count)s characters.")
        return message % {"count": self.min_length}


class EndEarlierAccess:
    """A password validator, because Django tells those of every change, however it is made."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return ""

    def password_changed(self, password: str, user: User) -> None:
        revoke_tokens(user)
        Profile.objects.filter(user=user).update(password_handed_out=False)
