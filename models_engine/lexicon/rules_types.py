"""The types that the rules tell apart. A project gives each of them a label, or none."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from models_engine.lexicon.factoids import FACTOID_TYPES, longest_factoids
from models_engine.lexicon.rules_knowledge import rule_lists
from models_engine.text.batches import Batch
from models_engine.text.spans import Span

SORTS = {
    "person": (),
    "place": ("landform", "site"),
    "organisation": ("company", "government", "school"),
}
"""For each of `rules_knowledge.KINDS`, the narrower types that a name's ending shows."""
_FACTOIDS = tuple(name for name in FACTOID_TYPES if name != "latin")
OTHER_TYPES = ("position", "day", *_FACTOIDS)
TYPES = (*(name for wide, sorts in SORTS.items() for name in (wide, *sorts)), *OTHER_TYPES)

_OF_TIME = ("day", "date", "time")
_PART_OF_DAY = "[上中下]午|凌晨|清晨|早[上晨]|傍晚|晚上?"
_BETWEEN_TIMES = re.compile(f"(?:{_PART_OF_DAY}| )?")
_BEFORE_TIME = re.compile(f"(?:{_PART_OF_DAY}|公元前?)?$")


def chosen_labels(
    proposed: Mapping[str, str | None], chosen: Mapping[str, str | None], labels: Collection[str]
) -> dict[str, str | None]:
    """By type. A sort that has no label of its own follows the choice for its wider type."""
    valid = {name: label for name, label in chosen.items() if label is None or label in labels}
    followers = {
        sort: valid[wide]
        for wide, sorts in SORTS.items()
        for sort in sorts
        if wide in valid and proposed[sort] == proposed[wide]
    }
    return {**proposed, **followers, **valid}


def sort_of(name: str, wide: str) -> str:
    """The narrowest type of a folded name, by its longest listed ending."""
    if wide == "place" and len(name) < 3 and name[-1] in "海山江湾":
        # 上海 and 唐山 are towns.
        return "landform" if name in rule_lists("types")["short landform"] else wide
    endings = _endings(wide)
    return next((endings[name[at:]] for at in range(len(name)) if name[at:] in endings), wide)


def other_types(batch: Batch, edges: Collection[int], wanted: Collection[str]) -> list[Span]:
    """Positions and factoids, labelled with their types and counted from the batch's start.

    `edges` are the places where words begin. The spans may overlap.
    """
    text, found = batch.folded(), []
    for name, expression in _expressions().items():
        if name in wanted:
            found += [Span(*hit.span(), name) for hit in expression.finditer(text)]
    if any(name in wanted for name in _FACTOIDS):
        found += [
            Span(start, end, FACTOID_TYPES[kind])
            for start, end, kind in longest_factoids(batch.codes).tolist()
            if FACTOID_TYPES[kind] in wanted
            and text[start:end] not in rule_lists("types")["no factoid"]
        ]
    joined = _with_times_joined(text, sorted(found))
    return [span for span in joined if span.start in edges and span.end in edges]


def _with_times_joined(text: str, spans: list[Span]) -> Iterator[Span]:
    """1998年, 5月 and 4日 are one date, and 下午 belongs to 3点."""
    last: Span | None = None
    for span in spans:
        if span.label not in _OF_TIME:
            yield span
        elif last and _BETWEEN_TIMES.fullmatch(text, last.end, span.start):
            last = Span(last.start, span.end, span.label if last.label == "day" else last.label)
        else:
            yield from filter(None, [last])
            before = _BEFORE_TIME.search(text, max(span.start - 3, 0), span.start)
            last = span._replace(start=before.start()) if before else span
    yield from filter(None, [last])


@cache
def _endings(wide: str) -> dict[str, str]:
    lists = rule_lists("types")
    return {ending: name for name in (wide, *SORTS[wide]) for ending in lists.get(name, ())}


@cache
def _expressions() -> dict[str, re.Pattern[str]]:
    position = f"{any_of('before a position')}{{0,3}}{any_of('position')}(?:助理)?"
    day = f"{any_of('day')}(?:{_PART_OF_DAY})?"
    return {"position": re.compile(position), "day": re.compile(day)}


def any_of(heading: str, lists: str = "types") -> str:
    """A regular expression for the longest word of a list."""
    words = sorted(rule_lists(lists)[heading], key=len, reverse=True)
    # The look-ahead spares most places the walk through the whole list.
    return f"(?:(?=[{''.join(dict.fromkeys(word[0] for word in words))}])(?:{'|'.join(words)}))"
