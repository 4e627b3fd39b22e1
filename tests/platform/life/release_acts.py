"""What leaves a project, and models that come from another. A part of `Acts`."""

import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from annotator.cli.main import cli
from models_engine.formats.writing import write_records
from models_engine.travel.zips import write_zip
from tests.platform.life.rules import tags_in
from tests.support.invented import invented
from tests.support.releases import assert_sound, unzipped


@cache
def model_zip():
    with TemporaryDirectory() as name:
        seed, words, model = (Path(name) / each for each in ("seed.bio", "words.txt", "model"))
        with seed.open("wb") as stream:
            write_records(invented(40, 0), "bio", stream)
        words.write_text("医生\n", encoding="utf-8")
        arguments = ["--seed", seed, "--lexicon", words, "--replace-lexicon", "--out", model]
        CliRunner().invoke(cli, ["train", "--engine", "trigram", *map(str, arguments)])
        write_zip(model, content := io.BytesIO())
    return content.getvalue()


class ReleaseActs:
    released = ()

    def release(self):
        terms = {"name": self.unique("release"), "split_by": self.pick(["document", "sentence"])}
        job = self.api.api.wait(self.api.post("releases/", **terms))
        if job["state"] == "failed":
            assert "too little to fill train, validation and test" in job["error"]
            return
        content = self.api.api.download(job["result"]["url"])
        self.released = (*self.released, (job["result"]["url"], content))
        rows = [row for own in assert_sound(unzipped(content)).values() for row in own]
        assert sorted(row["text"] for row in rows) == sorted(self.by_text)
        for row in rows:
            sentence = self.by_text[row["text"]]
            assert tags_in(row["text"], row["spans"]) == self.rules.tags_now(sentence)
            assert row["annotator"] not in self.users

    def releases_are_as_they_were(self):
        for url, content in self.released:
            assert self.api.api.download(url) == content

    def name_and_delete_export(self):
        path = f"{self.api.path}exports/{self.api.api.wait(self.api.post('exports/'))['id']}/"
        assert self.api.api.patch(path, title="定稿")["kept"]
        self.api.api.delete(path)

    def try_a_model(self):
        """People's tags stay while it is there, and all is as before once it is deleted."""

        def by_people():
            rows = (row for row in self.exported() if row["provenance"]["tagged_by"] == "person")
            return [[s for s in row["spans"] if s.get("tagged_by") != "model"] for row in rows]

        api, path, before = self.api.api, self.api.path + "models/", by_people()
        number = api.finish(api.ok("POST", path, {}, file=("model.zip", model_zip())))["version"]
        label_map = {"药品": self.pick(sorted(self.rules.labels))}
        number = api.finish(api.put(f"{path}{number}/label-map/", label_map=label_map))["version"]
        assert by_people() == before
        api.finish(api.delete(f"{path}{number}/"))
