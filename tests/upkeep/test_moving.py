"""Projects move between installations, databases and releases."""

from django.contrib.auth.models import User
from django.core.management import call_command

from annotator.lifecycle.project_file import PEOPLE_COLUMNS, own_migrations
from annotator.lifecycle.tables import LEFT_BEHIND, project_tables
from annotator.serving.database import prepare_database
from annotator.upkeep.archive import open_archive
from models_engine.formats.writing import OUTPUTS
from tests.platform.lifecycle.support import all_shown, differences, import_and_match, row_counts
from tests.platform.support import LocalApi, assert_tallies_equal_a_recount, run_steps
from tests.support.project_files import Forgery, export_of, imported, members_of, zipped
from tests.upkeep.support import FILES, project_of, unpack

GROWING = {"exchange_exportfile", "jobs_job", "projects_auditevent"}


def new_installation(move_to, home, database):
    """With a project of its own, so that ids are taken."""
    move_to(home, database)
    call_command("migrate", verbosity=0)
    api = LocalApi(User.objects.create_user("supervisor"))
    neighbour = api.new_project()
    neighbour.add([{"text": "我去南京", "spans": []}], role="seed")
    return api


def add_later_history(project):
    """What the stored release did not have yet."""
    names = [row["text"] for row in project.get("names/?label=PER")["results"]]
    project.post("entities/merge/", label="PER", names=names[:2])
    project.post("entities/merge/", label="PER", names=names[2:4])
    text = {"text": "林晓舟到了青河。", "document": "后记", "meta": {"year": 1998, "by": "编者"}}
    project.add([text | {"spans": [{"start": 0, "end": 3, "label": "PER", "note": "主", "k": 1}]}])
    project.run("review/consistency/", doubts=False)
    run_steps()


def moved_rows(project):
    stays = {t.name for t in project_tables() if t.model._meta.label in LEFT_BEHIND}
    return {name: n for name, n in row_counts(project.id).items() if name not in stays | GROWING}


def after_undoing(project):
    """History is whole if it can be taken back."""
    for path in ("fixes", "entities/changes"):
        for row in project.get(f"{path}/")["results"]:
            project.post(f"{path}/{row['id']}/undo/")
    run_steps()
    return project.export()


def test_a_project_moves_to_postgresql_and_back_and_from_earlier_tables(
    move_to, tmp_path, settings
):
    """One test, since each installation takes long to make."""
    settings.AUTOMATIC_BACKUPS = False
    expected = unpack(FILES / "format-2.tar.xz", move_to(tmp_path / "first"))
    prepare_database()
    project = project_of("supervisor", expected["project"])
    run_steps()
    as_upgraded = project.export()
    add_later_history(project)
    texts = [row["text"] for row in expected["tagged"]["results"]]

    def seen(project):
        return all_shown(project, OUTPUTS) | {"tags": project.post("tag/", texts=texts)}

    shown, rows, file = seen(project), moved_rows(project), export_of(project)
    undone = after_undoing(project)
    assert len(rows) > 35

    for database in ("postgresql", "sqlite"):
        project = import_and_match(new_installation(move_to, tmp_path / database, database), file)
        run_steps()
        now = seen(project)
        assert not (changes := differences(shown, now)), changes
        assert moved_rows(project) == rows
        file = export_of(project)
        assert after_undoing(project) == undone
        assert_tallies_equal_a_recount()

    assert imported(project.api, with_earlier_tables()).export() == as_upgraded
    run_steps()
    assert_tallies_equal_a_recount()
    assert not any(settings.HOME.glob("work/*"))


def with_earlier_tables():
    """What 0.2.0 would have written for its project, made from that release's home folder."""
    with open_archive(FILES / "backup-2.zip") as backup:
        manifest = backup.manifest
        members = members_of(backup.path.read_bytes())
    members["project.json"] = members.pop("manifest.json")
    file = Forgery(zipped(members))
    ours = [node for node in manifest.migrations if node[0] in {m[0] for m in own_migrations()}]
    prefixes = tuple(f"{app}_" for app, _ in ours)
    tables = {name: file.rows(name) for name in manifest.columns if name.startswith(prefixes)}
    for name in ("projects_invitation", "projects_profile", "jobs_step", "annotation_tally"):
        del tables[name]
    tables["projects_project"] = tables["projects_project"][:1]
    _drop_orphans(tables)
    tables["auth_user"] = [{c: row[c] for c in PEOPLE_COLUMNS} for row in file.rows("auth_user")]
    columns = {name: manifest.columns[name] for name in tables} | {"auth_user": PEOPLE_COLUMNS}
    paths = tuple(row["path"] for rows in tables.values() for row in rows if row.get("path"))
    file.manifest |= {
        "migrations": ours,
        "columns": columns,
        "rows": {},
        "files": {path: it for path, it in manifest.files.items() if path.startswith(paths)},
    }
    for name, rows in tables.items():
        file.store(name, rows)
    return file.content()


def _drop_orphans(tables):
    parents = {
        "project_id": "projects_project", "upload_id": "corpus_upload", "job_id": "jobs_job",
        "block_id": "corpus_block", "batch_id": "annotation_batch", "item_id": "annotation_item",
        "membership_id": "projects_membership",
    }  # fmt: skip
    for column, parent in parents.items():
        kept = {None, *(row["id"] for row in tables[parent])}
        for name, rows in tables.items():
            tables[name] = [row for row in rows if row.get(column) in kept]
