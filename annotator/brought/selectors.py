"""Where a project's brought models stand, and what a language model would be sent."""

from typing import Any

from django.db.models import Sum

from annotator.brought.drivers import (
    CLASSIFIER,
    LANGUAGE_MODEL,
    USUAL_SENTENCE,
    BroughtDriver,
    agreed_endpoint,
    endpoints_file,
)
from annotator.brought.ledger import is_capped, tokens_left_at
from annotator.brought.models import USUAL_CAP
from annotator.brought.prompting import prompt_of
from annotator.common.messages import localised
from annotator.corpus.selectors import corpus_size
from annotator.jobs.models import Job
from annotator.jobs.selectors import has_worker
from annotator.projects.models import Project
from annotator.slow.reading_ahead import reader_of
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import live_layer
from annotator.training.label_maps import label_map_in
from annotator.training.selectors import seed_characters
from annotator.training.teaching import possible_teachers
from models_engine.llm.answers import COUNTS
from models_engine.llm.endpoints import read_endpoints
from models_engine.llm.examples import SHOWN
from models_engine.messages import Refusal


def classifier_status(project: Project) -> dict[str, Any]:
    return _status(CLASSIFIER, project, CLASSIFIER.version(project))


def language_model_status(project: Project) -> dict[str, Any]:
    version = LANGUAGE_MODEL.version(project)
    status = _status(LANGUAGE_MODEL, project, version)
    status.update(endpoints=[], usage=None)
    try:
        status["endpoints"] = [
            {
                "name": endpoint.name,
                "host": endpoint.host,
                "model": endpoint.model,
                "is_local": endpoint.is_local,
                "tokens_left": max(tokens_left_at(endpoint), 0),
            }
            for endpoint in read_endpoints(endpoints_file()).values()
        ]
        endpoint = agreed_endpoint(project, version.details) if version else None
    except Refusal as refusal:
        status["error"], endpoint = localised(refusal.message), None
    if allowance := project.allowances.filter(endpoint=status["origin"]).first():
        labels = project.label_names()
        chosen = {own: to for own, to in status["label_map"].items() if to in ("", *labels)}
        strangers = [own for own in allowance.own_labels if own not in labels]
        status["label_map"] = {own: label_map_in(project, [own], {})[own] for own in strangers}
        status["label_map"] |= chosen
        status["usage"] = {
            name: getattr(allowance, name)
            for name in ("most_tokens", "tokens", "requests", "characters")
        } | {
            "capped": bool(endpoint and is_capped(allowance, endpoint)),
            "counts": dict.fromkeys(COUNTS, 0) | allowance.counts,
        }
    return status | {"sending": _sending(project)}


def _status(
    driver: BroughtDriver, project: Project, version: ModelVersion | None
) -> dict[str, Any]:
    ended = project.jobs.filter(
        kind__startswith=f"{driver.engine}-", state__in=[Job.State.SUCCEEDED, Job.State.FAILED]
    )
    status: dict[str, Any] = {
        "unavailable": None if has_worker(driver.queue.name) else localised(driver.queue.no_worker),
        "error": ended.order_by("-finished_at").values_list("error", flat=True).first(),
        "name": None,
        "origin": None,
        "live": False,
        "reads_ahead": False,
        "teaches": False,
        "label_map": {},
        "missing_labels": [],
        "tagged_characters": 0,
    }
    if not version:
        return status
    return status | {
        "name": version.name,
        "origin": version.details["source"],
        "live": version.name in live_layer(project).sources,
        "reads_ahead": version == reader_of(project),
        "teaches": version in possible_teachers(project, seed_characters(project)),
        "label_map": version.details["label_map"],
        "missing_labels": [name for name in project.label_names() if name not in version.labels],
        "tagged_characters": version.overlay.aggregate(sum=Sum("characters", default=0))["sum"],
    }


def _sending(project: Project) -> dict[str, int]:
    size = corpus_size(project)
    sentence = size["characters"] // size["sentences"] if size["sentences"] else USUAL_SENTENCE
    instructions = prompt_of(project, project.label_names(), ()).instructions
    # An example's answer is about twice as long as its sentence.
    own = sentence * (1 + 3 * SHOWN)
    # A token is about one Chinese character, or three letters.
    tokens = len(instructions.encode()) // 3 + own
    return {
        "examples": SHOWN,
        "request_characters": len(instructions) + own,
        "sentences_ahead": LANGUAGE_MODEL.ahead,
        "scored_sentences": LANGUAGE_MODEL.most_scored or 0,
        "corpus_sentences": size["sentences"],
        "usual_cap": USUAL_CAP,
        "sentences_for_usual_cap": USUAL_CAP // tokens,
    }
