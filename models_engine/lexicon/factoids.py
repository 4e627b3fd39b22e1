"""Factoids: numbers, dates and other strings that patterns describe and no lexicon could list."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel
from models_engine.lexicon.automaton import DEAD, START, Automaton, compile_patterns
from models_engine.storage import read_only
from models_engine.text.batches import batches
from models_engine.text.spans import Span

LONGEST_FACTOID = 200

# Patterns see folded text: half-width, lower-case and simplified.
_HAN_DIGIT = "[〇○零一二三四五六七八九]"
_ONE_TO_NINE = "[一二三四五六七八九]"
_NUMERALS = "[〇○零一二三四五六七八九十百千万亿两]"
_ARABIC = r"[0-9]+(,[0-9]{3})*([.·][0-9]+)?[百千]?[万亿]{0,2}"
_HAN = f"{_NUMERALS}+([点·]{_HAN_DIGIT}+[万亿]{{0,2}})?"
_AMOUNT = f"({_ARABIC}|{_HAN})"
_UP_TO_59 = f"([0-9]{{1,2}}|[二三四五]?十{_ONE_TO_NINE}?|零?{_ONE_TO_NINE}|零)"
_HOST = r"[a-z0-9\-]+(\.[a-z0-9\-]+)+"
_PATH = r"(:[0-9]+)?(/([a-z0-9/._~%?&=#+\-]*[a-z0-9/=])?)?"

PATTERNS = {
    "date": f"([0-9]{{4}}|{_HAN_DIGIT}{{4}})年|(1[0-2]|0?[1-9]|十[一二]?|{_ONE_TO_NINE})月份?"
    f"|{_UP_TO_59}日|[12][0-9]{{3}}[/.\\-][01]?[0-9][/.\\-][0-3]?[0-9]",
    "time": f"{_UP_TO_59}时|[0-9]{{1,2}}点|{_UP_TO_59}[点时](半|钟|{_UP_TO_59}分({_UP_TO_59}秒)?)"
    "|[0-2]?[0-9]:[0-5][0-9](:[0-5][0-9])?",
    "percentage": f"{_ARABIC}[%‰]|[百千]分之{_AMOUNT}",
    "money": f"{_AMOUNT}(元|[美欧日港韩澳加]元|英镑|法郎|马克|卢布|港币)|[$¥£€]{_ARABIC}",
    "measure": f"{_AMOUNT}((平方|立方)?(公里|[千厘毫]?米)|公[斤顷]|[千毫]?克|毫?升|[吨亩斤]|千瓦时?"
    f"|英[里尺寸]|摄氏度)|{_ARABIC}(℃|k[gmw]|[cm]m|m[gl])",
    "phone": r"(\+86[ \-]?)?1[3-9][0-9]{9}|(0[0-9]{2,3}-|\(0[0-9]{2,3}\))[0-9]{7,8}"
    r"|[48]00-[0-9]{3,4}-[0-9]{3,4}",
    "number": f"第?{_ARABIC}|第{_HAN}|{_NUMERALS}{_HAN}|{_NUMERALS}[点·]{_HAN_DIGIT}+[万亿]{{0,2}}"
    f"|{_HAN}分之{_HAN}|[0-9]+/[0-9]+",
    "email": rf"[a-z0-9][a-z0-9._+\-]*@{_HOST}",
    "url": rf"((https?|ftp)://|www\.){_HOST}{_PATH}",
    "latin": "[a-zà-öø-ž][a-z0-9à-öø-ž]*",
}
FACTOID_TYPES = tuple(PATTERNS)


@cache
def factoid_automaton() -> Automaton:
    return compile_patterns(list(PATTERNS.values()))


def factoid_matches(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    """Rows of start, end and type for every factoid in folded text, sorted by start and end.

    Matches may overlap, but none starts or ends inside a run of digits or of Latin letters.
    """
    room = len(codes) // 8
    while True:
        matches = np.empty((room, 3), np.int32)
        found = _match(*factoid_automaton(), read_only(codes), matches)
        if found <= room:
            return matches[:found]
        room = found


def longest_factoids(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    """The leftmost, longest of the `factoid_matches`."""
    matches = factoid_matches(codes)
    longest = matches[np.diff(matches[:, 0], append=-1) != 0]
    kept, reached = [], 0
    for row, (start, end, _) in enumerate(longest.tolist()):
        if start >= reached:
            kept.append(row)
            reached = end
    return longest[kept]


def find_factoids(texts: Sequence[str]) -> list[list[Span]]:
    """The leftmost, longest factoids of each text, labelled with their types."""
    found = []
    for batch in batches(texts):
        starts, ends, types = longest_factoids(batch.codes).T
        found += batch.spans(starts, ends, types, FACTOID_TYPES)
    return found


@inlined
def _splits_a_run(codes: NDArray[Any], position: int) -> bool:
    if position == 0 or position == len(codes):
        return False
    before, after = codes[position - 1], codes[position]
    if 48 <= after <= 57:
        return 48 <= before <= 57
    return (97 <= before <= 122 or 0xE0 <= before <= 0x17E) and (
        97 <= after <= 122 or 0xE0 <= after <= 0x17E
    )


@kernel
def _match(
    columns: NDArray[Any],
    moves: NDArray[Any],
    accepted: NDArray[Any],
    codes: NDArray[Any],
    matches: NDArray[Any],
) -> int:
    found = 0
    for start in range(len(codes)):
        column = columns[min(codes[start], 0xFFFF)]
        if moves[START, column] == DEAD or _splits_a_run(codes, start):
            continue
        state = START
        for position in range(start, min(start + LONGEST_FACTOID, len(codes))):
            state = moves[state, columns[min(codes[position], 0xFFFF)]]
            if state == DEAD:
                break
            if accepted[state] >= 0 and not _splits_a_run(codes, position + 1):
                if found < len(matches):
                    matches[found, 0], matches[found, 1] = start, position + 1
                    matches[found, 2] = accepted[state]
                found += 1
    return found
