import json
from hashlib import sha256

import numpy as np
import pytest
import yaml
from django.conf import settings
from django.contrib.auth.models import User
from hypothesis import given
from hypothesis import settings as drawing
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from annotator.releases.models import Release
from annotator.releases.splitting import HELD_BACK, TEST, TRAIN, VALIDATION, Sentences, deal
from tests.platform.quality.support import answer
from tests.support.releases import assert_sound, rows_of, tables_of, unzipped
from tests.support.sentences import bare, record, unlabelled


def days(numbers, **more):
    return [record(f"[PER 林晓岚]第{n}天到了[LOC 南京]。") | more for n in numbers]


def release(project, name="1.0", **terms):
    return unzipped(project.api.download(project.run("releases/", name=name, **terms)["url"]))


def dealt(*documents, by_document=True):
    """A letter for each sentence: `s`eed, `d`ev, `t`est or the `m`achine's."""
    letters = "".join(documents)
    sentences = Sentences(
        np.repeat(np.arange(len(documents)), list(map(len, documents))),
        np.arange(len(letters)),
        np.array([{"t": TEST, "d": VALIDATION}.get(letter, TRAIN) for letter in letters]),
        np.array([letter != "m" for letter in letters]),
    )
    splits = iter("TVr-"[split] for split in deal(sentences, by_document=by_document))
    return ["".join(next(splits) for _ in document) for document in documents]


@pytest.mark.parametrize(
    ("documents", "splits"),
    [
        (["sssm", "ddm", "ttm", "mm"], ["rrrr", "VVV", "TTT", "rr"]),
        (["ssssssssssm"], ["rrrrrrrrVTT"]),
        (["sstssdssm"], ["rrTrrVrrr"]),
        (["ssssssssss", "tt"], ["rrrrrrrrrV", "TT"]),
        (["ssssssssss", "ss"], ["rrrrrrrrrV", "TT"]),
        (["sssssss", "ss", "sss"], ["rrrrrrr", "TT", "VVV"]),
        (["sssssstd", "stt", "sdd"], ["rrrrrr--", "TTT", "VVV"]),
    ],
)
def test_documents_stay_whole_unless_there_are_too_few(documents, splits):
    assert dealt(*documents) == splits


def test_many_documents_give_a_tenth_to_each_of_validation_and_test():
    splits = dealt(*["sssm"] * 100)
    assert (splits.count("TTTT"), splits.count("VVVV"), splits.count("rrrr")) == (10, 10, 80)


def test_the_projects_own_sets_can_be_kept_whole():
    assert dealt("sssssstd", "stt", "sdm", by_document=False) == ["rrrrrrTV", "rTT", "rVr"]


@drawing(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.text("sssdtm", min_size=1, max_size=8), min_size=1, max_size=8), st.booleans())
def test_three_seeds_always_fill_the_splits_and_no_dev_or_test_text_trains(documents, whole):
    letters, splits = "".join(documents), "".join(dealt(*documents, by_document=whole))
    pairs = set(zip(letters, splits, strict=True))
    assert not pairs & {("t", "r"), ("t", "V"), ("d", "r"), ("s", "-"), ("m", "-")}
    if letters.count("s") >= 3:
        assert {split for letter, split in pairs if letter != "m"} >= set("TVr")


def test_a_repeated_text_stays_where_people_read_it_and_else_in_test():
    sentences = Sentences(
        documents=np.array([0, 0, 0, 1, 2, 2, 2]),
        fingerprints=np.array([1, 2, 3, 4, 5, 2, 3]),
        own_splits=np.array([TRAIN, TRAIN, TRAIN, VALIDATION, TEST, TRAIN, TRAIN]),
        by_people=np.array([1, 1, 0, 1, 1, 0, 0], bool),
    )
    splits = [TRAIN, TRAIN, HELD_BACK, VALIDATION, TEST, HELD_BACK, TEST]
    assert deal(sentences, by_document=True).tolist() == splits


@pytest.fixture
def ready(project):
    project.api.patch(project.path, auto_train_characters=0)
    project.add(days(range(10), document="甲"), "seeds.jsonl", role="seed")
    project.add(days(range(10, 13), document="乙"), "dev.jsonl", role="dev")
    project.add(days(range(20, 40), document="丙"), "test.jsonl", role="test")
    project.add([*unlabelled(days(range(50, 55), document="丁")), "林曉嵐第２０天到了南京。"])
    return project


def test_a_release_keeps_the_projects_sets_and_the_machines_sentences_apart(ready):
    files = release(ready, authors="课题组", licence="cc by-sa 4.0")
    rows = assert_sound(files)
    assert {name: len(own) for name, own in rows.items()} == {
        "people/train": 10, "people/validation": 3, "people/test": 20,
        "machine/train": 5, "machine/held-back": 1,
    }  # fmt: skip
    assert files["conll/people/test.conll"].startswith("林\tB-PER\n晓\tI-PER\n")
    card, facts = files["README.md"], json.loads(files["release.json"])
    header = yaml.safe_load(card.split("\n---\n")[0])
    assert [(c["config_name"], c["default"]) for c in header["configs"]] == [
        ("people", True),
        ("machine", False),
    ]
    columns = [column["name"] for column in header["dataset_info"][0]["features"]]
    assert (header["license"], columns) == ("cc-by-sa-4.0", list(rows["people/test"][0]))
    assert ["test.jsonl", "20"] in tables_of(card, "Sources")
    estimate = ready.get("outlook/")["accuracy"]["machine_tagged"]
    assert facts["accuracy"]["f"] == pytest.approx(estimate["f"])
    assert card.count(f"**{100 * estimate['f']:.1f}**") == 2
    assert "Agreement was not measured" in card
    assert f"课题组. {facts['date'][:4]}." in card
    assert "machine/train" not in rows_of(release(ready, "1.1", with_machine=False))


def test_a_release_imported_as_seeds_makes_no_seeds_of_machine_tags(ready):
    def essence(project):
        return sorted(
            (r["text"], r["document"], str(bare(r["spans"])), str(r.get("meta")), *origin)
            for r in project.export()
            for origin in [(r["provenance"]["tagged_by"], r["provenance"]["set"])]
        )

    other = ready.api.new_project(auto_train_characters=0)
    other.add(ready.api.download(ready.run("releases/", name="1")["url"]), "1.zip", role="seed")
    assert essence(other) == essence(ready)


def test_nothing_changes_a_release_until_it_is_deleted(ready):
    url = ready.run("releases/", name="1.0")["url"]
    content = ready.api.download(url)
    ready.add(days([90], document="戊"), role="seed")
    [listed] = ready.get("releases/")["results"]
    assert (ready.api.download(url), listed["sha256"]) == (content, sha256(content).hexdigest())
    assert listed["sha256"] in ready.api.call("GET", f"/projects/{ready.id}/releases/").text
    assert "already" in ready.api.call("POST", ready.path + "releases/", {"name": "1.0"}).text
    path = settings.HOME / Release.objects.get().path
    path.write_bytes(content[:-1] + b"!")
    assert "missing or damaged" in ready.api.call("GET", url).text
    ready.api.delete(f"{ready.path}releases/{listed['id']}/")
    assert not path.exists()


def test_sentences_read_before_a_label_was_added_are_not_peoples(ready):
    ready.post("labels/", name="TIME")
    job = ready.api.wait(ready.post("releases/", name="1.0"))
    assert "People have read 0 for every label" in job["error"]
    assert not [*settings.HOME.glob("work/*"), *Release.objects.all()]
    ready.add(days(range(60, 70), document="戊"), role="seed", unchecked_labels=[])
    ready.add([record("[TIME 今天]下雨。")], role="seed")
    rows = assert_sound(release(ready))
    partly = [row for name in rows if name.startswith("partly-checked") for row in rows[name]]
    assert [row["unchecked_labels"] for row in partly] == [["TIME"]] * 33


def test_no_file_names_a_member_unless_the_supervisor_chooses_so(project, add_member):
    students = [add_member(login) for login in ("wei_zhang", "20240117")]
    User.objects.filter(username="wei_zhang").update(first_name="张小伟")
    meta = {"completed_by": "outsider@example.org", "note": "张小伟录入", "number": 20240117}
    project.add(unlabelled(days(range(4), **meta)), "Wei_Zhang2.jsonl")
    project.api.put(project.path + "guideline/", markdown="有问题请问张小伟。", base_version=1)
    project.draw(overlap_share=1)
    for student in students:
        for day in range(4):
            answer(student, f"[PER 林晓岚]第{day}天到了[LOC 南京]。")

    files = release(project)
    rows, everything = assert_sound(files), "".join([*files, *files.values()]).lower()
    for secret in ("wei_zhang", "张小伟", "20240117", "outsider@"):
        assert secret not in everything
    assert rows["people/test"][0]["annotator"].startswith("annotator-")
    assert "Over 4 pairs of answers" in files["README.md"]
    assert "4 under 2." in files["README.md"]
    assert tables_of(files["README.md"], "How the highlights were made")[1][1] == "8"
    assert "sentences that nobody has read is estimated" not in files["README.md"]
    named = rows_of(release(project, "named", real_names=True))
    assert named["people/test"][0]["annotator"] in ("张小伟", "20240117")


def test_what_people_typed_stays_text_in_the_card(ready):
    typed = "a: b\n---\n# <script>x</script> | [c](http://d) ```\n{{ e }} *f*"
    terms = dict.fromkeys(("title", "description", "authors", "licence", "source_note"), typed)
    ready.add(["别处无事。"], "a|b<i>.jsonl")
    files = release(ready, citation=typed, **terms)
    assert_sound(files)
    header, body = files["README.md"].split("\n---\n", 1)
    one_line = " ".join(typed.split())
    assert yaml.safe_load(header)["pretty_name"] == f"{one_line} 1.0"
    tokens = MarkdownIt().enable("table").parse(body)
    inline = [child for token in tokens for child in token.children or ()]
    kinds = {token.type for token in (*tokens, *inline)}
    assert not kinds & {"html_block", "html_inline", "link_open", "em_open", "hr"}
    assert sum(one_line in child.content for child in inline) == 2 * len(terms)
    assert [token.content for token in tokens].count(typed + "\n") == 2
    assert ["a|b<i>.jsonl", "1"] in tables_of(body, "Sources")
