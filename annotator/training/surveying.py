"""Keeps what the first highlighter has learnt from the raw text in step with the corpus."""

from dataclasses import asdict
from typing import Any

from annotator.annotation.models import Purpose
from annotator.annotation.raw_text import raw_sample
from annotator.corpus.models import Upload
from annotator.corpus.selectors import blocks_of, corpus_size
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.tagging.models import RuleSettings
from annotator.tagging.rule_settings import settings_of
from annotator.training.services import follow_rules
from models_engine.lexicon import discovery
from models_engine.messages import Message

_HAS_SURVEYED = "has_surveyed"
_WORTH_A_SURVEY = 2_000
"""Characters. Less text shows nothing that the rules do not see in each sentence."""


def survey_first_text(importing: JobKind, upload: Upload) -> None:
    """Before a project's first file is highlighted, so that it need not be highlighted twice."""
    if not blocks_of(importing.project).exists():
        found = _survey(importing.project, upload)
        with importing.step.transaction():
            _store(importing.project, found)
            importing.job.notes[_HAS_SURVEYED] = True


def survey_after(job: Job) -> None:
    """An import or its removal changes the corpus, and a draw may set text aside."""
    if not job.notes.get(_HAS_SURVEYED) and job.params.get("purpose") != Purpose.SEED:
        survey_again(job.project)


def survey_again(project: Project) -> None:
    if settings_of(project).survey or corpus_size(project)["characters"] >= _WORTH_A_SURVEY:
        title = Message("Learn names from the text")
        enqueue(SurveyText, project=project, user=None, title=title, merge=True)


class SurveyText(JobKind):
    name = "survey"
    lane = "survey"
    priority = 2

    def start(self) -> Finish:
        found = _survey(self.project)

        def conclude() -> dict[str, Any]:
            if _store(self.project, found):
                follow_rules(project=self.project)
            return {"names": len(found.get("names", ()))}

        return Finish(conclude)


def _survey(project: Project, staged: Upload | None = None) -> dict[str, Any]:
    texts = raw_sample(project, discovery.SAMPLE_CHARACTERS, staged)
    return asdict(discovery.survey(texts)) if sum(map(len, texts)) >= _WORTH_A_SURVEY else {}


def _store(project: Project, survey: dict[str, Any]) -> bool:
    """Whether it differs from the last."""
    project.lock()
    if survey == settings_of(project).survey:
        return False
    RuleSettings.objects.update_or_create({"survey": survey}, project=project)
    return True
