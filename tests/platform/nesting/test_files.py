from collections import Counter

import pytest

from benchmarks.corpora import DATA
from models_engine.formats.reading import read_records
from tests.platform.nesting.support import CITY, FLAT, NESTED, add, corpus, switch
from tests.platform.quality.support import page, refusal, review
from tests.support.sentences import record

DEEP = "[ORG [LOC 上海][PER 交通]大学]"


def test_a_flat_project_is_offered_the_choices_with_their_counts(project):
    found = add(project, NESTED, DEEP, role="seed", preview=True)
    assert found["nesting"] == {
        "inner_spans": 3, "enclosing_spans": 2, "choices": ["switch", "outer", "inner"],
    }  # fmt: skip
    assert "Keep the outer ones (spans left out: 3)" in page(project, f"corpus/{found['import']}/")
    job = project.api.wait(project.upload([record(NESTED), record(DEEP)], role="seed"))
    assert "outer spans and lose 3, or keep the innermost and lose 2" in job["error"]
    assert (corpus(project), project.get()["nested"]) == ([], False)


@pytest.mark.parametrize("role", ["corpus", "seed"])
@pytest.mark.parametrize(("choice", "kept"), [("switch", NESTED), ("outer", FLAT), ("inner", CITY)])
def test_each_choice_keeps_what_it_says(project, role, choice, kept):
    add(project, NESTED, role=role, nesting=choice, preview=True)
    assert not project.get()["nested"]
    found = add(project, NESTED, role=role, nesting=choice)
    assert (corpus(project), project.get()["nested"]) == ([kept], choice == "switch")
    assert found["left_out_count"] == (choice != "switch")
    assert "unchecked_inner" not in project.export()[0]


def test_a_refused_import_switches_nothing(project):
    job = project.upload([record("[BOOK [LOC 北京]志]")], nesting="switch")
    assert (project.api.wait(job)["state"], project.get()["nested"]) == ("failed", False)


@pytest.mark.parametrize("flat", [FLAT, CITY])
@pytest.mark.parametrize("flat_first", [False, True])
def test_a_flat_file_says_nothing_of_inner_spans(project, flat, flat_first):
    switch(project, True)
    for sentence in (flat, NESTED) if flat_first else (NESTED, flat):
        add(project, sentence, role="seed")
    [row] = project.export()
    assert (corpus(project), "unchecked_inner" in row) == ([NESTED], False)
    assert review(project, row["text"])["status"] == "corrected"


def test_guessed_inner_spans_stay_guesses_through_an_import(project):
    switch(project, True)
    project.add([record(NESTED) | {"unchecked_inner": True}, record(DEEP)], role="seed")
    assert corpus(project) == [NESTED, DEEP]
    assert [row.get("unchecked_inner") for row in project.export()] == [True, None]


def test_a_flat_format_gets_a_layer_or_columns(project):
    add(project, NESTED, role="seed", nesting="switch")

    def exported(**options):
        result = project.run("exports/", format="bio", **options)
        row = project.api.download(result["url"]).decode().split("\n")[2]
        return row.split("\t")[2:], " ".join(result["notes"])

    assert exported(nesting="columns")[0] == ["B-ORG", "B-LOC"]
    assert exported(nesting="inner")[0] == ["B-LOC"]
    tags, notes = exported()
    assert tags == ["B-ORG"] and "with the outer one kept: 1." in notes
    assert "no columns" in refusal(project, "POST", "exports/", format="words", nesting="columns")


def test_a_text_that_two_documents_tag_differently_keeps_both(project):
    given = {"a/1": FLAT, "a/2": NESTED, "a/3": NESTED, "b/1": CITY}
    rows = [record(marked) | {"document": name} for name, marked in given.items()]
    found = project.add(rows, role="seed", nesting="switch")
    assert (corpus(project), found["repeated_documents"]) == ([FLAT, NESTED], 2)


def entities(path):
    """Each with its place among the characters that are no white space."""
    found = Counter()
    text = ""
    for one in read_records(path):
        for start, end, label, _ in one.spans:
            before = len(text) + len("".join(one.text[:start].split()))
            found[before, one.text[start:end], label] += 1
        text += "".join(one.text.split())
    return found


@pytest.mark.skipif(not DATA.is_dir(), reason="The public corpora are not here.")
def test_the_literature_corpus_comes_out_with_every_sound_span(supervisor, tmp_path):
    given = DATA / "literature/validation.zip"
    project = supervisor.new_project(nested=True)
    found = project.add(given.read_bytes(), given.name, role="seed", create_labels=True)
    assert found["nesting"]["inner_spans"] > 300
    for format in ("jsonl", "brat", "label-studio"):
        url = project.run("exports/", format=format)["url"]
        (tmp_path / "out").write_bytes(supervisor.download(url))
        assert entities(tmp_path / "out") == entities(given)
