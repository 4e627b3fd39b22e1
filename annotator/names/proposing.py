"""Likely names that nothing has tagged yet."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotation.raw_text import raw_sample
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.names.counting import index_of
from annotator.names.models import NameIndex, Proposal
from annotator.names.stamps import stamp_of
from annotator.projects.models import Project
from annotator.tagging.rule_settings import rule_mapping
from models_engine.messages import Message

_MOST_PROPOSALS = 5_000


def open_proposals(project: Project) -> QuerySet[Proposal]:
    """One lapses once its string is tagged anywhere, and comes back if that is undone."""
    tagged = project.names.filter(text=OuterRef("text"))
    return project.proposals.filter(~Exists(tagged), dismissed=False).order_by("-count", "id")


def _stamp(project: Project) -> str:
    uploads = project.uploads.filter(published=True).values_list("pk", "edits")
    return stamp_of(list(uploads), sorted(rule_mapping(project).items()))


def propose(*, project: Project, user: User) -> Job:
    index_of(project)
    title, params = Message("Look for likely names"), {"stamp": _stamp(project)}
    return enqueue(ProposeNames, project=project, user=user, title=title, params=params, merge=True)


def propose_if_due(*, project: Project, user: User) -> Job | None:
    """None if the proposals are of the text as it is. A job that failed is not started again."""
    if index_of(project).proposed_for == (stamp := _stamp(project)):
        return None
    last = project.jobs.filter(kind=ProposeNames.name).first()
    return last if last and last.params["stamp"] == stamp else propose(project=project, user=user)


class ProposeNames(JobKind):
    name = "propose-names"
    runs_when_archived = True
    lane = "proposals"
    priority = 3

    def start(self) -> Finish:
        # The web server imports this module, and has no use for the search itself.
        from models_engine.lexicon.discovery import SAMPLE_CHARACTERS, propose_names

        project, labels = self.project, rule_mapping(self.project)
        texts = raw_sample(project, SAMPLE_CHARACTERS)
        self.step.report(0.1)
        found = propose_names(texts)[:_MOST_PROPOSALS]

        def replace_the_last() -> dict[str, int]:
            project.proposals.filter(dismissed=False).delete()
            dismissed = set(project.proposals.values_list("text", flat=True))
            rows = Proposal.objects.bulk_create(
                Proposal(project=project, text=text, label=labels.get(kind) or "", count=count)
                for text, kind, count in found
                if text not in dismissed
            )
            NameIndex.objects.filter(project=project).update(proposed_for=self.job.params["stamp"])
            return {"proposals": len(rows)}

        return Finish(replace_the_last)
