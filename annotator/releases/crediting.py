"""What a release calls the project's people."""

import re
from typing import Any

from annotator.annotation.models import Revision
from annotator.projects.models import Project
from annotator.projects.shown_names import own_name
from annotator.projects.stand_ins import login_of

_ANNOTATOR_KEY = re.compile(
    r"annotators?([_ ]\w+)?|(completed|created|updated|annotated|reviewed)_(by|username)"
    r"|_?(annotator|session)_id|user(name)?|reviewer|[标標][注註][者人员員]",
    re.IGNORECASE,
)
"""In the metadata that other annotation tools leave."""
_SHORTEST_LATIN, _SHORTEST_OTHER = 3, 2
"""Anything shorter names nobody, and would be found everywhere."""


class Credits:
    """Pseudonyms are numbered as they first appear, so that no class list gives them away."""

    def __init__(self, project: Project, *, real_names: bool) -> None:
        accounts = [member.user for member in project.memberships.select_related("user")]
        self._real_names = real_names
        self._names = {login_of(account.username): own_name(account) for account in accounts}
        self._pseudonyms: dict[str, str] = {}
        self._logins = {
            word.lower(): login_of(account.username)
            for account in accounts
            for word in (account.email, account.first_name, login_of(account.username))
            if len(word) >= (_SHORTEST_LATIN if word.isascii() else _SHORTEST_OTHER)
        }
        words = sorted(self._logins, key=len, reverse=True)
        self._words = re.compile("|".join(map(_as_word, words)) or "(?!)", re.IGNORECASE)

    def of(self, source: str | None) -> str:
        """`source` is that of a sentence which people have read."""
        if not source or source == Revision.Kind.IMPORT:
            return source or ""
        if self._real_names:
            return self._names.get(source, source)
        return self._pseudonyms.setdefault(source, f"annotator-{len(self._pseudonyms) + 1}")

    def veiled(self, value: Any) -> Any:
        """JSON, such as a file's name or a document's metadata, without the members' names."""
        if self._real_names:
            return value
        if isinstance(value, dict):
            kept = (pair for pair in value.items() if not _ANNOTATOR_KEY.fullmatch(pair[0]))
            return {self.veiled(key): self.veiled(each) for key, each in kept}
        if isinstance(value, list):
            return list(map(self.veiled, value))
        if isinstance(value, str) or (type(value) is int and str(value) in self._logins):
            return self._words.sub(self._stand_for, str(value))
        return value

    def _stand_for(self, found: re.Match[str]) -> str:
        return self.of(self._logins.get(found[0].lower(), found[0]))


def _as_word(word: str) -> str:
    """A login counts in "li_wei2.txt", but not inside a longer word or number."""

    def kind(character: str) -> str:
        if not (character.isascii() and character.isalnum()):
            return ""
        return "[0-9]" if character.isdigit() else "[a-z]"

    before, after = kind(word[0]), kind(word[-1])
    return (before and f"(?<!{before})") + re.escape(word) + (after and f"(?!{after})")
