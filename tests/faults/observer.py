"""Looks at a project again and again while a job changes it."""

import zlib
from urllib.parse import quote

from tests.faults.clients import Client, copy_of
from tests.faults.text import MARK


class Observer(Client):
    pause = 0.35

    def __init__(self, site, project):
        super().__init__(copy_of(project.api))
        self.site, self.project = site, project
        self.seen = []
        self._files = {}

    def act(self):
        self.seen += self.look().items()

    def look(self):
        """By aspect, in the order of asking."""
        return {"size": self._size(), "highlights": self._highlights(), "models": self._models()}

    def _get(self, path):
        return self.insist("GET", self.project.path + path)

    def _size(self):
        return self._get("progress/")["corpus"]

    def _highlights(self):
        # A page that ran out of time is short.
        while (page := self._get(f"search/?text={quote(MARK)}"))["next"]:
            pass
        return [(hit["text"], hit["spans"]) for hit in page["results"]]

    def _models(self):
        versions = [row for row in self._get("models/")["results"] if "version" in row]
        for row in versions:
            if row["name"] not in self._files:
                self._files[row["name"]] = self._checksums(row)
        return [(row["name"], row["live"], self._files[row["name"]]) for row in versions]

    def _checksums(self, row):
        """Of the model's files at first sight."""
        kind, name = ("adopt", "model") if row["uploaded"] else ("training", f"{row['engine']}-0")
        jobs = self._get(f"jobs/?kind={kind}")["results"]
        folder = self.site.server.home / "models" / str(jobs[0]["id"]) / name
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert files, f"{folder} holds no model."
        return {
            path.relative_to(folder).as_posix(): zlib.crc32(path.read_bytes()) for path in files
        }


def half_states(seen, before, after):
    """The aspects that were seen neither old nor new, or old after any had been seen new."""
    odd, has_switched = set(), False
    for aspect, value in seen:
        if value != after[aspect] and (has_switched or value != before[aspect]):
            odd.add(aspect)
        has_switched |= value == after[aspect] != before[aspect]
    return sorted(odd)
