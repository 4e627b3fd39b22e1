"""Jobs that each get a project of their own, at every start."""

from tests.faults import text
from tests.faults.deployment import PATIENCE_SECONDS, wait_until
from tests.support.sentences import record

MERGE, SPLIT, DESK_MODEL, NAMES = ("label merge", "label split", "desk model", "names count")
_RELABELLED = 200


class SideStage:
    def __init__(self, site, supervisor, labels=text.LABELS):
        self.site = site
        self.project = supervisor.new_project(labels=labels, auto_train_characters=0)

    def _job_that_follows(self, kind):
        query = f"SELECT id FROM jobs_job WHERE project_id = {self.project.id} AND kind = '{kind}'"
        rows = wait_until(lambda: self.site.rows(query), PATIENCE_SECONDS, 0.01)
        return {"id": max(rows)[0], "state": "queued"}


class Relabelling(SideStage):
    """Every sentence is disputed until its two labels are merged."""

    def __init__(self, site, supervisor):
        super().__init__(site, supervisor, ["LOC", "GPE"])
        for label in ("LOC", "GPE"):
            rows = [record(f"第{n}次到[{label} 南京]") for n in range(_RELABELLED)]
            self.project.add(rows, f"{label}.jsonl", role="seed")
        self.kept, self.gone = (label["id"] for label in self.project.get("labels/"))

    def outcome(self):
        items = f"annotation_item WHERE batch_id IN ({self._batches}) AND status = 'disputed'"
        rows = [(row["spans"], row.get("unchecked_labels")) for row in self.project.export()]
        return self.site.count(items), rows

    @property
    def _batches(self):
        return f"SELECT id FROM annotation_batch WHERE project_id = {self.project.id}"


class Merge(Relabelling):
    def start(self):
        return self.project.post(f"labels/{self.gone}/merge/", into=self.kept)


class Split(Relabelling):
    def start(self):
        self.project.run(f"labels/{self.gone}/merge/", into=self.kept)
        return self.project.post(f"labels/{self.kept}/split/", name="City", moved=["南京"])


class DeskModel(SideStage):
    def start(self):
        # Learning is on, but no full run falls due.
        self.project.api.patch(self.project.path, auto_train_characters=10**6)
        self.project.add(text.short_sentences(30))
        self.project.draw(strategy="random", overlap_share=0)
        self.project.upload(text.seeds(), "seeds.jsonl", role="seed")
        return self._job_that_follows("desk-training")

    def outcome(self):
        return sorted((work["text"], str(work["spans"])) for work in self.project.take(30))


class Names(SideStage):
    def start(self):
        self.project.upload(text.corpus(2_500))
        return self._job_that_follows("count-names")

    def outcome(self):
        return [(row["text"], row["count"]) for row in self.project.get("names/")["results"]]


SIDE_STAGES = {MERGE: Merge, SPLIT: Split, DESK_MODEL: DeskModel, NAMES: Names}
