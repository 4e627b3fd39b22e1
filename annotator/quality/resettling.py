"""Works out anew what counts, after something changed that is not the sentence's own."""

from collections.abc import Callable, Iterable

from django.db.models import QuerySet

from annotator.annotation.models import Item, Revision
from annotator.annotation.settling import lock_item
from annotator.annotation.splits import items_of
from annotator.common.bulk import chunks
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership
from annotator.quality.grading import settle_and_grade
from models_engine.messages import Message


def resettle_work_of(membership: Membership) -> Job:
    title = Message("Recount the work of %(name)s", name=membership.name)
    project, params = membership.project, {"member": membership.pk}
    return enqueue(Resettle, project=project, user=None, title=title, params=params, merge=True)


class ItemsJob(JobKind):
    """Does one thing to many items, a few to a transaction, so that students can go on."""

    lane = "resettle"
    cancellable = False

    def item_ids(self) -> list[int]:
        raise NotImplementedError

    def treat(self, item: Item) -> bool:
        """Whether it counts among the job's sentences."""
        raise NotImplementedError

    def start(self) -> Finish:
        treated = self.treat_all(self.item_ids(), self.treat)
        return Finish(lambda: {"sentences": treated})

    def treat_all(
        self,
        ids: Iterable[int],
        treat: Callable[[Item], bool],
        progress: tuple[float, float] = (0, 1),
    ) -> int:
        parts, treated, (begin, end) = list(chunks(sorted(ids), 50)), 0, progress
        for done, item_ids in enumerate(parts):
            self.step.report(begin + (end - begin) * done / len(parts))
            with self.step.transaction():
                treated += sum(treat(lock_item(item_id)) for item_id in item_ids)
        return treated


def ids_of(items: QuerySet[Item]) -> list[int]:
    return list(items.values_list("pk", flat=True))


class Resettle(ItemsJob):
    """The `member`'s sentences, or else all that people have worked on."""

    name = "resettle"

    def item_ids(self) -> list[int]:
        # Open work too: its answer may be on its way, and is then waited for.
        given = self.project.assignments.all()
        revisions = Revision.objects.filter(item__in=items_of(self.project))
        revisions = revisions.exclude(kind=Revision.Kind.IMPORT)
        if member := self.job.params.get("member"):
            user = self.project.memberships.get(pk=member).user
            given, revisions = given.filter(user=user), revisions.filter(author=user)
        acts: list[QuerySet] = [given, revisions]
        return list({pk for rows in acts for pk in rows.values_list("item", flat=True)})

    def treat(self, item: Item) -> bool:
        settle_and_grade(self.project, item)
        return True
