"""The guideline follows a label to its new name, in a version of its own."""

import re
from collections.abc import Collection

from django.contrib.auth.models import User

from annotator.common.messages import localised
from annotator.guideline.examples import with_label_replaced
from annotator.guideline.models import Ruling
from annotator.guideline.selectors import current_version
from annotator.guideline.versions import publish
from annotator.projects.models import Project
from models_engine.messages import Message


def follow_rename(
    *, project: Project, user: User, old: str, new: str, labels: Collection[str], what: Message
) -> None:
    """A name like PER is replaced in running text too. One like 地名 may be an ordinary word."""
    is_plainly_a_label = old.isascii() and old.isupper() and len(old) > 1
    anywhere = rf"()(?<![A-Za-z0-9_.\-]){re.escape(old)}(?![A-Za-z0-9_]|[.\-][A-Za-z0-9])"
    _follow(
        project, user, old, new, labels, what, anywhere if is_plainly_a_label else _heading(old)
    )


def follow_merge(
    *, project: Project, user: User, old: str, new: str, labels: Collection[str], what: Message
) -> None:
    """Running text stays, since it may tell the two apart, which only a person can reword."""
    _follow(project, user, old, new, labels, what, _heading(old))


def _heading(label: str) -> str:
    return rf"(?m)^(#+ +){re.escape(label)}(?= *(?:[:：(（]|$))"


def _follow(
    project: Project,
    user: User,
    old: str,
    new: str,
    labels: Collection[str],
    what: Message,
    elsewhere: str,
) -> None:
    def replaced(text: str) -> str:
        # No text holds a null character, so the new name is not taken for the old one again.
        text = with_label_replaced(text, old, "\0", labels)
        return re.sub(elsewhere, "\\1\0", text).replace("\0", new)

    for ruling in Ruling.objects.filter(version__project=project).exclude(example=""):
        ruling.example = with_label_replaced(ruling.example, old, new, labels)
        ruling.save(update_fields=["example"])
    if (markdown := replaced(before := current_version(project).markdown)) != before:
        publish(project=project, user=user, markdown=markdown, summary=localised(what))
