"""What a person is called on pages and in messages."""

from django.contrib.auth.models import User
from django.db.models import Q

from annotator.projects.stand_ins import login_of


def own_name(account: User) -> str:
    """For where the login stands beside it, or only this person is meant."""
    return account.first_name or login_of(account.username)


def shown_name(account: User | None) -> str:
    """With the login after it, if someone who shares a project with them is called the same."""
    if account is None:
        return ""
    is_ambiguous = account.first_name and _has_namesake(account)
    return with_login(account) if is_ambiguous else own_name(account)


def with_login(account: User) -> str:
    login = login_of(account.username)
    return f"{account.first_name} ({login})" if account.first_name else login


def _has_namesake(account: User) -> bool:
    name = account.first_name
    others = User.objects.filter(Q(first_name=name) | Q(username=name)).exclude(pk=account.pk)
    # Lists ask for each row, and the first question is far cheaper than the second.
    return (
        others.exists() and others.filter(memberships__project__memberships__user=account).exists()
    )
