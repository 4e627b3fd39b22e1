"""Documents with their size, how much of each people have checked, and who has it."""

from collections.abc import Iterable
from typing import Any

from annotator.annotation import counting, tallies
from annotator.corpus.models import Document
from annotator.projects.models import Project


def describe_documents(project: Project, page: Iterable[Document]) -> list[dict[str, Any]]:
    documents = list(page)
    parts = {each.pk: [(each.pk, each.sentences_count, each.characters)] for each in documents}
    further = Document.objects.filter(part_of__in=parts)
    for row in further.values_list("part_of", "pk", "sentences_count", "characters"):
        parts[row[0]].append(row[1:])
    work = tallies.read(
        project.pk, counting.DOCUMENT, [p[0] for own in parts.values() for p in own]
    )
    holders = dict(project.handouts.filter(document__in=parts).values_list("document", "user"))
    members = project.memberships.filter(user__in=holders.values()).select_related("user")
    by_user = {member.user_id: {"id": member.pk, "name": member.name} for member in members}
    rows = []
    for document in documents:
        ids, sentences, characters = zip(*parts[document.pk], strict=True)
        checked = sum(work[str(pk)]["characters"] for pk in ids)
        rows.append(
            {
                "id": document.pk,
                "name": document.name,
                "source": document.source,
                "meta": document.meta,
                "sentences": sum(sentences),
                "characters": sum(characters),
                "checked_characters": checked,
                "checked_share": checked / (sum(characters) or 1),
                "given_out": document.pk in holders,
                "member": by_user.get(holders.get(document.pk) or 0),
                "withdrawn": document.withdrawn,
            }
        )
    return rows
