"""The one-time link by which the first supervisor creates their account."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from models_engine.messages import Refusal


def setup_token() -> str | None:
    """The link's secret, for as long as there is no administrator."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first-account", "", algorithm="sha256").hexdigest()[:32]


def is_setup_token(token: str) -> bool:
    expected = setup_token()
    return expected is not None and constant_time_compare(token, expected)


@transaction.atomic
def create_first_account(*, account: User) -> None:
    if setup_token() is None:
        raise Refusal("This link has been used. Log in instead.")
    account.is_staff = account.is_superuser = True
    account.save()
