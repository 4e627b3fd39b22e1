"""The job after a merge. No tag is left for it to change: `naming` has seen to those."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db.models import Count, Max, QuerySet

from annotator.annotation.models import Item, Revision
from annotator.annotation.settling import index_anew
from annotator.annotation.splits import items_of
from annotator.common.bulk import chunks
from annotator.entities import services as register
from annotator.entities.models import Entity
from annotator.entities.selectors import entities_of
from annotator.jobs.kinds import Finish
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.quality.grading import settle_and_grade
from annotator.quality.resettling import ItemsJob
from models_engine.messages import Message, Refusal


def start(*, project: Project, user: User, old: str, into: str) -> Job:
    title = Message("Merge the label %(old)s into %(new)s", old=old, new=into)
    params = {"label": naming.active().code(into)}
    return enqueue(MergeLabels, project=project, user=user, title=title, params=params)


def with_several_revisions(project: Project) -> set[int]:
    """Only there can a change of labels decide what counts, and who agrees."""
    revisions = Revision.objects.filter(item__in=items_of(project)).order_by().values("item")
    return set(revisions.annotate(n=Count("pk")).filter(n__gt=1).values_list("item", flat=True))


class MergeLabels(ItemsJob):
    name = "merge-labels"

    @property
    def _label(self) -> str:
        return naming.active().name(self.job.params["label"])

    def start(self) -> Finish:
        for same in (("ref_key",), ("name", "homonym")):
            self._join_entities(*same)
        return super().start()

    def item_ids(self) -> list[int]:
        places = self.project.mentions.filter(label=self._label).values("item", "start", "end")
        twice = places.annotate(n=Count("pk")).filter(n__gt=1).values_list("item", flat=True)
        asked = self.project.vacancies.filter(item__adds_labels=True).values_list("item", flat=True)
        return list({*with_several_revisions(self.project), *twice, *asked})

    def treat(self, item: Item) -> bool:
        settle_and_grade(self.project, item)
        if self.project.nested:
            index_anew(self.project, item)
        return True

    def _join_entities(self, *same: str) -> None:
        """北京 stood in the register under each label, and would now be its own namesake."""
        entities = entities_of(self.project).filter(label=self._label)
        known = entities.exclude(**{same[0]: ""}).order_by().values(*same)
        repeated = known.annotate(n=Count("pk")).filter(n__gt=1).values(*same)
        for some in chunks(list(repeated), 20):
            with self.step.transaction():
                self.project.lock()
                for facts in some:
                    self._join(entities, list(entities.filter(**facts).order_by("pk")))

    def _join(self, entities: QuerySet[Entity], twins: list[Entity]) -> None:
        """Where refs differ, or there are further namesakes, they only get numbers of their own."""
        if len(twins) < 2:
            return
        first, *others = twins
        namesakes, user = entities.filter(name=first.name), self.job.created_by
        shares_ref = bool(first.ref) and all(each.ref_key == first.ref_key for each in others)
        if user and (shares_ref or namesakes.count() == len(twins)):
            with suppress(Refusal):
                ids = [twin.pk for twin in twins]
                register.merge(project=self.project, user=user, entities=ids, secret=())
                return
        last = namesakes.aggregate(last=Max("homonym"))["last"]
        for number, other in enumerate(others, last + 1):
            namesakes.filter(pk=other.pk).update(homonym=number)
