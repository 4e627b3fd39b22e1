"""The text around sentences."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection

from annotator.corpus.models import Sentence

_REACH = 300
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
    return [
        (
            [text for start, text in nearby[own.pk] if start < own.start][-2:],
            [text for start, text in nearby[own.pk] if start >= own.end][:2],
        )
        for own in sentences
    ]
