"""Where a label is used."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from annotator.annotation.jobs import CORPUS_LANE
from annotator.annotation.models import Item, Mention, Revision
from annotator.annotation.splits import items_of
from annotator.jobs.models import Job
from annotator.projects.models import Label, Project
from annotator.tagging.models import Suggestions
from models_engine.messages import Message, Refusal

MOST_NAMES = 2_000


def _tagged_with(project: Project, label: str) -> QuerySet[Item]:
    """The sentences whose settled tags have the label."""
    mentions = Mention.objects.filter(item=OuterRef("pk"), label=label)
    return items_of(project).filter(Exists(mentions))


def described(label: Label) -> dict[str, Any]:
    """People's work with it, and its commonest names there."""
    project = label.project
    mentions = project.mentions.filter(label=label.name, item__batch__number__isnull=False)
    names = mentions.values("text").annotate(count=Count("pk")).order_by("-count", "text")
    sets = _tagged_with(project, label.name).values_list("batch__purpose").annotate(Count("pk"))
    by_set = dict(sets)
    return {
        "sentences": sum(by_set.values()),
        "sets": by_set,
        "distinct_names": names.count(),
        "names": list(names[:MOST_NAMES]),
    }


def read_for(project: Project) -> Counter[frozenset[str]]:
    """The sentences that people have read, by the labels that they looked for."""
    found: Counter[frozenset[str]] = Counter()
    read = items_of(project).filter(current__isnull=False)
    for labels, count in read.values_list("current__labels").annotate(Count("pk")):
        found[labels] += count
    return found


class Usage:
    """Highlights that nobody has accepted are no use."""

    def __init__(self, label: Label) -> None:
        self._label, self._project = label, label.project
        self._revisions = Revision.objects.filter(item__batch__project=self._project)
        self._last = Revision.objects.aggregate(last=Max("pk", default=0))["last"]

    def refuse_if_used(self) -> None:
        if use := next(self._uses(), None):
            raise Refusal(
                "The label %(label)s is used by %(use)s. Merge it into another, or archive it.",
                label=self._label.name,
                use=use,
            )

    def refuse_if_used_since(self, label: Label) -> None:
        """Call with the project locked, and the label as it is now."""
        self._label, self._revisions = label, self._revisions.filter(pk__gt=self._last)
        if job := self._project.jobs.filter(
            lane=CORPUS_LANE, kind__contains="import", state__in=Job.UNFINISHED
        ).first():
            raise Refusal("Wait for this job: %(job)s.", job=job.title)
        self.refuse_if_used()

    def _uses(self) -> Iterator[Message]:
        project, name = self._project, self._label.name
        for rows in (project.mentions, project.span_fixes, project.questions, project.links):
            if rows.filter(label=name).exists():
                yield Message("people's work")
        if project.entities.filter(label=name).exists():
            yield Message("an entity in the register")
        if project.patterns.filter(label=name).exists():
            yield Message("a pattern")
        if project.word_lists.filter(label=name, archived=False).exists():
            yield Message("a word list")
        suggested = Suggestions.objects.filter(block__upload__project=project)
        if any(name in labels for labels in suggested.values_list("labels", flat=True)):
            yield Message("the tags of an imported file")
        spans = chain.from_iterable(self._revisions.values_list("spans", flat=True).iterator())
        if any(span["label"] == name for span in spans):
            yield Message("people's work")
