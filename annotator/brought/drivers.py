"""How each kind of brought model is made ready, and run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from django.conf import settings

from annotator.brought.ledger import ProjectLedger, is_capped
from annotator.brought.prompting import examples_of, never_shown, prompt_of
from annotator.common.files import in_home
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.drivers import Driver
from annotator.tagging.models import ModelVersion
from annotator.tagging.taggers import has_files
from annotator.training.label_maps import label_map_in
from annotator.training.selectors import versions_of
from models_engine import classifier, llm
from models_engine.label_mapping import check_own, labels_given
from models_engine.llm.endpoints import FILE_NAME, Endpoint, endpoint_named
from models_engine.llm.tagger import LanguageModelTagger
from models_engine.messages import Refusal
from models_engine.method.inputs import Report

USUAL_SENTENCE = 40
"""In characters."""
_FASTEST_ENDPOINT = 500
_TIMED = ["林晓舟昨天从杭州到了北京，在青河大学讲了三个小时的地方志。"] * 16


class BroughtDriver(Driver):
    """A project has one version of each such kind at a time."""

    def version(self, project: Project) -> ModelVersion | None:
        return versions_of(project, self.engine).exclude(path="").first()

    def prepare(
        self, project: Project, terms: Mapping[str, Any], folder: Path, report: Report
    ) -> dict[str, Any]:
        """Writes the model's folder. Gives `labels`, `label_map`, `characters_per_second`, and
        whatever else a version must remember.
        """
        raise NotImplementedError


class ClassifierDriver(BroughtDriver):
    engine = classifier.ENGINE

    def prepare(
        self, project: Project, terms: Mapping[str, Any], folder: Path, report: Report
    ) -> dict[str, Any]:
        from models_engine.classifier.tagger import ClassifierTagger

        earlier = self.version(project)
        if terms.get("remaps") and earlier and has_files(earlier.path):
            label_map = self._label_map(project, list(earlier.details["label_map"]), terms)
            ClassifierTagger.save_remapped(
                in_home(earlier.path), folder, naming.active().coded(label_map)
            )
            speed = earlier.details["characters_per_second"]
        else:
            tagger = ClassifierTagger.open(terms["source"])
            report(0.5)
            label_map, started = self._label_map(project, tagger.labels, terms), perf_counter()
            try:
                tagger.tag(_TIMED)
            except (RuntimeError, IndexError, TypeError, ValueError) as error:
                raise Refusal(
                    "“%(model)s” cannot tag plain text (%(reason)s).",
                    model=terms["source"],
                    reason=type(error).__name__,
                ) from error
            speed = sum(map(len, _TIMED)) / (perf_counter() - started)
            replace(tagger, label_map=naming.active().coded(label_map)).save(folder)
        return {
            "source": terms["source"],
            "labels": labels_given(label_map),
            "label_map": label_map,
            "characters_per_second": speed,
        }

    def _label_map(
        self, project: Project, own: list[str], terms: Mapping[str, Any]
    ) -> dict[str, str]:
        check_own(terms["label_map"], own)
        return label_map_in(project, own, terms["label_map"])


def endpoints_file() -> Path:
    return settings.HOME / FILE_NAME


def agreed_endpoint(project: Project, terms: Mapping[str, Any]) -> Endpoint:
    endpoint = endpoint_named(terms["source"], endpoints_file())
    is_allowed = project.allowances.filter(endpoint=endpoint.name).exists()
    if not is_allowed or endpoint.recipient != terms["recipient"]:
        raise Refusal(
            "The endpoint “%(name)s” now has another address or model. Nothing is sent to it until "
            "the supervisor chooses it again.",
            name=endpoint.name,
        )
    return endpoint


class LanguageModelDriver(BroughtDriver):
    engine = llm.ENGINE

    def is_set_up(self) -> bool:
        return endpoints_file().exists()

    def can_work(self, project: Project) -> bool:
        if not (super().can_work(project) and (version := self.version(project))):
            return False
        try:
            endpoint = agreed_endpoint(project, version.details)
        except Refusal:
            return False
        return not is_capped(project.allowances.get(endpoint=endpoint.name), endpoint)

    def prepare(
        self, project: Project, terms: Mapping[str, Any], folder: Path, report: Report
    ) -> dict[str, Any]:
        tagger = self._tagger(project, terms, project.label_names(), report)
        started = perf_counter()
        tagger.find_answer_format()
        speed = USUAL_SENTENCE * tagger.endpoint.parallel / (perf_counter() - started)
        tagger.save(folder)
        return {name: terms[name] for name in ("source", "recipient", "label_map")} | {
            "model": tagger.endpoint.model,
            "labels": tagger.labels,
            "answer_format": tagger.answer_format,
            "characters_per_second": min(speed, _FASTEST_ENDPOINT),
        }

    def tagger(self, version: ModelVersion, report: Report) -> LanguageModelTagger:
        details = version.details
        tagger = self._tagger(version.project, details, details["settings"]["labels"], report)
        return replace(tagger, answer_format=details["answer_format"])

    def _tagger(
        self, project: Project, terms: Mapping[str, Any], labels: list[str], report: Report
    ) -> LanguageModelTagger:
        endpoint, barred = agreed_endpoint(project, terms), never_shown(project)
        return LanguageModelTagger(
            endpoint,
            prompt_of(project, labels, barred),
            examples_of(project, barred),
            ProjectLedger(project, endpoint, barred),
            terms["label_map"],
            report=report,
        )

    def misled(self, version: ModelVersion) -> set[int]:
        barred = never_shown(version.project)
        answers = version.project.language_model_answers.values_list("fingerprint", "examples")
        return {mark for mark, examples in answers.iterator() if not barred.isdisjoint(examples)}


CLASSIFIER, LANGUAGE_MODEL = ClassifierDriver(), LanguageModelDriver()
