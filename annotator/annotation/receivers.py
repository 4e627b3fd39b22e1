from typing import Any

from django.dispatch import receiver

from annotator.annotation.assigning import release_work
from annotator.annotation.jobs import Resettle
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership
from annotator.projects.people import member_changed
from models_engine.messages import Message


@receiver(member_changed)
def follow_member(membership: Membership, before: dict[str, Any], **_: Any) -> None:
    project = membership.project
    if not membership.active:
        release_work(project=project, user=membership.user)
    if before.get("left_out", membership.left_out) != membership.left_out:
        title = Message("Recount the work of %(login)s", login=membership.user.username)
        params = {"member": membership.pk}
        enqueue(Resettle, project=project, user=None, title=title, params=params, merge=True)
