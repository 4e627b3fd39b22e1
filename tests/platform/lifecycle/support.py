import io
import zipfile
from itertools import zip_longest

from annotator.lifecycle.tables import project_tables
from tests.support.project_files import imported, members_of

LISTS = (
    "", "labels/", "progress/", "models/", "documents/", "names/", "entities/", "entities/changes/",
    "fixes/", "questions/", "guideline/", "guideline/versions/", "review/agreement/",
    "review/disputes/", "review/flags/?all=true", "review/students/", "imports/",
)  # fmt: skip
IDS = {
    "id", "import", "sentence", "sentence_id", "document", "assignment", "job", "batch",
    "change", "user", "next", "previous", "url",
}  # fmt: skip
RELEASED_ON_ARRIVAL = {"member"}
"""To whom a document is given."""


def import_and_match(api, content):
    """Everyone gets an account of the same login, on the same terms."""
    project = imported(api, content)
    me = api.get("me/")["username"]
    rows = {row["id"]: row for row in project.get("progress/")["members"]}
    for arrival in project.get("arrivals/")["results"]:
        login = arrival["username"]
        if login != me:
            project.post("members/", people=login, role=arrival["role"])
        members = project.get("members/")["results"]
        [member] = [m for m in members if m["active"] and m["username"] == login]
        matched = project.post(f"arrivals/{arrival['id']}/match/", member=member["id"])
        if rows[arrival["id"]]["has_left"]:
            api.patch(f"{project.path}members/{matched['id']}/", active=False)
    return project


def all_shown(project, formats, lists=LISTS):
    """Its exports, work sheet, scores and lists, the last without their ids."""
    shown = {"work sheet": project.api.download(f"{project.path}work-sheet/")}
    for name in formats:
        shown[name] = _unzipped(project.api.download(project.run("exports/", format=name)["url"]))
    for path in lists:
        shown[path] = _without_ids(project.get(f"{path}{'&' if '?' in path else '?'}page_size=500"))
    return shown


def differences(old, new):
    """Where each part first differs."""
    found = {}
    for name in old:
        if old[name] != new[name]:
            one, other = (
                str(p.decode() if isinstance(p, bytes) else p) for p in (old[name], new[name])
            )
            pairs = enumerate(zip_longest(one, other))
            at = max(next((n for n, (a, b) in pairs if a != b), 0) - 50, 0)
            found[name] = one[at : at + 100], other[at : at + 100]
    return "\n".join(f"{name}: {one!r} became {other!r}" for name, (one, other) in found.items())


def _unzipped(content):
    """A zip file holds the time at which it was made."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    return {name: data for name, data in members_of(content).items() if "docProps" not in name}


def _without_ids(value):
    if isinstance(value, list):
        return list(map(_without_ids, value))
    if not isinstance(value, dict):
        return value
    return {
        key: _without_ids(part)
        for key, part in value.items()
        if key not in RELEASED_ON_ARRIVAL
        and not (key in IDS and (isinstance(part, int) or key in ("next", "previous", "url")))
    }


def row_counts(project_id):
    counts = {table.name: table.rows_of(project_id).count() for table in project_tables()}
    return {name: count for name, count in counts.items() if count}
