"""Which backups hold a project."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from annotator.projects.models import Project
from annotator.upkeep.archive import open_archive, portable
from annotator.upkeep.backup_folder import backup_folder
from annotator.upkeep.status import backup_status
from models_engine.messages import Refusal


def backups_holding(project: Project) -> list[Path]:
    """Of those in the backup folder, and the last one made elsewhere."""
    known = {*backup_folder().glob("[!.]*.zip"), Path(backup_status().file)}
    holding = []
    for path in sorted(known):
        with suppress(OSError, Refusal):
            if portable(project.created_at) in _projects_in(path, path.stat().st_mtime_ns):
                holding.append(path)
    return holding


@lru_cache(maxsize=64)
def _projects_in(backup: Path, changed_at: int) -> set[str]:
    """When each was created, which tells it from another installation's with the same id."""
    table = Project._meta.db_table
    with open_archive(backup) as archive:
        columns = archive.manifest.columns.get(table)
        rows = [row for some in archive.rows(table) for row in some] if columns else []
    projects = [dict(zip(columns or (), row, strict=True)) for row in rows]
    return {project["created_at"] for project in projects if project["name"]}
