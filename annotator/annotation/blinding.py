"""Keeps part of the held-out share free of every model's influence, to judge models on."""

from collections.abc import Sequence

from django.db.models import QuerySet, Sum

from annotator.annotation.models import Item, Purpose
from annotator.annotation.sizes import batch_sizes
from annotator.annotation.splits import held_out_among
from annotator.common.bulk import chunks
from annotator.corpus.selectors import corpus_size
from annotator.projects.models import Project
from models_engine.method.held_out import blind_room


def blind_room_of(project: Project, leaving: QuerySet[Item] | None = None, drawn: int = 0) -> int:
    """In characters, once the `leaving` items are gone and so many more are `drawn`.

    A dev set makes it needless.
    """
    if project.batches.filter(purpose=Purpose.DEV, number__isnull=False).exists():
        return 0
    blind = Item.objects.filter(batch__project=project, batch__purpose=Purpose.SEED, blind=True)
    if leaving is not None:
        blind = blind.exclude(pk__in=leaving)
    characters = blind.aggregate(sum=Sum("characters", default=0))["sum"]
    drawn += sum(size.characters.total() for size in batch_sizes(project))
    return blind_room(corpus_size(project)["characters"] - drawn, characters)


def blind_held_out(items: Sequence[Item], room: int) -> int:
    """For newly queued seeds. Gives the room that is left."""
    for chunk in chunks(item.pk for item in items):
        if room <= 0:
            break
        held_out, chosen = held_out_among(Item.objects.filter(pk__in=chunk)), []
        for pk, characters in held_out.order_by("id").values_list("pk", "characters"):
            if room > 0:
                chosen.append(pk)
                room -= characters
        Item.objects.filter(pk__in=chosen).update(blind=True)
    return room
