import pytest

from annotator.guideline.examples import read_marked
from annotator.guideline.touching import touched_by
from annotator.projects.models import Project
from models_engine.method.consistency import strong_doubts, varying_strings
from models_engine.tagger import Analysis
from models_engine.text.spans import INNER
from tests.platform.nesting.support import BARE, CITY, FLAT, NESTED, add, corpus, marked, switch
from tests.platform.quality.support import answer, review, rule
from tests.platform.test_concordance import search

DEEP = "[ORG [ORG [LOC 北京]大学]医学部]"


@pytest.fixture(autouse=True)
def nested(project):
    switch(project, True)


def names(hits):
    return [hit["text"][hit["start"] : hit["end"]] for hit in hits]


@pytest.mark.parametrize("role", ["corpus", "seed"])
def test_search_finds_each_depth(project, role):
    add(project, DEEP, role=role)
    everything = search(project, page_size=1)
    assert names(everything) == ["北京大学医学部", "北京大学", "北京"]
    assert names(search(project, label="LOC")) == ["北京"]
    assert names(search(project, text="北京大学", tagged="exactly", label="ORG")) == ["北京大学"]
    assert search(project, text="北京", tagged="otherwise") == []
    project.post("fixes/", chosen=[everything[1]["id"]], action="remove")
    assert corpus(project) == ["[ORG [LOC 北京]大学医学部]"]


def tag(text, label="", **more):
    return {"text": text, "action": "tag", "new_label": label, **more}


@pytest.mark.parametrize("is_read", [False, True])
@pytest.mark.parametrize(
    ("before", "fix", "after"),
    [
        (FLAT, tag("北京", "LOC"), NESTED),
        (CITY, tag("北京大学", "ORG"), NESTED),
        (NESTED, {"text": "北京", "action": "remove"}, FLAT),
        (NESTED, {"text": "北京大学", "action": "remove"}, CITY),
        (NESTED, {"label": "LOC", "action": "remove"}, FLAT),
        (
            NESTED,
            {"text": "北京大学", "action": "relabel", "new_label": "PER"},
            "他在[PER [LOC 北京]大学]教书。",
        ),
        (NESTED, tag("北京", "PER"), "他在[ORG [PER 北京]大学]教书。"),
        (NESTED, tag("北京大学", entity="北京大学教"), "他在[ORG [LOC 北京]大学教]书。"),
        ("[ORG [LOC 北]京大学]", tag("北京", "LOC"), "[ORG [LOC 北京]大学]"),
        ("[ORG [LOC 北京大]学]", tag("北京大", entity="北京"), "[ORG [LOC 北京]大学]"),
        (
            "[ORG 北京大学]医学部",
            tag("北京大学医学部", "ORG", spare=["北京大学"]),
            "[ORG [ORG 北京大学]医学部]",
        ),
        (
            "[LOC [ORG 清华]]",
            {"label": "ORG", "action": "relabel", "new_label": "PER"},
            "[LOC [PER 清华]]",
        ),
    ],
)
def test_a_fix_changes_one_span_and_leaves_those_inside_and_around(
    project, is_read, before, fix, after
):
    add(project, before)
    if is_read:
        rule(project, before)
    made = project.post("fixes/", **fix)
    assert corpus(project) == [after]
    project.post(f"fixes/{made['id']}/undo/")
    assert corpus(project) == [before]


def test_a_fix_never_crosses_a_persons_span(project):
    add(project, NESTED, role="seed")
    preview = project.post("fixes/preview/", **tag("大学教", "PER"))
    assert preview["occurrences"]["longer"] == 1


def read_flat(project, student, suggested, given):
    add(project, suggested)
    switch(project, False)
    project.draw()
    answer(student, given)
    switch(project, True)


def test_an_inner_fix_shows_in_work_that_stays_silent_about_the_rest(project, first):
    read_flat(project, first, BARE, FLAT)
    project.post("fixes/", **tag("北京", "LOC"))
    [row] = project.export()
    assert (marked(row), row["unchecked_inner"]) == (NESTED, True)


def test_a_guessed_inner_span_does_not_become_a_persons_when_the_outer_goes(project, first):
    read_flat(project, first, NESTED, FLAT)
    project.post("fixes/", text="北京大学", action="remove")
    assert corpus(project) == [BARE]


@pytest.mark.parametrize(
    ("earlier", "name", "after"),
    [(FLAT, "北京大学", CITY), (CITY, "北京", FLAT), (FLAT, "北京", FLAT)],
)
def test_a_fix_starts_no_dispute_between_a_flat_and_a_nested_answer(
    project, first, second, earlier, name, after
):
    add(project, BARE)
    switch(project, False)
    project.draw(overlap_share=1)
    answer(first, earlier)
    switch(project, True)
    answer(second, NESTED)
    project.post("fixes/", text=name, action="remove")
    assert (corpus(project), review(project, BARE)["status"]) == ([after], "corrected")


def test_an_inner_fix_reaches_an_answer_that_never_saw_it(project, first):
    add(project, FLAT)
    project.draw()
    [work] = first.take()
    project.post("fixes/", **tag("北京", "LOC"))
    first.submit(work, work["spans"])
    assert corpus(project) == [NESTED]


def test_a_ruling_may_show_nested_names_and_touches_those_who_differ(project):
    add(project, "甲" + NESTED, "乙" + FLAT, "丙" + CITY, role="seed")

    def touched(example):
        found = touched_by(Project.objects.get(), text="", example=example)
        return [hit.line.text[0] for hit in found.seed]

    assert touched("[ORG [LOC 北京]大学]") == ["乙", "丙"]
    assert touched("[LOC 北京]") == ["乙"]
    project.post("guideline/rulings/", rule="校名中的地名也标", example="【ORG 【LOC 北京】大学】")
    project.api.let_workers_work()
    assert sorted(work["text"][0] for work in project.take()) == ["丙", "乙"]


def test_a_name_that_is_inner_here_and_untagged_there_is_inconsistent():
    nested, flat = (read_marked(each, ["ORG", "LOC"]) for each in (NESTED, FLAT))
    assert [usage.text for usage in varying_strings([nested, flat])] == ["北京"]
    flat.unchecked_inner = True
    assert varying_strings([nested, flat]) == []


def test_a_model_doubts_a_missing_inner_name_only_where_people_looked_for_one():
    whole, city = read_marked(NESTED, ["ORG", "LOC"]).spans
    sure = Analysis([whole._replace(confidence=0.99), city._replace(confidence=0.99)])
    [doubt] = strong_doubts([whole], sure, shown=[whole])
    assert (doubt.start, doubt.end, doubt.left_as_shown) == (city.start, city.end, True)
    assert list(strong_doubts([whole], sure, [whole], {INNER})) == []


def test_the_consistency_report_learns_from_nested_seeds(project):
    add(project, *(f"{n}号{FLAT if n == 7 else NESTED}" for n in range(100)), role="seed")
    assert project.run("review/consistency/")["folds"] == 5
    [doubt] = project.get("review/consistency/doubts/")["results"]
    assert [span["label"] for span in doubt["preferred"]["spans"]] == ["LOC"]
