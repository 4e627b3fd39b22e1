"""A sample of the text that may teach, at a cost that does not grow with the corpus."""

import math

from django.db.models import QuerySet

from annotator.annotation.splits import barred_fingerprints, in_use
from annotator.corpus.models import Block, Sentence
from annotator.corpus.selectors import blocks_of
from annotator.projects.models import Project

_MOST_BLOCKS = 40


def raw_sample(
    project: Project, characters: int, blocks: QuerySet[Block] | None = None
) -> list[str]:
    """Sentences of about so many characters, from all over the corpus. Never dev or test text."""
    among = blocks_of(project) if blocks is None else blocks
    rows = list(among.values_list("pk", "size", "characters"))
    rows = rows[:: len(rows) // _MOST_BLOCKS + 1]
    share = characters / max(sum(length for _, _, length in rows), 1)
    barred, texts = barred_fingerprints(project), []
    in_use_now = in_use(project, Sentence.objects.filter(retired=False))
    for block_id, size, _ in rows:
        slots = math.ceil(min(share, 1) * size)
        sentences = in_use_now.filter(block=block_id, slot__lt=slots)
        found = sentences.order_by("slot").values_list("text", "fingerprint")
        texts += [text for text, fingerprint in found if fingerprint not in barred]
    return texts
