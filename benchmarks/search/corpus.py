"""Stores MSRA's train set many times over, with its labels standing in for a model's."""

from django.contrib.auth.models import User
from django.db import connection, transaction

from annotator.annotation import batches
from annotator.annotation.models import Purpose, Revision
from annotator.common.bulk import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.services import BLOCK_SENTENCES
from annotator.projects.models import Project
from annotator.projects.services import create_project
from annotator.tagging.packing import pack
from annotator.tagging.selectors import live_layer
from benchmarks.corpora import load

CORRECTED_COPIES = 2
_COPY_BLOCK = """
    INSERT INTO corpus_sentence
        (document_id, start, text, length, fingerprint, block_id, slot, retired)
    SELECT document_id, start, text, length, fingerprint, %s, slot, retired
    FROM corpus_sentence WHERE block_id = %s ORDER BY slot
"""


@transaction.atomic
def build(user: User, characters: int) -> Project:
    """The first copies are the user's answers; the rest is unread."""
    project = create_project(user=user, name="Search")
    upload = project.uploads.create(name="msra", role="corpus", published=True)
    document = upload.documents.create(text="", digest=0)
    batch = project.batches.create(purpose=Purpose.SEED, number=1)
    layer, train = live_layer(project), load("msra/train.bio")
    parts = [(part, pack([r.spans for r in part])) for part in chunks(train, BLOCK_SENTENCES)]
    originals: list[int] = []
    for copy in range(round(characters / sum(len(record.text) for record in train))):
        for number, (part, tags) in enumerate(parts):
            block = upload.blocks.create(size=len(part), characters=sum(len(r.text) for r in part))
            layer.blocks.create(block=block, source="labels", **tags)
            if copy >= CORRECTED_COPIES:
                with connection.cursor() as cursor:
                    cursor.execute(_COPY_BLOCK, [block.pk, originals[number]])
                continue
            originals.append(block.pk)
            sentences = Sentence.objects.bulk_create(
                Sentence(
                    document_id=document.pk,
                    start=0,
                    text=record.text,
                    length=len(record.text),
                    fingerprint=0,
                    block_id=block.pk,
                    slot=slot,
                )
                for slot, record in enumerate(part)
            )
            labelled = list(zip(sentences, (record.spans for record in part), strict=True))
            batches.add_labelled(batch=batch, labelled=labelled)
    Revision.objects.filter(item__batch=batch).update(kind=Revision.Kind.ANSWER, author=user)
    return project
