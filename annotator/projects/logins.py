"""Logins ignore letter case. Older databases may hold both `Li` and `li`, which stay apart."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import IntegrityError

from models_engine.messages import Refusal


def folded(login: str) -> str:
    return unicodedata.normalize("NFKC", login).casefold()


def accounts_named(logins: Collection[str]) -> dict[str, list[User]]:
    """For each login, the account that is spelled exactly so, or else all that differ in case."""
    wanted, alike = set(map(folded, logins)), defaultdict(list)
    # Compared here, because SQLite folds only ASCII.
    stored = User.objects.values_list("pk", "username")
    ids = [pk for pk, login in stored if folded(login) in wanted]
    for account in User.objects.filter(pk__in=ids).order_by("pk"):
        alike[folded(account.username)].append(account)
    return {
        login: [one for one in alike[folded(login)] if one.username == login]
        or alike[folded(login)]
        for login in logins
    }


def account_named(login: str) -> User | None:
    """None also where it could mean several."""
    found = accounts_named([login])[login]
    return found[0] if len(found) == 1 else None


def refuse_if_taken(login: str, *, but_for: User | None = None) -> None:
    if any(account != but_for for account in accounts_named([login])[login]):
        raise _taken(login)


def save_with_login(account: User, fields: Collection[str] | None = None) -> None:
    """Another request may have taken the login since it was found free."""
    try:
        account.save(update_fields=fields)
    except IntegrityError:
        raise _taken(account.username) from None


def _taken(login: str) -> Refusal:
    return Refusal("The login %(login)s is taken. Choose another.", login=login)
