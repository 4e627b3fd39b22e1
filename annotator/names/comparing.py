"""A name's disagreements: the places where people have read its string and tagged it otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction

from annotator.annotation import counting, tallies
from annotator.annotation.models import Item
from annotator.annotation.selectors import labelled
from annotator.annotation.settling import histories, mention_text
from annotator.annotation.splits import in_use, items_of
from annotator.common.bulk import chunks, update_rows
from annotator.names.counting import Transaction, index_of, locked_index
from annotator.projects.models import Project
from models_engine.method.consistency import TAGGED, UNTAGGED, varying_strings
from models_engine.scoring.checked import checked_spans

DISPUTED, LABELS = "disputed", "labels"

Ways = dict[tuple[str, str], dict[str, Any]]


def characters_read(project: Project) -> int:
    by_batch = tallies.read(project.pk, counting.CHARACTERS).values()
    return sum(
        sizes[status] for sizes in by_batch for status in (*Item.SETTLED, Item.Status.DISPUTED)
    )


def is_outdated(project: Project) -> bool:
    index = index_of(project)
    return index.compared != index.version


def compare(project: Project, writing: Transaction = transaction.atomic) -> None:
    version, found = index_of(project).version, _ways(project)
    for name, count in Counter(_disputed(project)).items():
        found[name][DISPUTED] = count
    earlier = project.names.filter(disagreements__gt=0).values_list("text", "label", "ways")
    stored = {(text, label): ways for text, label, ways in earlier}
    changed = {name[0] for name in {*found, *stored} if found.get(name) != stored.get(name)}
    for texts in chunks(changed, 500):
        with writing():
            locked_index(project)
            rows = list(project.names.filter(text__in=texts))
            for row in rows:
                row.ways = found.get((row.text, row.label))
                ways = dict(row.ways or {})
                row.disagreements = sum(ways.pop(LABELS, {}).values()) + sum(ways.values())
            update_rows(rows, ["ways", "disagreements"])
    with writing():
        index = locked_index(project)
        index.compared = version
        index.save(update_fields=["compared"])


def _ways(project: Project) -> Ways:
    settled = in_use(project, items_of(project).filter(status__in=Item.SETTLED), "sentence")
    found: Ways = defaultdict(dict)
    for usage in varying_strings([sentence.record for sentence in labelled(project, settled)]):
        labels = {way.label: count for way, count in usage.counts.items() if way.kind == TAGGED}
        # Where a single character is not tagged, it is mostly part of an ordinary word.
        ignored = (TAGGED, UNTAGGED) if len(usage.text) == 1 else (TAGGED,)
        otherwise = {way.kind: n for way, n in usage.counts.items() if way.kind not in ignored}
        for label in labels:
            others = {other: count for other, count in labels.items() if other != label}
            if ways := otherwise | ({LABELS: others} if others else {}):
                found[usage.text, label] = ways
    return found


def _disputed(project: Project) -> Iterator[tuple[str, str]]:
    """The mentions that one answer to a sentence has, and another lacks."""
    disputed = in_use(project, items_of(project).filter(status=Item.Status.DISPUTED), "sentence")
    for items in chunks(disputed.select_related("sentence"), 500):
        found = histories(project, items)
        for item in items:
            opinions = found[item.pk].opinions.all
            unchecked = {
                label for o in opinions for other in opinions for label in o.labels - other.labels
            }
            tags = [set(checked_spans(opinion.tags, unchecked)) for opinion in opinions]
            for span in set().union(*tags):
                if not all(span in each for each in tags):
                    yield mention_text(item.sentence.text, span), span.label
