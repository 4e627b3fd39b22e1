"""Publishing versions of the guideline."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.guideline.models import GuidelineVersion
from annotator.guideline.starter import own_lines
from annotator.projects import audit
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal

MOST_CHARACTERS = 100_000
MOST_LINES = 5_000


def publish(
    *, project: Project, user: User | None, markdown: str, summary: str = ""
) -> GuidelineVersion:
    """Call with the project locked."""
    markdown = "\n".join(markdown.strip("\ufeff").strip().splitlines()) + "\n"
    if len(markdown) > MOST_CHARACTERS or markdown.count("\n") > MOST_LINES:
        raise Refusal(
            "A guideline can have at most %(characters)s characters in %(lines)s lines.",
            characters=MOST_CHARACTERS,
            lines=MOST_LINES,
        )
    last = project.guideline_versions.first()
    if last and last.text == own_lines().for_reader(markdown):
        raise Refusal("The text is the same as in the current version.")
    project.guideline_version = last.number + 1 if last else 1
    project.save(update_fields=["guideline_version"])
    if last:
        what = Message(
            "Published version %(number)s of the guideline.", number=project.guideline_version
        )
        audit.record(project, user, what)
    return project.guideline_versions.create(
        number=project.guideline_version, markdown=markdown, summary=summary, author=user
    )


@transaction.atomic
def edit(
    *, project: Project, user: User, markdown: str, summary: str, base_version: int | None
) -> GuidelineVersion:
    project.lock()
    project.refresh_from_db(fields=["guideline_version"])
    if base_version not in (None, project.guideline_version):
        raise Refusal(
            "Version %(number)s was published while you were editing. Open the editor in another "
            "tab and copy your changes there.",
            number=project.guideline_version,
        )
    return publish(project=project, user=user, markdown=markdown, summary=summary)
