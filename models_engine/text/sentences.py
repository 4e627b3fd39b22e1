"""Splits Chinese text into sentences."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from models_engine.text.spans import Span, outer_spans

MAX_SENTENCE = 500
"""Text that runs on for longer is broken, at a comma or a space if there is one."""
MAX_QUOTATION = 120
"""A quotation up to this length stays whole; a longer one is split like other text."""

_BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
_STOPS = "。！？!?｡"
_CLOSERS = "”’」』）)】》〉〕］\\]"
_PAIRS = {"“": "”", "「": "」", "『": "』", "（": "）", "(": ")", "《": "》", "【": "】", '"': '"'}
_QUOTES = '“「『"'
_HAN = "\u3400-\u9fff"

_EVENT = re.compile(f"[{_BREAKS}{_STOPS}.．…{''.join(_PAIRS)}]")
_ENDING = re.compile(f"[{_STOPS}.．…]+[{_CLOSERS}]*")
_CLOSING = re.compile(f"[{_CLOSERS}]*")
_BREAK = re.compile(f"[{_BREAKS}]")
_GOES_ON = re.compile(f"[ \u3000]*[，,、；;：:{_STOPS}]|[的等之地]")
_SAYS_WHO = re.compile(
    f"[^{_BREAKS}{_STOPS}“”「」，,：:]{{0,12}}(?:[说說问問道喊答叫]|表示)[{_STOPS}]"
)
_INTRODUCES_SPEECH = re.compile(r"[：:，,说說道问問]\s*\Z")
_IN_ADDRESS = re.compile(r"(?:://|www\.)[!-~]*\Z")
_ADDRESS_GOES_ON = re.compile(r"[!-~]")
_STOP_IN_CHINESE = re.compile(f"(?<=[{_HAN}{_CLOSERS}])(?<![一二三四五六七八九十零〇○])[.．]")
_NOT_A_NEW_SENTENCE = re.compile(r"[.．0-9０-９A-Za-z]")
_STOP_IN_ENGLISH = re.compile(r"(?<=[a-z]{2})\. +[A-Z]")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Prof|Inc|Ltd|Corp|Co|vs|etc|al|Vol|Fig|Gen|Sen|Gov)\Z")
_PAUSES = ("；;", "，,：:", "、 \u3000\t")
_FILLED = re.compile(r"\S")
_STOPS_AT_MOST_ONCE = re.compile(
    rf"(?=\S)[^{_BREAKS}{_STOPS}.．…]*+(?:[{_STOPS}.．…]+[{_CLOSERS}]*)?(?<=\S)"
)


def split_sentences(text: str, spans: Iterable[Span] = ()) -> list[tuple[int, int]]:
    """Ranges that cover all but the white space between sentences, and never cut a span."""
    if len(text) <= MAX_SENTENCE and _STOPS_AT_MOST_ONCE.fullmatch(text):
        return [(0, len(text))]
    endings = (*_endings(text), len(text))
    if 0 < endings[0] == len(text) == len(text.strip()) <= MAX_SENTENCE:
        return [(0, len(text))]
    whole = _Unbreakable(spans)
    sentences = []
    start = 0
    for end in endings:
        if end <= start or whole.around(end):
            continue
        while start < end:
            first = _FILLED.search(text, start, end)
            start = min(first.start() if first else end, whole.next_start(start, end))
            cut = end if end - start <= MAX_SENTENCE else _pause(text, start, end, whole)
            last = max(start + len(text[start:cut].rstrip()), whole.last_end(cut))
            if start < last:
                sentences.append((start, last))
            start = cut
    return sentences


class _Unbreakable:
    """The outer spans, searched by position."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = [span[:2] for span in outer_spans(spans)]
        self._starts = [start for start, _ in ordered]
        self._ends = [end for _, end in ordered]

    def last_end(self, position: int) -> int:
        """The end of the last span that starts before the position."""
        index = bisect_left(self._starts, position)
        return self._ends[index - 1] if index else 0

    def next_start(self, position: int, default: int) -> int:
        index = bisect_left(self._starts, position)
        return self._starts[index] if index < len(self._starts) else default

    def around(self, position: int) -> bool:
        return self.last_end(position) > position


def _pause(text: str, start: int, end: int, whole: _Unbreakable) -> int:
    """Where to break text that runs on."""
    limit = start + MAX_SENTENCE
    for marks in _PAUSES:
        cut = max(text.rfind(mark, start + MAX_SENTENCE // 2, limit) for mark in marks) + 1
        if cut and not whole.around(cut):
            return cut
    return min(end, max(limit, whole.last_end(limit)))


def _endings(text: str) -> Iterator[int]:
    """Every position at which the punctuation ends a sentence."""
    position = start = 0
    while event := _EVENT.search(text, position):
        at, mark = event.start(), event[0]
        if mark in _BREAKS:
            position, ends = at + 1, True
        elif mark in _PAIRS:
            position, ends = _past_pair(text, start, at)
        else:
            position, ends = _past_stop(text, start, at)
        if ends:
            start = position
            yield position


def _past_pair(text: str, start: int, at: int) -> tuple[int, bool]:
    """Skips a short quotation or bracket, and says whether the sentence ends with it."""
    close = text.find(_PAIRS[text[at]], at + 1, at + MAX_QUOTATION)
    if close < 0 or _BREAK.search(text, at, close):
        return at + 1, False
    if text[at] != '"' and text.count(text[at], at + 1, close):
        return at + 1, False
    last = text[at:close].rstrip("”’」』")[-1]
    opens_sentence = not _FILLED.search(text, start, at)
    if text[at] in _QUOTES:
        # After “加油！” in 他高喊着“加油！”冲了出去 the sentence goes on.
        is_speech = opens_sentence or _INTRODUCES_SPEECH.search(text, max(start, at - 3), at)
        ends = last in "。｡" or bool(last in _STOPS + "…" and is_speech)
    else:
        ends = opens_sentence and last in _STOPS and text[at] in "（("
    end = _CLOSING.match(text, close + 1).end()  # type: ignore[union-attr]
    goes_on = _GOES_ON.match(text, end) or (opens_sentence and _SAYS_WHO.match(text, end))
    return end, ends and not goes_on


def _past_stop(text: str, start: int, at: int) -> tuple[int, bool]:
    """Skips a run of stops and closing marks, and says whether the sentence ends with it."""
    end = _ENDING.match(text, at).end()  # type: ignore[union-attr]
    mark = text[at]
    if text[end : end + 1] == '"' and text.count('"', at - min(at, MAX_SENTENCE), end) % 2:
        end += 1
    if text[end : end + 1] in ("，", "、", "；", ","):
        return end, False
    if mark in "!?" and _ADDRESS_GOES_ON.match(text, at + 1):
        return end, not _IN_ADDRESS.search(text, max(start, at - MAX_SENTENCE), at)
    if mark in _STOPS or any(stop in text[at:end] for stop in _STOPS):
        return end, True
    if mark == "…":
        # Within a line, an ellipsis is as often a pause or an "and so on" as an ending.
        return end, text[end - 1] in "”」』"
    if _STOP_IN_CHINESE.match(text, at):
        return end, not _NOT_A_NEW_SENTENCE.match(text, at + 1)
    is_stop = _STOP_IN_ENGLISH.match(text, at)
    return end, bool(is_stop and not _ABBREVIATION.search(text, max(start, at - 6), at))
