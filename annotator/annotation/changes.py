"""Notes the sentences whose tags have changed, for the counts of names to catch up with."""

from collections.abc import Iterable

from annotator.annotation.models import ChangedSentence


def note_changed(project_id: int, sentences: Iterable[tuple[int, int]]) -> None:
    """Each is an id and its block's. Call it in the transaction that changes them."""
    ChangedSentence.objects.bulk_create(
        ChangedSentence(project_id=project_id, sentence=sentence, block=block)
        for sentence, block in sentences
    )
