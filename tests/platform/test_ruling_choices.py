"""What a ruling would queue and why, and the supervisor's say in that."""

from urllib.parse import urlencode

import pytest

from tests.support.sentences import record

SEEDS = [
    "甲[LOC 北京]很大。",
    "乙北京很大。",
    "丙[ORG 北京]赢了。",
    "丁[LOC 北]京很大。",
    "戊[LOC 北京市]很大。",
    "己[ORG 北京大学]在[LOC 北京市]。",
    "庚[LOC 湖北][LOC 京山]很大。",
    "辛[LOC 北京市]就是北京。",
    "壬[LOC 北京]市有王明。",
]


@pytest.fixture
def project(project):
    project.add([record(marked) for marked in SEEDS], role="seed")
    return project


def touched(project, **subject):
    return project.get(f"guideline/touched/?{urlencode(subject, doseq=True)}")


def initials(rows):
    return {row["text"][0] for row in rows}


def test_each_line_says_why_and_longer_names_are_spared(project):
    found = touched(project, example="[LOC 北京]")
    assert {row["text"][0]: row["kinds"] for row in found["seed"]} == {
        "乙": ["untagged"],
        "丙": ["label"],
        "丁": ["otherwise"],
        "辛": ["untagged", "inside:北京市"],
    }
    assert initials(found["spared"]) == {*"戊己庚"}
    kind = {"key": "inside:北京市", "title": "Inside the longer name 北京市", "sentences": 3}
    assert kind | {"queued": False} in found["kinds"]


@pytest.mark.parametrize(
    ("subject", "queued"),
    [
        ({"text": "北京"}, "甲乙丙丁辛壬"),
        ({"example": "他去了[LOC 北京]开会"}, "乙丙丁辛"),
        ({"example": "[PER 王明]住在[LOC 北京]"}, "乙丙丁辛壬"),
        ({"example": "[LOC 北京]市"}, "乙丙丁戊己辛"),
        ({"example": "[LOC 北京市]", "text": "北京"}, "壬"),
        ({"example": "[ORG 北京大学]在[LOC 北京]", "text": "北京"}, "乙丙丁辛"),
        ({"example": "北京赢了", "text": "北京"}, "丙"),
        (
            {"example": "[LOC 北京]", "include": ["inside:北京市"], "exclude": ["label"]},
            "乙丁戊己辛",
        ),
        (
            {"example": "[LOC 北京]", "include": ["inside"], "exclude": ["inside:北京市"]},
            "乙丙丁己辛",
        ),
    ],
)
def test_what_is_shown_is_what_is_queued(project, subject, queued):
    assert initials(touched(project, **subject)["seed"]) == {*queued}
    project.api.finish(project.post("guideline/rulings/", rule="规则", **subject)["job"])
    assert initials(project.take(20)) == {*queued}


def test_a_reprint_of_test_text_is_not_promised_to_the_queue(project):
    project.add([record("癸北京有１座山。")], role="seed")
    project.add([record("癸[LOC 北京]有1座山。")], role="test")
    found = touched(project, example="[LOC 北京]")
    assert (initials(found["seed"]), initials(found["evaluation"])) == ({*"乙丙丁辛"}, {"癸"})


def test_a_ruling_keeps_its_choices_until_others_are_given(project):
    ids = {row["text"][0]: row["sentence"] for row in project.get("search/?text=北京")["results"]}
    subject = {"example": "[LOC 北京]", "include": [ids["庚"]], "exclude": [ids["丙"], "untagged"]}
    ruling = project.post("guideline/rulings/", rule="规则", requeue=False, **subject)
    path = f"guideline/rulings/{ruling['id']}/queue/"
    project.run(path)
    assert initials(project.take(20)) == {*"丁庚"}
    assert project.run(path, exclude=["otherwise"])["again"] == 3


def test_sentences_in_longer_names_do_not_count_towards_the_limit(project, monkeypatch):
    for module in ("guideline.touching", "concordance.queuing"):
        monkeypatch.setattr(f"annotator.{module}.MOST_QUEUED", 4)
    ruling, path = {"rule": "规则", "example": "[LOC 北京]"}, project.path + "guideline/rulings/"
    assert project.api.call("POST", path, ruling | {"include": ["inside"]}).status_code == 400
    assert project.api.call("POST", path, ruling | {"exclude": ["北京市"]}).status_code == 400
    assert project.api.finish(project.api.post(path, **ruling)["job"])["again"] == 4
