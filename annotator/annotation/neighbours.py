"""The text around sentences."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import whole_id

_SHOWN, _REACH = 2, 300
_NEARBY = """
    SELECT own.id, other.start, other.text
    FROM corpus_sentence own JOIN corpus_sentence other ON other.document_id = own.document_id
    AND other.start BETWEEN own.start - {reach} AND own.start + own.length + {reach}
    WHERE NOT other.retired AND own.id IN ({ids})
"""


def neighbours(sentences: Sequence[Sentence]) -> list[tuple[list[str], list[str]]]:
    """For each, up to two sentences of its document before it, and two after."""
    nearby = defaultdict(list)
    if sentences:
        query = _NEARBY.format(reach=_REACH, ids=", ".join(["%s"] * len(sentences)))
        with connection.cursor() as cursor:
            cursor.execute(query, [sentence.pk for sentence in sentences])
            for own_id, start, text in sorted(cursor.fetchall()):
                nearby[own_id].append((start, text))
    in_parts = _in_parts({sentence.document_id for sentence in sentences})
    found = []
    for own in sentences:
        before = [text for start, text in nearby[own.pk] if start < own.start][-_SHOWN:]
        after = [text for start, text in nearby[own.pk] if start >= own.end][:_SHOWN]
        if (whole := in_parts.get(own.document_id)) and len(before) + len(after) < 2 * _SHOWN:
            before, after = _across_parts(own, whole)
        found.append((before, after))
    return found


def _in_parts(part_ids: Collection[int]) -> dict[int, int]:
    """By part, the id of its document, if that has several."""
    further = Document.objects.filter(part_of__isnull=False)
    is_one_of_several = Exists(further.filter(part_of=OuterRef("pk"))) | Q(part_of__isnull=False)
    parts = Document.objects.filter(is_one_of_several, pk__in=part_ids)
    return dict(parts.values_list("pk", whole_id()))


def _across_parts(own: Sentence, whole: int) -> tuple[list[str], list[str]]:
    parts = sorted([whole, *Document.objects.filter(part_of=whole).values_list("pk", flat=True)])
    at = parts.index(own.document_id)
    live = Sentence.objects.filter(retired=False).values_list("text", flat=True)
    before = live.filter(document__in=parts[max(at - _SHOWN, 0) : at + 1])
    after = live.filter(document__in=parts[at : at + _SHOWN + 1])
    before = before.exclude(document=own.document_id, start__gte=own.start)
    after = after.exclude(document=own.document_id, start__lte=own.start)
    return (
        list(before.order_by("-document", "-start")[:_SHOWN])[::-1],
        list(after.order_by("document", "start")[:_SHOWN]),
    )
