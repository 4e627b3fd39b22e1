"""The lessons of the desk's practice. Their sentences are invented."""

import re
from itertools import accumulate
from typing import Any

from django.utils.translation import gettext

from models_engine.text.spans import Span, in_text_order, spans_to_json

_LABELS = {"P": "PER", "L": "LOC", "O": "ORG"}
_BRACKET = re.compile(r"\[([PLO])(\??) |\]")


def practice(*, nested: bool) -> dict[str, Any]:
    """The labels and lessons, in the active language."""
    labels = [
        {"name": "PER", "title": gettext("Person"), "colour": "#c2410c", "key": "1"},
        {"name": "LOC", "title": gettext("Place"), "colour": "#15803d", "key": "2"},
        {"name": "ORG", "title": gettext("Organisation"), "colour": "#1d4ed8", "key": "3"},
    ]
    lessons = [
        _lesson(
            gettext("The model has highlighted the names. These are right: press Enter."),
            shown="[P 林小雨] 今天 到 [L 南京] 开会 。",
            goal="[P 林小雨]今天到[L 南京]开会。",
        ),
        _lesson(
            gettext(
                "The most doubtful highlight has the focus. It is a person: press 1, then Enter."
            ),
            shown="[L 苏州] 的 [L? 江山] 老师 教 语文 。",
            goal="[L 苏州]的[P 江山]老师教语文。",
        ),
        _lesson(
            gettext(
                "A and S move the start, D and F the end. Press D to drop the last character, "
                "then Enter."
            ),
            shown="[P? 周文海说] 明天 会 下雨 。",
            goal="[P 周文海]说明天会下雨。",
        ),
        _lesson(
            gettext("R tries the model's next reading. Press R for the whole name, then Enter."),
            shown="她 在 [L? 青河] 大学 读书 。",
            goal="她在[O 青河大学]读书。",
            candidates="她在[O? 青河大学]读书。",
        ),
        _lesson(
            gettext(
                "↓ moves to the next highlight. The second is no name: press ↓, then X to delete "
                "it, then Enter."
            ),
            shown="[L 杭州] 的 早 [P 高峰] 开始 了 。",
            goal="[L 杭州]的早高峰开始了。",
        ),
        _lesson(
            gettext("A dotted line marks a name the model nearly chose. Press Space, then Enter."),
            shown="[P 陈立] 和 白云 都 是 记者 。",
            goal="[P 陈立]和[P 白云]都是记者。",
            candidates="陈立和[P? 白云]都是记者。",
        ),
        _lesson(
            gettext(
                "The model also misses names, so read every sentence. Click the city, or press W "
                "and the letter under it. Then press Enter."
            ),
            shown="他们 下周 去 成都 看 熊猫 。",
            goal="他们下周去[L 成都]看熊猫。",
        ),
    ]
    return {"labels": labels, "lessons": lessons + (_nesting_lessons() if nested else [])}


def _nesting_lessons() -> list[dict[str, Any]]:
    lessons = [
        _lesson(
            gettext(
                "In this project a name may lie inside another. This one holds a place: press I, "
                "or drag over its first two characters. Then press Enter."
            ),
            shown="她 在 [O 青河 大学] 读书 。",
            goal="她在[O [L 青河]大学]读书。",
        ),
        _lesson(
            gettext(
                "This place begins the name of an organisation. Press O, or drag over all five "
                "characters. Then press Enter."
            ),
            shown="我们 参观 了 [L 苏州] 博物馆 。",
            goal="我们参观了[O [L 苏州]博物馆]。",
        ),
        _lesson(
            gettext(
                "↓ also goes to the names inside. The inner one is a place: press ↓, then 2, "
                "then Enter."
            ),
            shown="[O [P 江山] 中学] 开学 了 。",
            goal="[O [L 江山]中学]开学了。",
        ),
    ]
    return [lesson | {"nested": True} for lesson in lessons]


def _lesson(instruction: str, *, shown: str, goal: str, candidates: str = "") -> dict[str, Any]:
    """In `shown`, spaces part the words. ``[L 南京]`` is a place; ``[L? 南京]`` a doubtful one."""
    words = _plain(shown).split()
    text = "".join(words)
    wanted = _spans(goal)
    return {
        "instruction": instruction,
        "text": text,
        "spans": spans_to_json(_spans(shown)),
        "candidates": spans_to_json(_spans(candidates)),
        "word_ends": list(accumulate(map(len, words))),
        "label_scores": {
            span.label: [float(span.start <= at < span.end) for at in range(len(text))]
            for span in wanted
        },
        "goal": spans_to_json(wanted),
    }


def _plain(marked: str) -> str:
    return _BRACKET.sub("", marked)


def _spans(marked: str) -> list[Span]:
    spans, opened = [], []
    for bracket in _BRACKET.finditer(marked):
        at = len(_plain(marked[: bracket.start()]).replace(" ", ""))
        if letter := bracket[1]:
            opened.append(Span(at, at, _LABELS[letter], 0.5 if bracket[2] else None))
        else:
            spans.append(opened.pop()._replace(end=at))
    return in_text_order(spans)
