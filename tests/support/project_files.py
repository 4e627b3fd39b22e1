"""Moving and deleting projects through the API."""

import io
import json
import zipfile

from tests.support.api import ProjectApi


def export_of(project):
    return project.api.download(project.run("exports/", format="project")["url"])


def start_import(api, content):
    return api.ok("POST", "project-archives/", {}, file=("moved.zhuanming", content))


def imported(api, content):
    return ProjectApi(api, api.finish(start_import(api, content))["project"])


def delete(project):
    name = project.api.patch(project.path, archived=True)["name"]
    return project.api.finish(project.api.ok("DELETE", project.path, {"name": name}))


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as members:
        return {name: members.read(name) for name in members.namelist()}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


class Forgery:
    """A project's file, to be changed by hand."""

    def __init__(self, content):
        self.members = members_of(content)
        self.manifest = json.loads(self.members["project.json"])

    def rows(self, table):
        lines, columns = self.members[f"tables/{table}.jsonl"], self.manifest["columns"][table]
        rows = [row for line in lines.splitlines() for row in json.loads(line)]
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def store(self, table, rows):
        line = json.dumps([list(row.values()) for row in rows]).encode() + b"\n"
        self.members[f"tables/{table}.jsonl"] = line if rows else b""
        self.manifest["rows"][table] = len(rows)

    def set(self, table, **values):
        self.store(table, [row | values for row in self.rows(table)])

    def content(self, method=zipfile.ZIP_DEFLATED):
        return zipped(self.members | {"project.json": json.dumps(self.manifest)}, method)
