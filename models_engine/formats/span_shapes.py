"""Finds the spans in a JSON object by their shapes, whatever the file calls them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from models_engine.formats.anchoring import Claim
from models_engine.messages import Refusal
from models_engine.text.spans import Span

_SPAN_KEY = re.compile(
    r"(?:named_?|gold(?:en)?[_-]?)?(?:entit(?:y|ies)|ents|spans?|ners?)"
    r"(?:[_-]?(?:list|mentions|dict|results?))?"
    r"|labels?|annotations?|result_list|ner/\w+|(?:命名)?[实實][体體](?:列表)?|标注",
    re.I,
)
_OTHER_LAYER = re.compile(
    r"(?:words?|tokens?|sentences?|segments?|relations?|spo|events?|triples?|comments?)(?:_list)?"
    r"|meta|provenance|zhuanming|partial",
    re.I,
)
_AFFIX = "(?:idx|index|ind|pos|position|offset|char|id|位置)"
_OWNER = "(?:entity|ent|span|mention|ner|char|character|offset|pos|实体)"
# For each role, the names of its key, the likeliest first. Case, "_" and "-" are ignored.
_ROLES = {
    "start": (f"{_OWNER}?(?:start|begin|开始|起始){_AFFIX}?|from|posb", "tokenstart|starttoken"),
    "end": (f"{_OWNER}?(?:end|stop|结束|终止){_AFFIX}?|to|pose", "tokenend|endtoken"),
    "place": (
        f"{_OWNER}?(?:span|offset|position|pos|range|loc|location|idx|位置)s?|indices",
        "tok(?:en)?span",
    ),
    "index": ("index",),
    "length": ("len|length",),
    "label": (
        "label",
        f"(?:{_OWNER}|label|ne)?(?:type|labels?|tag|class|category|group|类型|类别|标签)(?:name)?",
    ),
    "quote": (
        f"{_OWNER}?(?:text|mention|word|surface|quote|value|str|string|content|term|文本)",
        f"entity|ent|span|token|{_OWNER}?(?:name|名称?)|实体|词语?|专名",
    ),
    "confidence": ("confidence", "score|prob|probability"),
}
_OURS = {"start", "end", "label"}
_ID = re.compile(r"[TE]\d+")
_TOKEN_PLACE = re.compile(r"token_(?:start|end)|tok_span")
_PAIR = re.compile(r"(\d+)[;,:-](\d+)")
_LINK = re.compile(r"(?:id|ur[il]|link|ref)$", re.I)
_LONGEST_LABEL = 30
_DEEPEST = 3
_LONG_TEXT = 2000


class Found(NamedTuple):
    key: str
    claims: list[Claim]
    first: dict[str, Any] | None = None
    """The first span, if it is an object."""

    @property
    def keys(self) -> "Keys | None":
        return None if self.first is None else keys_of(_flat(self.first))


class Keys(NamedTuple):
    start: str | None = None
    end: str | None = None
    place: str | None = None
    index: str | None = None  # type: ignore[assignment]
    length: str | None = None
    label: str | None = None
    quote: str | None = None
    confidence: str | None = None

    @property
    def has_place(self) -> bool:
        return any((self.start, self.place, self.index))

    @property
    def counts_tokens(self) -> bool:
        name = self.start or self.place
        return "tok" in name.lower() if name else bool(self.index)


@lru_cache(maxsize=256)
def is_span_key(key: str) -> bool:
    return bool(_SPAN_KEY.fullmatch(key.strip()))


def is_printed(key: str, value: Any) -> bool:
    """What has been through a table may keep its spans in a string."""
    return type(value) is str and value.startswith(("[", "{")) and is_span_key(key)


def keys_of(item: dict[str, Any]) -> Keys:
    return _keys(tuple((key, _is_offsets(value)) for key, value in item.items()))


def _flat(item: dict[str, Any]) -> dict[str, Any]:
    """Lifts the offsets out of ``"entity_index": {"begin": 2, "end": 4}``, or of "points"."""
    for key, value in item.items():
        inner = value[0] if type(value) is list and len(value) == 1 else value
        if (
            type(inner) is dict
            and len(inner) - ("text" in inner) == 2
            and keys_of(inner).end
            and not keys_of(item).start
        ):
            return {name: other for name, other in item.items() if name != key} | inner
    return item


@lru_cache(maxsize=256)
def _keys(signature: tuple[tuple[str, bool], ...]) -> Keys:
    free = {re.sub(r"[\s_-]", "", key).lower(): (key, is_number) for key, is_number in signature}
    taken: dict[str, str] = {}
    for role, patterns in _ROLES.items():
        if role in ("place", "index") and taken.keys() & {"start", "place"}:
            continue
        for pattern in patterns:
            fitting = (
                name
                for name, (_, is_number) in free.items()
                if re.fullmatch(pattern, name) and (is_number or role not in ("place", "index"))
            )
            if name := next(fitting, None):
                taken[role] = free.pop(name)[0]
                break
    second = next((name for name in ("name", "entity") if name in free), None)
    # 精灵标注 has {"type": "T", "name": label, "value": text}, and Rasa {"entity": label, …}.
    if second and (
        "label" not in taken or (taken.get("quote") == "value" and "attributes" in free)
    ):
        taken["label"] = free[second][0]
    return Keys(**taken)


def _is_offsets(value: Any) -> bool:
    if type(value) is int:
        return True
    if isinstance(value, list):
        first = value[0] if value else 0
        return type(first) in (int, list) or str(first).isdecimal() or _is_pair(first)
    return isinstance(value, str) and value.lstrip("[( ")[:1].isdecimal()


def _is_pair(value: Any) -> bool:
    return isinstance(value, str) and bool(_PAIR.fullmatch(value))


def offset(value: Any) -> int:
    """Spreadsheets and data frames turn 2 into 2.0 or "2"."""
    if type(value) is int:
        return value
    digits = str(value).strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 20):
        raise Refusal(
            "A span needs a start and an end that are whole numbers, not “%(value)s”.",
            value=str(value),
        )
    return int(digits)


def _incomplete() -> Refusal:
    return Refusal("A span needs a start, an end and a label.")


def _leaves(value: Any, depth: int = 0) -> list[Any]:
    if not isinstance(value, list) or depth > _DEEPEST:
        return [value]
    return [leaf for item in value for leaf in _leaves(item, depth + 1)]


def _labels(value: Any) -> list[str]:
    labels = value if isinstance(value, list) else [value]
    if not labels or not all(type(label) in (str, int) for label in labels):
        raise Refusal("A span needs a label in quotes, such as “LOC”.")
    return list(map(str, labels))


def claims_of_object(item: dict[str, Any], label: str | None = None) -> list[Claim]:
    """`label` is for an object that has none of its own."""
    item = _flat(item)
    keys = keys_of(item)
    quote = item[keys.quote] if keys.quote else None
    if isinstance(quote, list) and all(isinstance(token, str) for token in quote):
        quote = "".join(quote)
    quote = quote if isinstance(quote, str) and quote else None
    score = item[keys.confidence] if keys.confidence else None
    is_probability = type(score) in (int, float) and 0 <= score <= 1  # type: ignore[operator]
    if keys.confidence == "confidence" and score is not None and not is_probability:
        raise Refusal("A span's confidence must be a number from 0 to 1.")
    extra = {
        key: value
        for key, value in item.items()
        if key not in keys and key != "id" and value not in (None, "", [], {})
        if not _TOKEN_PLACE.fullmatch(key) and (key, value) != ("type", "T")
    }
    if not keys.label and label is None and keys.has_place:
        label = _take_only_label(extra)
    return [
        Claim(start, end, one, quote, score if is_probability else None, extra, has_gap=has_gap)
        for start, end, has_gap in _places(item, keys, bool(quote))
        for one in _labels(item[keys.label] if keys.label else label)
    ]


def _take_only_label(extra: dict[str, Any]) -> str | None:
    """Beside a span's place and name, one short string is its label, whatever the key."""
    keys = [key for key, value in extra.items() if type(value) is str and not _LINK.search(key)]
    return extra.pop(keys[0]) if len(keys) == 1 and len(extra[keys[0]]) <= _LONGEST_LABEL else None


def _places(
    item: dict[str, Any], keys: Keys, is_quoted: bool
) -> list[tuple[int | None, int | None, bool]]:
    if keys.start and keys.end:
        return [(offset(item[keys.start]), offset(item[keys.end]), False)]
    key = keys.start or keys.place or keys.index
    given = item[key] if key else []
    if keys.place and isinstance(given, list) and not is_quoted and all(map(_is_pair, given)):
        # CAIL lists all places of one label, as ["3;5", "8;11"], and there may be none.
        pairs = _PAIR.findall(" ".join(given))
        return [(offset(start), offset(end), False) for start, end in pairs]
    if isinstance(given, str):
        given = re.findall(r"-?\d+", given)
    numbers = list(map(offset, _leaves(given)))
    is_listed = isinstance(given, list) and not any(isinstance(one, list) for one in given)
    if numbers and is_listed and (keys.index or len(numbers) > 2):
        has_gap = any(b != a + 1 for a, b in pairwise(numbers))
        if not (has_gap and is_quoted and len(numbers) == 2):
            return [(numbers[0], numbers[-1] + 1, has_gap)]
    if len(numbers) == 1 and keys.length:
        return [(numbers[0], numbers[0] + offset(item[keys.length]), False)]
    if len(numbers) < 2 and is_quoted:
        return [(numbers[0] if numbers else None, None, False)]
    if not numbers or len(numbers) % 2:
        raise _incomplete()
    if len(numbers) > 2 and not is_quoted:
        return [(numbers[0], numbers[-1], True)]
    return [(start, end, False) for start, end in zip(numbers[::2], numbers[1::2], strict=True)]


def our_claim(item: Any) -> Claim | None:
    """The claim of a span in our own form, where `entity` is a link and not a quote."""
    if type(item) is not dict or not item.keys() >= _OURS:
        return None
    if len(item) == 3 and type(item["label"]) is str:
        return Claim(offset(item["start"]), offset(item["end"]), item["label"])
    read = {key: item[key] for key in (*_OURS, "text", "confidence") if key in item}
    extra = {k: v for k, v in item.items() if k not in read and not _TOKEN_PLACE.fullmatch(k)}
    claims = claims_of_object(read)
    return claims[0]._replace(extra=extra) if len(claims) == 1 else None


def bare_spans(items: Any) -> list[Span] | None:
    """Spans in our own form with nothing to look into, if that is all that the list holds."""
    if type(items) is not list:
        return None
    spans = []
    for item in items:
        if type(item) is not dict:
            return None
        start, end, label = item.get("start"), item.get("end"), item.get("label")
        score = item.get("confidence")
        is_scored = type(score) is float and 0 <= score <= 1
        if len(item) != 3 + is_scored or not (
            type(start) is int and type(end) is int and type(label) is str
        ):
            return None
        spans.append(tuple.__new__(Span, (start, end, label, score)))  # Twice as fast as Span().
    return spans


class Finder:
    """Reads the objects of one file, and remembers what the clear ones show of the others."""

    def __init__(self) -> None:
        self._span_keys: set[str] = set()
        self._quote_is_first = False

    def take(self, fields: dict[str, Any], text: str, label: str | None = None) -> Found | None:
        """Removes the spans from the fields. None if the object has no place for any."""
        keys = [key for key, value in fields.items() if type(value) in (list, dict)]
        if len(keys) > 1:
            keys.sort(key=lambda key: (key != "spans", not is_span_key(key)))
        empty = None
        for key in keys:
            is_named = key in self._span_keys or is_span_key(key)
            if not fields[key]:
                empty = empty or (key if is_named else None)
            elif not _OTHER_LAYER.fullmatch(key) and (
                found := self._in(key, fields[key], text, label, is_span_key(key))
            ):
                self._span_keys.add(key)
                del fields[key]
                return found
        if empty:
            del fields[empty]
        return Found(empty, []) if empty else None

    def _in(
        self, key: str, value: Any, text: str, label: str | None, is_named: bool, depth: int = 0
    ) -> Found | None:
        if isinstance(value, dict):
            return self._in_object(key, value, text, is_named, depth)
        # 精灵标注 starts its lists with "", and some files have a list for each sentence.
        items = [item for item in value if item not in ("", None, [])]
        if not (
            (is_named and any(isinstance(item, (list, dict)) for item in items))
            or any(map(self._is_whole_span, items[:5]))
        ):
            return None
        claims = [claim for item in items for claim in self._claims(item, text, label, key)]
        return Found(key, claims, items[0] if isinstance(items[0], dict) else None)

    def _in_object(
        self, key: str, value: dict[str, Any], text: str, is_named: bool, depth: int
    ) -> Found | None:
        keys = keys_of(value)
        if keys.label and (keys.has_place or (is_named and keys.quote)):
            # Hugging Face stores a list of objects as an object of lists.
            are_columns = all(isinstance(column, list) for column in value.values())
            rows = zip(*value.values(), strict=False) if are_columns else [value.values()]
            items = [dict(zip(value, row, strict=True)) for row in rows]
            return self._in(key, items, text, None, is_named) if items else Found(key, [])
        inside = [
            self._in(key, inner, text, None, False, depth + 1)
            for name, inner in value.items()
            if depth < _DEEPEST and isinstance(inner, list | dict)
            if not _OTHER_LAYER.fullmatch(name)
        ]
        if lists := [found for found in inside if found]:
            return lists[0]._replace(claims=[claim for one in lists for claim in one.claims])
        by_label = list(self._by_label(key, value, text)) if is_named else []
        is_empty = is_named and all(inner in ([], {}) for inner in value.values())
        is_found = any(claim.start is not None or (claim.quote or "") in text for claim in by_label)
        return Found(key, by_label) if is_found or is_empty else None

    def _by_label(self, key: str, labels: dict[str, Any], text: str) -> Iterator[Claim]:
        """``{label: {name: places}}``, ``{label: [span or name]}`` or ``{name: label}``."""
        for label, inner in labels.items():
            if isinstance(inner, dict):
                for name, places in inner.items():
                    if isinstance(places, list) and places:
                        yield from claims_of_object({"text": name, "span": places}, label)
            elif isinstance(inner, list):
                for item in inner:
                    if isinstance(item, str):
                        yield Claim(None, None, label, item)
                    elif isinstance(item, list | dict):
                        yield from self._claims(item, text, label, key)
            elif isinstance(inner, str) and inner:
                name, label = (
                    (label, inner) if label in text and inner not in text else (inner, label)
                )
                yield Claim(None, None, label, name)

    def _is_whole_span(self, item: Any) -> bool:
        if isinstance(item, dict):
            keys = keys_of(_flat(item))
            return bool(
                keys.label and (keys.start or keys.place or isinstance(item.get("index"), list))
            )
        kinds = [type(leaf) for leaf in _leaves(item)]
        return len(kinds) < 8 and kinds.count(int) in (2, 3) and str in kinds

    def _claims(self, item: Any, text: str, label: str | None, key: str) -> list[Claim]:
        if key == "spans" and (claim := our_claim(item)):
            return [claim]
        if isinstance(item, dict):
            return claims_of_object(item, label)
        if not isinstance(item, list):
            raise _incomplete()
        if label is None and list(map(type, item)) == [int, int, str]:
            return [Claim(*item)]
        return [self._claim_of_list(_leaves(item), text, label)]

    def _claim_of_list(self, leaves: list[Any], text: str, label: str | None) -> Claim:
        """Such as ``[2, 4, "LOC"]`` or ``["T1", "LOC", 2, 4, "南京"]``, in any order."""
        numbers = [leaf for leaf in leaves if type(leaf) is int]
        names = [leaf for leaf in leaves if type(leaf) is str]
        scores = [leaf for leaf in leaves if type(leaf) is float]
        if len(numbers) < 2:
            spelled = [leaf for leaf in leaves if str(leaf).removesuffix(".0").isdecimal()][:2]
            numbers = list(map(offset, spelled))
            names = [name for name in names if name not in spelled]
            scores = [score for score in scores if score not in spelled]
        if len(names) > 1 and _ID.fullmatch(names[0]) and (len(names) > 2 or names[0] not in text):
            del names[0]
        if numbers and len(text) > _LONG_TEXT:
            around = text[max(numbers[-1] - _LONG_TEXT, 0) : numbers[-1] + _LONG_TEXT]
        else:
            around = text
        quote = self._take_quote(names, around) if len(names) > (label is None) else None
        if not (label or names) or len(numbers) == 1 or not (numbers or quote):
            raise _incomplete()
        pairs = list(pairwise(numbers))
        if len(pairs) > 1:
            pairs = [(a, b) for a, b in pairs if quote and quote in text[max(a - 1, 0) : b + 1]]
            pairs.sort(key=lambda pair: pair[1] - pair[0])
            if not pairs:
                raise Refusal("It is not clear which two numbers are this span's start and end.")
        start, end = pairs[0] if pairs else (None, None)
        confidence = next((score for score in scores if 0 <= score <= 1), None)
        label = label or names.pop(0)
        return Claim(start, end, label, quote, confidence, {"more": names} if names else None)

    def _take_quote(self, names: list[str], text: str) -> str:
        standing = [index for index, name in enumerate(names) if name and name in text]
        if len(standing) == 1:
            self._quote_is_first = standing[0] == 0
            return names.pop(standing[0])
        return names.pop(0 if self._quote_is_first else min(1, len(names) - 1))
