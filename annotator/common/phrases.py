"""The product's own sentences inside people's text, such as the starter guideline's.

They are stored as plain text in their first reader's language. A line that still stands as it
was written is shown in today's reader's; a line that a person has written or changed never is.
"""

import re
from collections.abc import Iterable
from functools import cache

from django.utils.translation import get_language, gettext, gettext_noop, override

_PLACE = re.compile(r"%\((\w+)\)s")


class Phrases:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """English and Chinese lines, with ``%(name)s`` places."""
        differing = [(english, chinese) for english, chinese in pairs if english != chinese]
        self._to_chinese = [(_pattern(english), chinese) for english, chinese in differing]
        self._to_english = [(_pattern(chinese), english) for english, chinese in differing]

    def for_reader(self, text: str) -> str:
        wordings = self._to_chinese if get_language() == "zh-hans" else self._to_english

        def reworded(line: str) -> str:
            for pattern, wording in wordings:
                if found := pattern.fullmatch(line):
                    return wording % found.groupdict()
            return line

        return "\n".join(map(reworded, text.split("\n")))


def _pattern(wording: str) -> re.Pattern[str]:
    parts, pattern = _PLACE.split(wording), ""
    for words, name in zip(parts[::2], parts[1::2], strict=False):
        first = "(?P<rest>.*)" if name == "rest" else f"(?P<{name}>.{{1,100}}?)"
        pattern += re.escape(words) + (f"(?P={name})" if f"<{name}>" in pattern else first)
    return re.compile(pattern + re.escape(parts[-1]))


def _in_both(wording: str) -> tuple[str, str]:
    with override("zh-hans"):
        return wording, gettext(wording)


def headings() -> list[tuple[str, str]]:
    """Of the guideline's versions. Stored text has these wordings, so only ever add to them."""
    return [_in_both(gettext_noop("Ruling")), _in_both(gettext_noop("Ruling on “%(text)s”"))]


@cache
def notes() -> Phrases:
    """Why a version was published, or a sentence queued again. Only ever add to these too."""
    wordings = (
        gettext_noop(
            "The label %(label)s is new. Add it where it is missing; the other tags are checked."
        ),
        gettext_noop(
            "Names may now nest. Add those inside or around the tagged ones, which are checked."
        ),
        gettext_noop(
            "The label %(new)s was split off %(old)s. Give each %(old)s the one that fits; the "
            "other tags are checked."
        ),
        gettext_noop(
            "What the label %(label)s covers has changed. Check it; the other tags are checked."
        ),
        gettext_noop("Renamed the label %(old)s to %(new)s."),
        gettext_noop("Merged the label %(old)s into %(new)s."),
    )
    with_rule = [(f"{en} — %(rest)s", f"{zh} — %(rest)s") for en, zh in headings()]
    return Phrases([*map(_in_both, wordings), *with_rule, *headings()])
