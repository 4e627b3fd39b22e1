"""A sample of the text that may teach, at a cost that does not grow with the corpus."""

import math

from annotator.annotation.splits import barred_by_staged, barred_fingerprints, in_use
from annotator.corpus.models import Sentence, Upload
from annotator.corpus.selectors import blocks_of
from annotator.projects.models import Project

_MOST_BLOCKS = 40


def raw_sample(project: Project, characters: int, staged: Upload | None = None) -> list[str]:
    """Sentences of about so many characters, from all over the corpus. Never dev or test text.

    With `staged`, they come from that upload instead, which need not be published yet.
    """
    blocks = staged.blocks.all() if staged else blocks_of(project)
    rows = list(blocks.values_list("pk", "size", "characters"))
    rows = rows[:: len(rows) // _MOST_BLOCKS + 1]
    share = min(characters / max(sum(length for _, _, length in rows), 1), 1)
    barred = barred_fingerprints(project) | (barred_by_staged(staged) if staged else set())
    texts, sentences = [], in_use(project, Sentence.objects.filter(retired=False))
    for block_id, size, _ in rows:
        first = sentences.filter(block=block_id, slot__lt=math.ceil(share * size))
        found = first.order_by("slot").values_list("text", "fingerprint")
        texts += [text for text, fingerprint in found if fingerprint not in barred]
    return texts
