"""Takes the place of the REST framework's command, whose tokens are stored readable."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext, gettext_noop

from annotator.projects.logins import account_named
from annotator.projects.tokens import new_token


class Command(BaseCommand):
    help = gettext_noop("Print a new API token for an account. Its earlier tokens go on working.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "-r", "--reset", action="store_true", help=gettext_noop("Revoke the earlier ones.")
        )

    def handle(self, *, username: str, reset: bool, **_: Any) -> None:
        account = account_named(username)
        if account is None:
            raise CommandError(gettext("No account has the login %(login)s.") % {"login": username})
        token = new_token(account, ends_earlier=reset)
        self.stdout.write(f"Generated token {token} for user {username}")
