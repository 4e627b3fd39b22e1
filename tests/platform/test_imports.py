import json

import pytest
from django.conf import settings

from annotator.annotation.models import Item
from annotator.corpus.models import Document, Sentence
from tests.platform.support import run_steps
from tests.support.api import jsonl
from tests.support.sentences import bare, demo_sentences, record, unlabelled

NANJING = record("我去[LOC 南京]。")


def texts(project):
    return [row["text"] for row in project.export()]


def test_text_is_split_and_highlighted_at_once_with_its_spaces_kept(project):
    result = project.add(
        "　　南京下雨。 北京晴。\r\n\r\n（完）\r\n（完）\r\n".encode("gbk"), "a.txt"
    )
    exported = project.export()
    assert [row["text"] for row in exported] == ["　　南京下雨。 ", "北京晴。", "（完）", "（完）"]
    assert bare(exported[0]["spans"]) == [{"start": 2, "end": 4, "label": "LOC"}]
    assert (result["documents"], result["sentences"]) == (1, 4)


def test_text_that_looks_like_a_table_or_an_escape_is_stored_as_it_is(project):
    given = ["\\.", "甲\n\\.\n乙", '说"好",\t\\N', "NULL", "丙\r\n丁", "%s 𠮷"]
    meta = {"来源": '"a",\n\\b'}
    project.add([{"text": text, "is_sentence": True, "meta": meta} for text in given])
    assert [(row["text"], row["meta"]) for row in project.export()] == [(t, meta) for t in given]


@pytest.mark.parametrize(
    "spans",
    [[(2, 9, "LOC")], [(0, 3, "LOC"), (2, 4, "PER")], [(2, 4, "CITY")]],
    ids=["out of range", "overlapping", "unknown label"],
)
def test_a_bad_record_is_named_and_nothing_is_imported(project, monkeypatch, spans):
    monkeypatch.setattr("annotator.exchange.reading.BLOCK_SENTENCES", 2)
    bad = NANJING | {"spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans]}
    job = project.api.wait(project.upload([*demo_sentences()[:9], bad], "新闻.jsonl", role="seed"))
    assert job["state"] == "failed"
    assert job["error"].startswith("新闻.jsonl, line 10:")
    assert not (Document.objects.exists() or Sentence.objects.exists() or Item.objects.exists())


def test_an_import_is_invisible_until_it_ends_and_leaves_nothing_if_cancelled(project):
    job = project.upload(demo_sentences(), role="seed")
    run_steps(most=2)
    assert Sentence.objects.exists()
    progress = project.get("progress/")
    assert (progress["corpus"]["sentences"], progress["batches"]) == (0, [])
    project.api.post(f"jobs/{job['id']}/cancel/")
    run_steps()
    assert not Sentence.objects.exists()


@pytest.mark.parametrize("role", ["corpus", "seed"])
def test_the_same_file_twice_is_reported_and_stored_once(project, role):
    project.add([NANJING, "今天下雨。"], role=role)
    again = project.add([NANJING, "今天下雨。", record("明天晴。")], role=role)
    assert (again["repeated_documents"], again["documents"]) == (2, 1)
    assert "line 1" in again["notes"][0]
    assert texts(project) == ["我去南京。", "今天下雨。", "明天晴。"]


def test_labels_for_text_that_is_in_the_corpus_attach_to_it(project):
    project.add(["今天下雨。我去南京。"])
    result = project.add([NANJING], role="seed")
    assert (result["sentences"], result["labelled_sentences"]) == (0, 1)
    assert [row["provenance"]["tagged_by"] for row in project.export()] == ["model", "person"]


def test_a_file_without_tags_cannot_be_a_test_set(project):
    job = project.api.wait(project.upload("我去南京。".encode(), "raw.txt", role="test"))
    assert "holds no tags" in job["error"]


def test_tags_in_a_corpus_file_are_suggestions_and_empty_ones_hide_no_highlights(project):
    suggested = record("我去[ORG 南京]。")
    project.add([suggested])
    project.add([record("北京下雨。")])
    project.draw()
    shown = {row["text"]: bare(row["spans"]) for row in project.take()}
    assert shown == {"我去南京。": suggested["spans"], "北京下雨。": record("[LOC 北京]")["spans"]}


def test_a_preview_stores_nothing_and_the_file_is_then_imported_with_other_options(project):
    content = jsonl([record("我去[city 南京]。"), record("[PER 林晓岚]来了。")]) + b"{oops\n"
    found = project.add(content, role="seed", preview=True)
    assert {(row["label"], row["becomes"]) for row in found["labels"]} == {
        ("city", None),
        ("PER", "PER"),
    }
    assert [problem.split(":")[0][-6:] for problem in found["problems"]] == ["line 1", "line 3"]
    assert found["sample"] == [record("[PER 林晓岚]来了。")]
    assert not Sentence.objects.exists()

    result = project.run(f"imports/{found['import']}/", label_map={"city": "LOC"}, skip_bad=True)
    assert (result["labelled_sentences"], result["problem_count"]) == (2, 1)
    assert project.export()[0]["spans"] == NANJING["spans"]


def test_a_label_mapping_can_come_with_the_upload(project):
    project.add([record("我去[city 南京]。")], role="seed", label_map=json.dumps({"city": "LOC"}))
    assert project.export()[0]["spans"] == NANJING["spans"]


def test_an_import_can_be_undone_until_somebody_has_worked_on_it(project):
    kept = project.add(["北京下雨。"])["import"]
    project.draw()
    project.take(1)
    undone = project.add(unlabelled(demo_sentences()[:20]))["import"]
    labelled = project.add([NANJING], role="test")["import"]
    project.draw()
    for upload in (undone, labelled):
        project.api.finish(project.api.delete(f"{project.path}imports/{upload}/"))
    refused = project.api.call("DELETE", f"{project.path}imports/{kept}/")
    assert "on the desk of supervisor" in refused.json()["error"]["message"]
    assert texts(project) == [row["text"] for row in project.take()] == ["北京下雨。"]
    assert (Sentence.objects.count(), len(list(settings.HOME.glob("uploads/*")))) == (1, 1)


def test_an_upload_past_the_limit_is_refused(project, settings):
    settings.MAX_UPLOAD_BYTES = 1024**2
    answer = project.api.call("POST", project.path + "imports/", {}, ("big.txt", b"a" * 2**21))
    assert "larger than the limit of 1 MB" in answer.json()["error"]["message"]


def conll(marked):
    def lines(row):
        tags = ["O"] * len(row["text"])
        for span in row["spans"]:
            tags[span["start"] : span["end"]] = ["B-LOC"] + ["I-LOC"] * (
                span["end"] - span["start"] - 1
            )
        return "".join(f"{char}\t{tag}\n" for char, tag in zip(row["text"], tags, strict=True))

    return "\n".join(lines(record(sentence)) for sentence in marked).encode()


DAYS = [f"第{n}天去[LOC 南京]。" for n in range(6)]


@pytest.mark.parametrize("first_role", ["corpus", "seed"])
@pytest.mark.parametrize("second_role", ["corpus", "seed"])
def test_a_file_with_one_more_sentence_adds_just_that(project, first_role, second_role):
    first = project.add(conll(DAYS[:5]), "old.bio", role=first_role)
    preview = project.add(conll(DAYS), "new.bio", role=second_role, preview=True)
    second = project.add(conll(DAYS), "new.bio", role=second_role)
    assert (preview["sentences"], preview["notes"]) == (second["sentences"], second["notes"])
    assert texts(project) == [record(day)["text"] for day in DAYS]
    assert second["notes"] == ["new.bio: Sentences that are there already, not stored again: 5."]
    seeds = 6 if second_role == "seed" else 5 * (first_role == "seed")
    assert len(project.export(tagged_by="person")) == seeds
    refused = project.api.call("DELETE", f"{project.path}imports/{first['import']}/")
    assert refused.json()["error"]["message"].startswith("new.bio repeats text of old.bio")


def test_files_that_share_only_a_line_stay_whole(project):
    project.add("北京晴。\n（完）".encode(), "a.txt")
    project.add("南京雨。\n上海阴。\n（完）".encode(), "b.txt")
    project.add(conll(DAYS[:3]), "seed.bio", role="seed")
    assert project.add(conll(DAYS[2:]), "test.bio", role="test")["labelled_sentences"] == 4
    assert texts(project).count("（完）") == 2
