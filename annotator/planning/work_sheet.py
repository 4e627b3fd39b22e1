"""Work and hours by person, as a CSV file for a spreadsheet."""

import csv
import io
from typing import Any

from django.utils import timezone

from annotator.annotation.progress import member_progress
from annotator.common.messages import localised
from annotator.planning.effort import MS_AN_HOUR
from annotator.projects.models import Project, Role
from models_engine.formats.spreadsheets import as_text
from models_engine.messages import Message

_HEADINGS = (
    Message("Login"),
    Message("Name"),
    Message("Role"),
    Message("Sentences"),
    Message("Characters"),
    Message("Skipped"),
    Message("Hours"),
    Message("Characters an hour"),
    Message("Quota (characters)"),
    Message("Deadline"),
    Message("Last active"),
    Message("Note"),
)


def work_sheet(project: Project) -> bytes:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(localised, _HEADINGS))
    writer.writerows(map(_row, member_progress(project)))
    # Without the byte-order mark, Excel on Chinese Windows reads the file as GBK.
    return sheet.getvalue().encode("utf-8-sig")


def _row(member: dict[str, Any]) -> list[Any]:
    last_at = member["last_at"]
    notes = [
        (not member["active"], Message("has left")),
        (member["left_out"], Message("left out of training")),
        (member["overdue"], Message("overdue")),
    ]
    return [
        as_text(member["username"]),
        as_text(member["name"]),
        Role(member["role"]).label,
        member["sentences"],
        member["characters"],
        member["skipped"],
        round(member["active_ms"] / MS_AN_HOUR, 2),
        member["characters_per_hour"],
        member["quota"],
        member["deadline"],
        last_at and f"{timezone.localtime(last_at):%Y-%m-%d %H:%M}",
        ", ".join(localised(note) for applies, note in notes if applies),
    ]
