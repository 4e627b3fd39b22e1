"""What a concordance says of the name that is searched for, and the choice of whom it means."""

import json
from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest

from annotator.concordance.query import Hit, Query
from annotator.corpus.models import Sentence
from annotator.entities.linking import MENTION, Linker
from annotator.entities.models import Entity
from annotator.names import selectors
from annotator.names.following import PAGE_SECONDS, bring_up_to_date
from annotator.projects.models import Project
from frontend.views.pages import Context, page_of

_DOCUMENTS_SHOWN = 10


def about_name(request: HttpRequest, project: Project, query: Query) -> Context:
    """Under each of its labels; with its documents where that is only one."""
    if not query.text:
        return {}
    bring_up_to_date(project, PAGE_SECONDS)
    found = project.names.filter(text=query.text).order_by("-count", "label")
    names = list(found.filter(label=query.label) if query.label else found)
    named = selectors.with_entities(project, names)
    if len(names) != 1:
        return {"named": named}
    [name], candidates = names, named[0]["entities"]
    page = page_of(request, selectors.appearances_of(name), _DOCUMENTS_SHOWN)
    page.object_list = documents = selectors.with_documents(name, list(page))
    for document in documents if candidates else ():
        chosen = [document["entity"]] * document["settled"]
        body = {"text": name.text, "label": name.label}
        document["choice"] = _choice(
            f"document-{document['id']}",
            f"documents/{document['id']}/link/",
            _options(candidates, chosen, body, is_settled=document["settled"]),
        )
    return {"named": named, "page": page}


def link_choices(project: Project, hits: Sequence[Hit]) -> list[Context | None]:
    """For each line whose name may mean several entities."""
    texts = [hit.line.text[hit.start : hit.end] for hit in hits]
    sentences = Sentence.objects.filter(pk__in=[hit.line.sentence_id for hit in hits])
    places = {row[0]: row[1:] for row in sentences.values_list("pk", "document", "start")}
    linker = Linker(project, texts=texts, documents={document for document, _ in places.values()})

    def of(number: int, hit: Hit) -> Context | None:
        sentence = hit.line.sentence_id
        for span in (span for span in hit.spans if span[:2] == (hit.start, hit.end)):
            linked = linker.link(*places[sentence], hit.line.text, span)
            if len(linked.candidates) > 1 or linked.by == MENTION:
                body = {"start": span.start, "end": span.end, "label": span.label}
                chosen = [linked.entity] if linked.by else []
                options = _options(linked.candidates, chosen, body, is_settled=linked.by == MENTION)
                return _choice(f"{sentence}-{number}", f"sentences/{sentence}/link/", options)
        return None

    return [of(number, hit) for number, hit in enumerate(hits)]


def _choice(key: str, path: str, options: list[Context]) -> Context:
    return {"id": f"link-{key}", "path": path, "options": options}


def _options(
    candidates: Sequence[Entity],
    chosen: Sequence[Entity | None],
    body: dict[str, Any],
    *,
    is_settled: bool,
) -> list[Context]:
    """Pressing the settled one again takes the settlement back."""
    return [
        {
            "entity": entity,
            "is_chosen": entity in chosen,
            "body": json.dumps(
                body | {"entity": entity and entity.pk, "clear": is_settled and entity in chosen}
            ),
        }
        for entity in dict.fromkeys([*candidates, *chosen, None])
    ]
