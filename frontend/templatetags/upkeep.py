from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import User

from annotator.projects.models import Project
from annotator.upkeep.status import backup_status

register = template.Library()


@register.inclusion_tag("frontend/parts/last_backup.html")
def last_backup(user: User) -> dict[str, Any]:
    """For administrators, once there is something to lose."""
    is_shown = user.is_superuser and Project.objects.exists()
    return {"backup": is_shown and backup_status(), "is_automatic": settings.AUTOMATIC_BACKUPS}
