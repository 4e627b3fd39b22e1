"""Handing out work: the batches to correct, and the dev and test sets."""

from django.http import HttpRequest

from annotator.annotation.alone import works_alone
from annotator.annotation.drawing import DOMAIN
from annotator.annotation.models import Purpose
from annotator.annotation.progress import batch_progress
from annotator.annotation.services import usual_batch_characters
from annotator.corpus.selectors import documents_of
from annotator.planning.proposal import proposals
from annotator.projects.models import Membership, Role
from frontend.views.pages import Context, project_page
from models_engine.method.selection import SELECTED


def titled(batch: Context) -> Context:
    return batch | {"title": Purpose(batch["purpose"]).label}


@project_page(Role.SUPERVISOR, "project/batches.html")
def batches(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    rows = list(map(titled, batch_progress(project)))
    metadata = documents_of(project).values_list("meta", flat=True).first()
    proposed = proposals(project) if metadata is not None else {}
    return {
        "has_text": metadata is not None,
        "is_alone": works_alone(project),
        "usual_characters": usual_batch_characters(project),
        "seed_batches": [row for row in rows if row["purpose"] == Purpose.SEED],
        "has_selected": any(row["strategy"] == SELECTED and row["sentences"] for row in rows),
        "evaluation_batches": [row for row in rows if row["purpose"] != Purpose.SEED],
        "proposals": [(name, Purpose(name).label, terms) for name, terms in proposed.items()],
        "metadata_keys": [key for key in metadata or () if key != DOMAIN],
    }
