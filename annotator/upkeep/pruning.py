"""Removes what only takes up space. People's work is never among it."""

import logging
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone
from filelock import Timeout

from annotator.common.bulk import delete_gradually
from annotator.exchange.export_files import export_path
from annotator.projects.models import Project
from annotator.tagging.services import prune_layers
from annotator.upkeep.leftovers import remove, remove_leftovers
from annotator.upkeep.locks import upkeep_lock
from annotator.upkeep.old_models import prune_models
from annotator.upkeep.ownership import folder_belongs_to_database, folder_is_marked_for_another

logger = logging.getLogger(__name__)

_KEPT_EXPORTS = 10
_EXPORT_LIFE = timedelta(days=30)
_TIME_TO_DOWNLOAD = timedelta(days=1)


def prune() -> Counter[str]:
    """Call with the upkeep lock. Counts the `layers`, `models`, `exports` and `leftovers`."""
    removed: Counter[str] = Counter()
    may_remove_files = folder_belongs_to_database()
    for project in Project.objects.filter(hidden=False):
        removed["layers"] += prune_layers(project)
        if may_remove_files:
            removed["models"] += len(prune_models(project))
            removed["exports"] += _prune_exports(project)
    if may_remove_files:
        removed["leftovers"] = remove_leftovers()
    delete_gradually(Session.objects.filter(expire_date__lt=timezone.now()))
    _drop_delivered_messages()
    if removed.total():
        logger.info("Pruned %s.", ", ".join(f"{what}: {n}" for what, n in (+removed).items()))
    return removed


def prune_after_training(project: Project) -> None:
    """Runs may follow each other so closely that `prune` never finds the project idle.

    Not during a backup, which would have to start again.
    """
    with suppress(Timeout, OSError), upkeep_lock().acquire(timeout=0):
        if not folder_is_marked_for_another():  # An unmarked one holds this run's models.
            prune_models(project)


def _prune_exports(project: Project) -> int:
    removed = 0
    for newer, export in enumerate(project.exports.all()):
        life = _EXPORT_LIFE if newer < _KEPT_EXPORTS else _TIME_TO_DOWNLOAD
        if newer and not export.kept and export.created_at < timezone.now() - life:
            with suppress(OSError):  # Gone already, or being downloaded on Windows.
                remove(export_path(export.job_id).parent)
                removed += 1
    return removed


def _drop_delivered_messages() -> None:
    """kombu only hides them, and reads past them at every poll."""
    if settings.REDIS_URL or not settings.BROKER_FILE.exists():
        return
    with closing(sqlite3.connect(settings.BROKER_FILE)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
