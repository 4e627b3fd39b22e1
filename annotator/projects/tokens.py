"""API tokens. Only their hashes are stored, so a copy of the database lets nobody in."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from annotator.projects.models import ApiToken


def _digest(token: str) -> str:
    """160 random bits cannot be guessed, so they need neither salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def new_token(account: User, *, ends_earlier: bool) -> str:
    if ends_earlier:
        revoke_tokens(account)
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=account, digest=_digest(token))
    return token


def revoke_tokens(account: User) -> None:
    ApiToken.objects.filter(user=account).delete()


def owner_of(token: str) -> User | None:
    owners = User.objects.filter(is_active=True, api_tokens__digest=_digest(token))
    return owners.first()


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if account := owner_of(key):
            return account, None
        raise exceptions.AuthenticationFailed(_("This token is wrong, or has been revoked."))
