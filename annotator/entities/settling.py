"""A person says whom a name means: in one place, or throughout a document."""

from django.db import transaction

from annotator.entities.models import LONGEST_NAME
from annotator.entities.selectors import entities_of
from annotator.projects.models import Membership
from models_engine.messages import Refusal


@transaction.atomic
def settle_name(
    *,
    membership: Membership,
    document_id: int,
    start: int | None,
    text: str,
    label: str,
    entity: int | None,
    clear: bool = False,
) -> None:
    """With a `start`, the document is the part that holds the mention."""
    project = membership.project
    if len(text) > LONGEST_NAME:
        raise Refusal("A name may have %(limit)s characters.", limit=LONGEST_NAME)
    project.lock()
    place = {"document_id": document_id, "start": start, "text": text, "label": label}
    standing = project.links.filter(withdrawn=False, **place)
    if not membership.reviews and standing.filter(by_reviewer=True).exists():
        raise Refusal("A reviewer has settled this name. Ask a question if it seems wrong.")
    if entity and not clear and not entities_of(project).filter(pk=entity, label=label).exists():
        raise Refusal(
            "The register has no entity %(id)s with the label %(label)s.", id=entity, label=label
        )
    standing.update(withdrawn=True)
    if not clear:
        project.links.create(
            entity_id=entity, author=membership.user, by_reviewer=membership.reviews, **place
        )
