"""Turns another system's labels into a project's: as a person chose, or else as proposed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from models_engine.lexicon.labels import propose_labels
from models_engine.messages import Refusal
from models_engine.text.spans import Span, fitting, in_text_order, unknown_label

LabelMap = dict[str, str]
"""Mapping to "" drops a label's spans."""


def label_map_for(
    own: Sequence[str],
    labels: Sequence[str],
    chosen: Mapping[str, str],
    titles: Mapping[str, str] | None = None,
) -> LabelMap:
    """With an entry for each of the system's `own` labels."""
    for label in chosen.values():
        if label and label not in labels:
            raise Refusal(unknown_label(label, labels))
    proposed = propose_labels(own, labels, titles)
    return {name: chosen.get(name, proposed[name] or "") for name in own}


def check_own(chosen: Iterable[str], own: Sequence[str]) -> None:
    """A mistyped entry would do nothing, unnoticed."""
    if strangers := [name for name in chosen if name not in own]:
        raise Refusal(
            "The model has no label “%(label)s”. It has %(labels)s.",
            label=strangers[0],
            labels=", ".join(own),
        )


def labels_given(label_map: LabelMap) -> list[str]:
    return [label for label in dict.fromkeys(label_map.values()) if label]


def mapped(spans: Iterable[Span], label_map: LabelMap) -> list[Span]:
    """Labels that the map does not name stay as they are."""
    renamed = (span._replace(label=label_map.get(span.label, span.label)) for span in spans)
    return in_text_order({span.key: span for span in renamed if span.label}.values())


def completed(own: Sequence[Span], labels: Collection[str], others: Iterable[Span]) -> list[Span]:
    """The spans of a model that gives only these `labels`, with another's for the rest."""
    wanted = (span for span in others if span.label not in labels)
    return in_text_order([*own, *fitting(wanted, own, nested=False)])
