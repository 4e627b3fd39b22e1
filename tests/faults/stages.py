"""A project's jobs, and what each must leave behind."""

import json
import re
from hashlib import sha256

from tests.faults import text
from tests.faults.side_stages import NAMES, SIDE_STAGES
from tests.support.api import ProjectApi
from tests.support.project_files import Forgery, start_import
from tests.support.releases import rows_of, unzipped

IMPORT, TRAINING, REANNOTATION, EXPORT = ("import", "training", "re-annotation", "export")
RELEASE, MODEL_UPLOAD, MODEL_DELETION = ("release", "model upload", "model deletion")
PACKING, ARRIVAL, DELETION = MOVING = ("project export", "project import", "deletion")
"""These make a copy of the project and delete it, and must leave the original alone."""
MODELS = (MODEL_UPLOAD, MODEL_DELETION)
STAGES = (IMPORT, TRAINING, REANNOTATION, EXPORT, RELEASE, *MODELS, *MOVING, *SIDE_STAGES)
RETAGGING = (IMPORT, TRAINING, REANNOTATION, MODEL_DELETION)


class Story:
    """One new project. `start` begins a stage's job, or begins it again after a failure."""

    def __init__(self, site, supervisor, corpus):
        self.site, self.corpus = site, corpus
        self.project = supervisor.new_project(labels=text.LABELS, auto_train_characters=0)
        self._large = [self.project]

    def prepare(self, stage):
        if stage == TRAINING:
            self.project.add(text.seeds(), "seeds.jsonl", role="seed")
        if stage == DELETION:
            self.copy.api.patch(self.copy.path, archived=True)

    def start(self, stage):
        project = self.project
        if stage in SIDE_STAGES:
            self.side = SIDE_STAGES[stage](self.site, project.api)
            self._large += [self.side.project] * (stage == NAMES)
            return self.side.start()
        if stage == IMPORT:
            if refused := project.get("imports/")["results"]:
                return project.post(f"imports/{refused[0]['id']}/")
            return project.upload(self.corpus)
        if stage == TRAINING:
            return project.post("training-runs/")
        if stage == REANNOTATION:
            rows = project.get("models/")["results"]
            [other] = [row["version"] for row in rows if "version" in row and not row["live"]]
            return project.api.put(project.path + "live-model/", version=other)
        if stage == RELEASE:
            return project.post("releases/", name="1.0")
        if stage == MODEL_UPLOAD:
            model = project.api.download(project.path + "models/1/file/")
            return project.api.ok("POST", project.path + "models/", {}, file=("model.zip", model))
        if stage == MODEL_DELETION:
            [live] = [row["version"] for row in project.get("models/")["results"] if row["live"]]
            return project.api.delete(f"{project.path}models/{live}/")
        if stage == ARRIVAL:
            return start_import(project.api, self.file)
        if stage == DELETION:
            return project.api.ok("DELETE", self.copy.path, {"name": self.copy.get()["name"]})
        return project.post("exports/", format="project" if stage == PACKING else "jsonl")

    def clear_away(self):
        """Else SQLite grows until a deletion waits for a quiet minute, which never comes here."""
        for project in self._large:
            project.api.patch(project.path, archived=True)
            project.api.finish(
                project.api.ok("DELETE", project.path, {"name": project.get()["name"]})
            )

    def rewind(self, stage):
        """Whether the stage's job, which has succeeded, can be had once more."""
        if stage == REANNOTATION:
            self.project.api.finish(self.start(stage))
        if stage == RELEASE:
            [release] = self.project.get("releases/")["results"]
            self.project.api.delete(f"{self.project.path}releases/{release['id']}/")
        if stage == DELETION:
            self.outcome(ARRIVAL, self.project.api.wait(self.start(ARRIVAL)))
            self.prepare(stage)
        return stage in (REANNOTATION, EXPORT, RELEASE, *MOVING, *SIDE_STAGES)

    def outcome(self, stage, job):
        """The job's result and the whole corpus with its tags, less what names this project."""
        project = self.project
        if stage in SIDE_STAGES:
            return {"result": job["result"], "side project": self.side.outcome()}
        if stage == PACKING:
            self.file = project.api.download(job["result"]["url"])
            return {"file": self._rows_in_file()}
        if stage == DELETION:
            return {"left": self.row_counts(self.copy), "result": job["result"]}
        if stage == ARRIVAL:
            project = self.copy = ProjectApi(project.api, job["result"].pop("project"))
            assert self.row_counts(project) == self.row_counts()
        export = job["result"] if stage == EXPORT else project.run("exports/", format="jsonl")
        content = re.sub(rb'"document_id": ?\d+', b"", self.project.api.download(export["url"]))
        if stage == RELEASE:  # Its card has the date, and the result has its checksum.
            rows = rows_of(unzipped(self.project.api.download(job["result"].pop("url"))))
            job["result"]["sha256"] = sha256(json.dumps(rows).encode()).hexdigest()
        result = {k: v for k, v in job["result"].items() if k not in ("import", "url", "bytes")}
        return {"result": json.dumps(result, sort_keys=True), "export": sha256(content).hexdigest()}

    def _rows_in_file(self):
        """Jobs and their entries in the log are more after a fault, and old layers go in time."""
        rows = Forgery(self.file).manifest["rows"]
        return {name: rows[name] for name in rows if name.startswith(("corpus", "annot", "train"))}

    def row_counts(self, project=None):
        """Published or not."""
        ours = f"project_id = {(project or self.project).id}"
        uploads = f"upload_id IN (SELECT id FROM corpus_upload WHERE {ours})"
        layers = f"tagging_layer WHERE {ours} AND replaced_at IS NULL"
        tables = [
            f"corpus_document WHERE {uploads}",
            f"corpus_block WHERE {uploads}",
            f"corpus_sentence WHERE block_id IN (SELECT id FROM corpus_block WHERE {uploads})",
            layers,
            f"tagging_blocktags WHERE layer_id IN (SELECT id FROM {layers})",
            f"tagging_modelversion WHERE {ours}",
            f"training_system WHERE {ours}",
            f"releases_release WHERE {ours}",
        ]
        return {rows.split()[0]: self.site.count(rows) for rows in tables}


def stray_files(site):
    """What belongs to no upload and to no job that succeeded."""
    home = site.server.home
    succeeded = {
        str(pk) for (pk,) in site.rows("SELECT id FROM jobs_job WHERE state = 'succeeded'")
    }
    kept = "SELECT path FROM corpus_upload UNION SELECT path FROM releases_release"
    uploads = {home / path for (path,) in site.rows(kept)}
    stray = [
        *home.glob("work/*"),
        *home.rglob("*.unfinished"),
        *set(home.glob("uploads/*")) - uploads,
    ]
    stray += [
        p for p in [*home.glob("models/*"), *home.glob("exports/*")] if p.name not in succeeded
    ]
    stray += [path for path in home.glob("exports/*/*") if path.name != "corpus"]
    of_nobody = "corpus_upload WHERE project_id IN (SELECT id FROM projects_project WHERE hidden)"
    stray += [home / path for (path,) in site.rows(f"SELECT path FROM {of_nobody}")]
    return sorted(path.relative_to(home).as_posix() for path in stray)
