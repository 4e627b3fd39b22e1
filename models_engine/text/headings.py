"""Finds where the chapters of a novel or a chronicle begin."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from models_engine.text.folding import fold

LONGEST_HEADING = 60
_LONGEST_ENTRY = 150
"""Of what a table of contents says of one chapter, such as the people in a volume of lives."""

_DIGITS = {
    character: value
    for digits in ("0123456789", "零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖", "○一两")
    for value, character in enumerate(digits)
}
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_TENS = {"廿": 20, "卅": 30, "卌": 40}
_NUMBER = f"(?P<number>[{''.join([*_DIGITS, *_UNITS, *_TENS])}]{{1,8}})"
_GAP = r"[\s:.、·—\-_|(【】\]」”》]"
_BOOK = r"(?P<book>《?\w{1,14}》?\s*)??"

# These are matched against folded text.
_ORDINAL = re.compile(rf"{_BOOK}第\s*{_NUMBER}\s*(?P<unit>[部卷集篇回章则折出幕节])(?P<title>.*)")
_VOLUME = re.compile(
    rf"{_BOOK}(?P<unit>卷)(?P<link>之?第?)\s*(?:{_NUMBER}|(?=[上中下首末]))"
    r"(?P<title>.*)"
)
_LEADING_VOLUME = re.compile(r"(?:第\w{1,6}?[卷部集]|卷\w).{0,20}?(?=第\w{1,8}?[章回])")
_COUNTED = re.compile(rf"\w{{1,14}}?\s*第{_NUMBER}(?P<title>[上中下]?)")
_UNNUMBERED = re.compile(
    r"(?P<unit>楔子|引子|引言|序[章言幕曲]?|[自原代]序|前言|凡例|尾声|终章|后记|跋|附录|番外篇?)"
    rf"(?P<title>[一二三四五六七八九十\d]{{0,3}}(?:{_GAP}.*)?)"
)
_HALF = re.compile(
    rf"之?([上中下首末](?:之[上中下])?)(?:{_GAP}|$)|.*\(([上中下一二三四五六七八九十\d])\)$"
)
_VARIANTS = str.maketrans("巻囘囬齣", "卷回回出")
_ORNAMENTS = " \t\u3000\xa0\ufeff#*=●○◎◆◇■□★☆△▲【[〖"
_ENDS_PROSE = re.compile(r"[。,;:][”’\"]?$")
_PUNCTUATED = re.compile(r"[。!?;“]")
_PROSE = re.compile("[。！？]")

_VOLUME_LEVEL, _CHAPTER_LEVEL, _SECTION_LEVEL = 1, 3, 4
_LEVELS = {"部": 0, "卷": _VOLUME_LEVEL, "集": _VOLUME_LEVEL, "篇": 2, "节": _SECTION_LEVEL}
_COUNTED_UNIT = "第"


class Chapter(NamedTuple):
    line: int
    """Where it begins."""
    name: str
    volume: str


@dataclass(frozen=True)
class _Heading:
    line: int
    text: str
    unit: str
    number: int | None
    half: str = ""
    """What else tells it from others of its number, such as the 上 of 卷一上."""
    book: str = ""
    has_title: bool = True

    @property
    def level(self) -> int:
        return _LEVELS.get(self.unit, _CHAPTER_LEVEL)

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.unit, self.number, self.half


def chapters_in(lines: Sequence[str]) -> list[Chapter]:
    """Nothing, unless there are at least two. What stands before the first is in none."""
    found = [heading for at, line in enumerate(lines) if (heading := _heading(at, line))]
    headings = _without_repeats(_credible(found))
    ends = [*(heading.line for heading in headings[1:]), len(lines)]
    is_bare = [_is_bare(lines[h.line + 1 : end]) for h, end in zip(headings, ends, strict=False)]
    chapters = list(_chapters(headings, is_bare, lines))
    names = Counter(chapter.name for chapter in chapters)
    return [
        each._replace(name=f"{each.volume} {each.name}".strip()) if names[each.name] > 1 else each
        for each in (chapters if len(chapters) > 1 else ())
    ]


def _heading(at: int, line: str) -> _Heading | None:
    if len(line) > 2 * LONGEST_HEADING:
        return None
    text = " ".join(line.lstrip(_ORNAMENTS).rstrip(_ORNAMENTS).split()).removeprefix("正文 ")
    if not 0 < len(text) <= LONGEST_HEADING or _ENDS_PROSE.search(folded := _folded(text)):
        return None
    if "】" in text and "【" not in text:
        text = " ".join(text.replace("】", " ").split())
    # Novels from the web repeat the volume in each chapter's heading.
    volume = found[0] if (found := _LEADING_VOLUME.match(folded)) else ""
    folded = folded.removeprefix(volume)
    matches = filter(None, (_ORDINAL.fullmatch(folded), _VOLUME.fullmatch(folded)))
    for found in sorted(matches, key=lambda found: found.start("title")):
        if _is_title(found):
            half = _HALF.match(found["title"])
            return _Heading(
                at,
                text,
                found["unit"],
                _value(found["number"] or ""),
                half=volume + ((half[1] or half[2]) if half else ""),
                book=(found["book"] or "").strip(),
                has_title=any(map(str.isalnum, found["title"][half.end() if half else 0 :])),
            )
    if counted := _COUNTED.fullmatch(folded):
        return _Heading(at, text, _COUNTED_UNIT, _value(counted["number"]), counted["title"])
    if word := _UNNUMBERED.fullmatch(folded):
        return _Heading(at, text, word["unit"], None, word["title"])
    return None


def _folded(text: str) -> str:
    return fold(text).translate(_VARIANTS)


def _is_title(found: re.Match[str]) -> bool:
    """Whether what follows the number is one, and not the rest of a sentence."""
    title = found["title"]
    if not found["number"]:
        return bool(_HALF.match(title))
    if not title or re.match(_GAP, title):
        return "。" not in title
    halves = title.split(",")
    is_couplet = len(halves) == 1 or (len(halves) == 2 and len(halves[0]) == len(halves[1]))
    runs_on = found["unit"] in "回章卷" and not title.startswith(("合", "节"))
    return runs_on and is_couplet and not _PUNCTUATED.search(title)


def _value(numeral: str) -> int:
    """Of 一百二十 and of 一二〇 alike."""
    total = digits = 0
    for character in numeral:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        elif character in _TENS:
            total += _TENS[character]
        else:
            digits = 10 * digits + _DIGITS[character]
    return total + digits


def _credible(headings: list[_Heading]) -> list[_Heading]:
    """Forms that ordinary lines have too count only where the book keeps to them."""
    books = Counter(book for book, _ in {(h.book, h.key) for h in headings})
    headings = [h for h in headings if not h.book or books[h.book] > 1]
    counted = [h.number or 0 for h in headings if h.unit == _COUNTED_UNIT]
    steps = sum(later == earlier + 1 for earlier, later in pairwise(counted))
    if any(h.unit in "回章" for h in headings) or not steps or 2 * steps < len(counted) - 1:
        headings = [h for h in headings if h.unit != _COUNTED_UNIT]
    numbered = [h for h in headings if h.number is not None]
    if any(_VOLUME_LEVEL < h.level < _SECTION_LEVEL for h in numbered):
        headings = [h for h in headings if h.level != _SECTION_LEVEL]
    return headings if numbered else []


def _without_repeats(headings: list[_Heading]) -> list[_Heading]:
    """A heading may stand twice, at the top of each page, or again at its chapter's end."""
    kept, current = [], dict[int, _Heading]()
    for heading in headings:
        same = current.get(heading.level)
        if not same or same.key != heading.key:
            current = {level: h for level, h in current.items() if level < heading.level}
            current[heading.level] = heading
            kept.append(heading)
    return kept


def _is_bare(body: Sequence[str]) -> bool:
    return sum(map(len, body)) <= _LONGEST_ENTRY and not any(map(_PROSE.search, body))


def _chapters(
    headings: list[_Heading], is_bare: list[bool], lines: Sequence[str]
) -> Iterator[Chapter]:
    """Goes from one heading with text under it to the next, over the bare ones between them."""
    first, volume = 0, ""
    last_of = {heading.key: index for index, heading in enumerate(headings)}
    ends = [index for index, bare in enumerate(is_bare) if not bare or index == len(headings) - 1]
    for last in ends:
        if is_bare[last] and _lists_earlier(headings[first:], headings[:first]):
            return
        listed = _contents(headings, first, last, last_of)
        if (
            listed
            and last_of[headings[first].key] == first
            and headings[first].level < listed.level
        ):
            volume = headings[first].text
            yield Chapter(headings[first].line, volume, "")
        opening = None
        for index in range(listed.end if listed else first, last + 1):
            heading = headings[index]
            opening = opening or heading
            is_last = index == last
            if is_last or headings[index + 1].level <= heading.level:
                own = heading.level <= _VOLUME_LEVEL
                volume = heading.text if own else volume
                yield Chapter(opening.line, _titled(heading, lines).text, "" if own else volume)
                opening = None
            else:
                volume = heading.text
        first = last + 1


def _lists_earlier(entries: list[_Heading], earlier: list[_Heading]) -> bool:
    """Whether these are a table of contents at the end of the book."""
    beginnings = {(heading.key, heading.text[:8]) for heading in earlier}
    return sum((entry.key, entry.text[:8]) in beginnings for entry in entries) > 1


class _Contents(NamedTuple):
    end: int
    """The first heading that is no entry."""
    level: int


def _contents(
    headings: list[_Heading], first: int, last: int, last_of: dict[tuple[str, int | None, str], int]
) -> _Contents | None:
    """The table of contents with which these headings begin. Only the last has text under it."""
    final, bare = headings[last], headings[first:last]
    earlier = next((h for h in reversed(bare) if h.unit == final.unit), None)
    later = (headings[index] for index in range(last + 1, len(headings)))
    following = next((h for h in later if h.unit == final.unit), None)
    end = last
    if final.number is None:
        is_entry = last_of[final.key] > last
    else:
        rises = earlier and (earlier.number or 0) <= final.number
        is_entry = bool(rises and following and (following.number or 0) <= final.number)
    if is_entry:  # The text under it is a preface.
        end += 1
    else:
        while end > first and headings[end - 1].level < headings[end].level:
            end -= 1
    entries = headings[first:end]
    units = Counter(entry.unit for entry in entries)
    if any(units[entry.unit] > 1 and last_of[entry.key] >= end for entry in entries):
        return _Contents(end, max(entry.level for entry in entries))
    return None


def _titled(heading: _Heading, lines: Sequence[str]) -> _Heading:
    """The title may stand on the line below the number."""
    below = (line.strip() for line in lines[heading.line + 1 : heading.line + 4])
    title = "" if heading.has_title else " ".join(next(filter(None, below), "").split())
    is_title = 0 < len(title) <= LONGEST_HEADING // 2 and title[-1].isalnum()
    if is_title and not _PROSE.search(title) and not _heading(0, title):
        return replace(heading, text=f"{heading.text} {title}")
    return heading
