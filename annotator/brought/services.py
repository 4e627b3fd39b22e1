"""Bringing a model, mapping its labels, having it teach, and removing it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.brought.bringing import Bring, unfinished_jobs, withdraw
from annotator.brought.drivers import (
    CLASSIFIER,
    LANGUAGE_MODEL,
    BroughtDriver,
    agreed_endpoint,
    endpoints_file,
)
from annotator.jobs.models import Job
from annotator.jobs.services import cancel, enqueue
from annotator.projects import audit, naming
from annotator.projects.models import Project
from annotator.slow import services as slow
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import live_layer
from annotator.training.label_maps import label_map_in
from models_engine.label_mapping import LabelMap, check_own
from models_engine.llm.endpoints import endpoint_named
from models_engine.messages import Message, Refusal


def bring_classifier(*, project: Project, user: User, model: str, label_map: LabelMap) -> Job:
    # Windows puts a copied path in quotation marks.
    return _bring(CLASSIFIER, project, user, source=model.strip('"'), label_map=label_map)


@transaction.atomic
def bring_language_model(
    *, project: Project, user: User, endpoint: str, send_text: bool, most_tokens: int
) -> Job:
    chosen = endpoint_named(endpoint, endpoints_file())
    if not send_text:
        raise Refusal(
            "The project's sentences, corrections and guideline would be sent to %(host)s. "
            "Agree to that first.",
            host=chosen.host,
        )
    project.lock()
    project.allowances.update_or_create(endpoint=endpoint, defaults={"most_tokens": most_tokens})
    agreement = Message(
        "Agreed to send text to %(model)s at %(host)s, up to %(tokens)s tokens.",
        model=chosen.model,
        host=chosen.host,
        tokens=most_tokens,
    )
    audit.record(project, user, agreement)
    terms = {"source": endpoint, "recipient": chosen.recipient, "label_map": {}}
    return _bring(LANGUAGE_MODEL, project, user, **terms)


def remap(*, driver: BroughtDriver, project: Project, user: User, label_map: LabelMap) -> Job:
    """Makes a new version, since a version's tags never change."""
    details, labels = _version(driver, project).details, project.label_names()
    if driver is CLASSIFIER:
        check_own(label_map, list(details["label_map"]))
    kept = {own: label for own, label in details["label_map"].items() if label in ("", *labels)}
    terms = {name: details[name] for name in ("source", "recipient") if name in details}
    return _bring(driver, project, user, **terms, label_map=kept | label_map, remaps=True)


def _bring(driver: BroughtDriver, project: Project, user: User, **terms: Any) -> Job:
    driver.require_worker()
    label_map_in(project, [], terms["label_map"])  # Refuses now, not after a download.
    terms["label_map"] = naming.active().coded(terms["label_map"])
    title = Message("Bring the model %(source)s", source=terms["source"])
    kind = Bring.of(driver.engine)
    return enqueue(kind, project=project, user=user, title=title, params=terms, merge=True)


@transaction.atomic
def change_cap(*, project: Project, user: User, most_tokens: int) -> None:
    project.lock()
    endpoint = _version(LANGUAGE_MODEL, project).details["source"]
    project.allowances.filter(endpoint=endpoint).update(most_tokens=most_tokens)
    what = Message("Set the language model's cap to %(tokens)s tokens.", tokens=most_tokens)
    audit.record(project, user, what)
    slow.read_ahead(project=project)
    slow.follow_scores(project=project)


@transaction.atomic
def teach(*, driver: BroughtDriver, project: Project, user: User, characters: int) -> Job:
    project.lock()
    version = _version(driver, project)
    driver.require_worker()
    if driver is LANGUAGE_MODEL:
        agreed_endpoint(project, version.details)
    if version.name not in live_layer(project).sources:
        raise Refusal(
            "%(model)s is not live, so its tags would probably make the project's models worse. "
            "Pin it if it is to teach all the same.",
            model=version.name,
        )
    _set_teaching(version, True)
    return slow.tag_more(version=version, user=user, teaches=True, characters=characters)


@transaction.atomic
def stop_teaching(*, driver: BroughtDriver, project: Project, user: User) -> None:
    project.lock()
    version = _version(driver, project)
    _set_teaching(version, False)
    audit.record(project, user, Message("%(model)s no longer teaches.", model=version.name))


def _set_teaching(version: ModelVersion, teaches: bool) -> None:
    version.details["teaches"] = teaches
    version.save(update_fields=["details"])


@transaction.atomic
def remove(*, driver: BroughtDriver, project: Project, user: User) -> None:
    """Also one that is still on its way."""
    project.lock()
    jobs = list(unfinished_jobs(project, driver.engine))
    if version := driver.version(project):
        withdraw(version, jobs, user)
        audit.record(project, user, Message("Removed the model %(name)s.", name=version.name))
        slow.read_ahead(project=project)
    else:
        for job in jobs:
            cancel(job=job, user=user)


def _version(driver: BroughtDriver, project: Project) -> ModelVersion:
    if version := driver.version(project):
        return version
    raise Refusal("The project has no such model. Bring one first.")
