"""A ruling answers questions, becomes a version, and sends the work that it touches back."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from annotator.common.messages import localised
from annotator.concordance.queuing import queue_for_students, sentences_to_queue
from annotator.corpus.selectors import sentences_of
from annotator.guideline import versions
from annotator.guideline.differences import Choices
from annotator.guideline.models import Ruling, RulingChoice
from annotator.guideline.questions import answer
from annotator.guideline.selectors import current_version
from annotator.guideline.touching import Touched, touched_by
from annotator.jobs.models import Job
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal


def make_ruling(
    *,
    project: Project,
    user: User,
    rule: str,
    text: str,
    example: str,
    questions: Collection[int],
    requeue: bool,
    choices: Choices,
) -> Ruling:
    asked = project.questions.filter(pk__in=questions)
    if unknown := set(questions) - set(asked.values_list("pk", flat=True)):
        raise Refusal("The project has no question with the id %(id)s.", id=min(unknown))
    touched = touched_by(project, text=text, example=example, questions=questions, choices=choices)
    sentence_ids = sentences_to_queue(touched.seed) if requeue else []
    with transaction.atomic():
        project.lock()
        heading = _heading(touched.text[:40])
        body = "\n\n".join(filter(None, [rule, example]))
        markdown = f"{current_version(project).markdown}\n## {heading}\n\n{body}"
        version = versions.publish(project=project, user=user, markdown=markdown, summary=heading)
        # Several names are found in the example again.
        text = touched.text if len(touched.strings) == 1 else ""
        ruling = Ruling.objects.create(version=version, rule=rule, text=text, example=example)
        _keep(ruling, choices)
        answer(questions=asked, user=user, text=body, ruling=ruling)
        if sentence_ids:
            _queue(ruling, user, sentence_ids)
    return ruling


def _heading(text: str) -> str:
    if not text:
        return localised(Message("Ruling"))
    return localised(Message("Ruling on “%(text)s”", text=" ".join(text.split())))


def choices_of(ruling: Ruling) -> Choices:
    return Choices({c.kind or str(c.sentence_id): c.ticked for c in ruling.choices.order_by("pk")})


def _keep(ruling: Ruling, choices: Choices) -> None:
    ticks = choices.ticks
    sentences = sentences_of(ruling.version.project).filter(pk__in=filter(str.isdigit, ticks))
    rows = [RulingChoice(kind=key, ticked=ticks[key]) for key in ticks if not key.isdigit()]
    for pk in sentences.values_list("pk", flat=True):
        rows.append(RulingChoice(sentence_id=pk, ticked=ticks[str(pk)]))
    for row in rows:
        row.ruling = ruling
    ruling.choices.all().delete()
    RulingChoice.objects.bulk_create(rows)


def still_touched(ruling: Ruling, choices: Choices) -> Touched:
    return touched_by(
        ruling.version.project,
        text=ruling.text,
        example=ruling.example,
        questions=list(ruling.questions.values_list("pk", flat=True)),
        choices=choices,
        version=ruling.version.number,
    )


def queue_touched(*, ruling: Ruling, user: User, choices: Choices) -> Job:
    """For a ruling that queued nothing at first, or whose rule is still being broken.

    Without new choices, the earlier ones hold.
    """
    choices = choices if choices.ticks else choices_of(ruling)
    sentence_ids = sentences_to_queue(still_touched(ruling, choices).seed)
    with transaction.atomic():
        ruling.version.project.lock()
        _keep(ruling, choices)
        return _queue(ruling, user, sentence_ids)


def _queue(ruling: Ruling, user: User, sentence_ids: list[int]) -> Job:
    project = ruling.version.project
    note = f"{ruling.version.summary} — {ruling.rule} {ruling.example}".strip()
    job = queue_for_students(project=project, user=user, sentence_ids=sentence_ids, note=note)
    ruling.job = job
    ruling.save(update_fields=["job"])
    return job
