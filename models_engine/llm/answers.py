"""Reads a language model's answer, and keeps only what stands in the sentence."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from models_engine.text.folding import fold
from models_engine.text.spans import Span, in_text_order

KEPT, NOT_IN_TEXT, OVERLAPPING, UNKNOWN_LABEL = (
    "kept",
    "not_in_text",
    "overlapping",
    "unknown_label",
)
UNREADABLE, REJECTED = "unreadable", "rejected"
"""These two count sentences, and the others names."""
DROPPED, LOST = (NOT_IN_TEXT, OVERLAPPING, UNKNOWN_LABEL), (UNREADABLE, REJECTED)
COUNTS = (KEPT, *DROPPED, *LOST)

_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
_LONGEST_LABEL = 40


@dataclass
class Reading:
    spans: list[Span] | None
    """None without a usable answer, which is not the same as no entity."""
    counts: Counter[str] = field(default_factory=Counter)
    own_labels: set[str] = field(default_factory=set)
    """As the model wrote them."""


def read_answer(
    text: str, content: str | None, label_for: Callable[[str], str], *, nested: bool
) -> Reading:
    if content is None or (claims := _claims(content)) is None:
        return Reading(None, Counter([REJECTED if content is None else UNREADABLE]))
    counts, folded = Counter[str](), fold(text)
    listed = []
    for name, own in claims:
        if not _places(folded, fold(name)):
            counts[NOT_IN_TEXT] += 1
        elif label := label_for(own):
            listed.append((fold(name), label))
        else:
            counts[UNKNOWN_LABEL] += 1
    spans, counts[OVERLAPPING] = _anchored(folded, listed, nested)
    counts[KEPT] = len(spans)
    return Reading(spans, +counts, {own for _, own in claims if own})


def _claims(content: str) -> list[tuple[str, str]] | None:
    """Names with their labels. The JSON may stand in a code fence, or follow some thinking."""
    content = _THOUGHTS.sub("", content)
    if not (opening := re.search(r"[{\[]", content)):
        return None
    try:
        found, _ = json.JSONDecoder().raw_decode(content, opening.start())
    except (ValueError, RecursionError):
        return None
    entities = found.get("entities") if isinstance(found, dict) else found
    if not isinstance(entities, list) or not all(isinstance(each, dict) for each in entities):
        return None
    return [
        (_text_of(each, "text", "name", "entity"), _text_of(each, "label", "type")[:_LONGEST_LABEL])
        for each in entities
    ]


def _text_of(entity: dict[str, Any], *keys: str) -> str:
    text = next((entity[key] for key in keys if isinstance(entity.get(key), str)), "")
    return re.sub("[\0\ud800-\udfff]", "", text).strip()


def _places(text: str, name: str) -> list[tuple[int, int]]:
    """Not inside a Latin word or a number."""

    def edge(character: str) -> str:
        return next((kind for kind in ("[a-z]", "[0-9]") if re.match(kind, character)), "(?!)")

    pattern = f"(?<!{edge(name[:1])}){re.escape(name)}(?!{edge(name[-1:])})"
    return [found.span() for found in re.finditer(pattern, text)] if name else []


def _anchored(text: str, listed: list[tuple[str, str]], nested: bool) -> tuple[list[Span], int]:
    """The longest names take their places first. Also gives the number that found no room."""
    labels, spans, homeless = defaultdict(list), list[Span](), 0
    for name, label in listed:
        labels[name].append(label)
    for name in sorted(labels, key=len, reverse=True):
        places = [Span(start, end, "") for start, end in _places(text, name)]
        free = [place for place in places if not any(map(place.overlaps, spans))]
        wanted = labels[name]
        if len(free) > len(wanted) and len(name) == 1:
            free = _in_turn(text, name, free, listed, spans)[: len(wanted)]
        elif nested and len(free) < len(wanted):
            inner = [p for p in places if p not in free and not any(map(p.crosses, spans))]
            free = sorted(free + inner[: len(wanted) - len(free)])
        # Models tend to list a name once, however often it occurs.
        wanted = wanted + wanted[-1:] * (len(free) - len(wanted))
        spans += [place._replace(label=label) for place, label in zip(free, wanted, strict=False)]
        homeless += len(wanted) - len(free)
    return in_text_order(spans), homeless


def _in_turn(
    text: str, name: str, free: list[Span], listed: list[tuple[str, str]], placed: list[Span]
) -> list[Span]:
    """A single character is often an ordinary word too, so the order of the answer decides."""
    names, reached = [each for each, _ in listed], 0
    for earlier in names[: names.index(name)]:
        ends = (s.end for s in placed if s.start >= reached and text[s.start : s.end] == earlier)
        reached = min(ends, default=reached)
    return sorted(free, key=lambda place: place.start < reached)
