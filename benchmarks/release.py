"""Releases the essays of the literature corpus through a real server, and has peers read it.

``python -m benchmarks.release FOLDER``; FOLDER is as for `benchmarks.interop`. The published tags
of some essays are imported as seeds, and the text of the others is tagged by a model that is
trained on those. What `datasets` loads and `spacy convert` makes is counted against the card.
"""

import argparse
import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.essays_index import ESSAYS, check
from benchmarks.interop import Bench
from benchmarks.scale.deployment import deployment
from tests.support.releases import assert_card_equals_a_count, assert_sound, unzipped

SEED_ESSAYS, UNREAD_ESSAYS = 60, 60


def essays(first: int, count: int, suffixes: tuple[str, ...]) -> bytes:
    with zipfile.ZipFile(ESSAYS) as archive, zipfile.ZipFile(some := io.BytesIO(), "w") as packed:
        names = sorted(name[:-4] for name in archive.namelist() if name.endswith(".ann"))
        for name in names[first : first + count]:
            for suffix in suffixes:
                packed.writestr(name + suffix, archive.read(name + suffix))
    return some.getvalue()


def released() -> bytes:
    with deployment(embedded=True, workers=1) as server:
        supervisor = server.create_supervisor()
        project = supervisor.new_project(name="散文", nested=True, auto_train_characters=0)
        seeds = essays(0, SEED_ESSAYS, (".txt", ".ann"))
        project.add(seeds, "seeds.zip", role="seed", create_labels=True, skip_bad=True)
        project.add(essays(SEED_ESSAYS, UNREAD_ESSAYS, (".txt",)), "unread.zip")
        supervisor.finish(project.post("training-runs/", engines=["trigram"]), 1800)
        url = supervisor.finish(project.post("releases/", name="1.0"), 1800)["url"]
        content = supervisor.download(url)
        check(supervisor.download(url) == content, "two downloads have the same bytes")
        return content


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, help="Keep the release's zip here.")
    arguments = parser.parse_args()
    content = released()
    if arguments.out:
        arguments.out.write_bytes(content)
    files = unzipped(content)
    rows = assert_sound(files)
    with TemporaryDirectory() as name:
        bench, folder = Bench(arguments.environments.absolute(), Path(name), []), Path(name) / "set"
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
        default, loaded = bench.probe("release", folder)
        check(default == ["train", "validation", "test"], "load_dataset(folder) has three splits")
        check(
            all(rows[name] == own for name, own in loaded.items()),
            f"datasets loads {sum(map(len, loaded.values())):,} sentences as they were written",
        )
        assert_card_equals_a_count(files["README.md"], rows | loaded)
        entities = sum(len(row["spans"]) for own in loaded.values() for row in own)
        check(entities > 0, f"the card's counts equal a count of them, with {entities:,} entities")
        for name, own in loaded.items():
            found = bench.probe("spacy", folder / "conll" / f"{name}.conll")
            begun = [[n for n, tag in enumerate(r["ner_tags"]) if tag[0] == "B"] for r in own]
            spans = [[[s["start"], s["end"], s["label"]] for s in row["spans"]] for row in own]
            check(
                [[span[0] for span in each] for each in found] == begun
                and all(s in all_ for each, all_ in zip(found, spans, strict=True) for s in each),
                f"spacy convert finds the {sum(map(len, found)):,} outer entities of {name}",
            )


if __name__ == "__main__":
    main()
