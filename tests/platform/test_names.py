import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.jobs.models import Job
from annotator.names import counting, following, selectors
from annotator.names.models import Appearance
from annotator.projects.models import Project
from tests.platform.support import listed_names, names_in
from tests.platform.test_entities import STORY, sentence_ids, tagged


def agreed(project):
    """The names, once they have been checked against the export."""
    names = listed_names(project)
    assert names == names_in(project.export())
    return names


def texts(project, query=""):
    return [name["text"] for name in project.get(f"names/?{query}")["results"]]


@pytest.fixture
def story(project):
    project.add(STORY)
    return project


def test_names_are_sorted_filtered_and_paged(story):
    story.post("fixes/", text="张辽", action="tag", new_label="PER")
    assert texts(story)[:2] == ["张辽", "丞相"]
    assert texts(story, "order=checked")[::5] == ["丞相", "张辽"]
    assert sorted(texts(story, "order=documents")[:2]) == ["丞相", "张辽"]
    assert texts(story, "label=LOC") == ["孔明"]
    assert sorted(texts(story, "search=葛&label=PER")) == ["諸葛亮", "诸葛亮"]
    assert [texts(story, f"search={part}") for part in ("辽", "诸葛亮", "诸葛明")] == [
        ["张辽"],
        ["诸葛亮"],
        [],
    ]
    page = story.get("names/?page_size=4")
    assert (page["count"], len(story.api.get(page["next"])["results"])) == (6, 2)
    documents = story.get(f"names/{page['results'][0]['id']}/documents/")["results"]
    assert [(document["name"], document["count"]) for document in documents] == [
        ("上", 2),
        ("下", 1),
    ]


def test_the_counts_follow_work_fixes_mends_labels_and_withdrawals(story, first):
    assert agreed(story)["张辽", "PER"] == (3, 0, 2)
    fix = story.post("fixes/", text="张辽", action="relabel", new_label="ORG")
    assert agreed(story)["张辽", "ORG"] == (3, 3, 2)
    story.post(f"fixes/{fix['id']}/undo/")
    assert ("张辽", "ORG") not in agreed(story)
    story.post(f"review/sentences/{sentence_ids(story)[4]}/mending/", lines="諸葛\n亮去了。")
    assert ("諸葛亮", "PER") not in agreed(story)
    story.draw()
    work = next(each for each in first.take() if each["text"] == "丞相又见张辽。")
    first.submit(work, work["spans"][:1])
    assert (agreed(story)["张辽", "PER"], agreed(story)["丞相", "PER"]) == ((2, 0, 1), (2, 1, 2))
    label = story.get("labels/")[1]
    story.api.patch(f"{story.path}labels/{label['id']}/", archived=True)
    assert ("孔明", "LOC") not in agreed(story)
    document = story.get("documents/")["results"][0]["id"]
    for withdrawn, count in ((True, 1), (False, 2)):
        story.post("documents/withdrawals/", documents=[document], withdrawn=withdrawn)
        assert agreed(story)["丞相", "PER"] == (count, 1, count)
        assert len(story.get("search/?text=丞相")["results"]) == count


def test_the_counts_follow_imports_their_undoing_and_new_layers(story):
    before = agreed(story)
    answers = story.add([tagged("[ORG 孔明]见张辽。"), tagged("[ORG 孔明]走了。")], role="seed")
    assert agreed(story)["孔明", "ORG"] == (2, 2, 2)
    story.api.finish(story.api.delete(f"{story.path}imports/{answers['import']}/"))
    assert agreed(story) == before
    assert sum(Appearance.objects.values_list("count", flat=True)) == 9
    story.add("他们到了莫须有之乡。".encode(), "raw.txt")
    assert ("莫须有之乡", "LOC") not in agreed(story)
    story.api.ok(
        "POST", story.path + "word-lists/", {"label": "LOC"}, ("a.txt", "莫须有之乡".encode())
    )
    story.api.let_workers_work()
    assert agreed(story)["莫须有之乡", "LOC"] == (1, 0, 1)


def test_a_long_document_counts_once_and_nested_names_count_too(supervisor, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 20)
    monkeypatch.setattr("annotator.corpus.services.BLOCK_SENTENCES", 1)
    project = supervisor.new_project(nested=True)
    project.add([tagged(f"第{n}次去[ORG [LOC 北京]大学]。") for n in range(6)])
    assert agreed(project) == {("北京大学", "ORG"): (6, 0, 1), ("北京", "LOC"): (6, 0, 1)}


@pytest.mark.parametrize("at_once", [1, 1_000])
def test_what_another_has_counted_meanwhile_is_not_added_twice(story, monkeypatch, at_once):
    monkeypatch.setattr(counting, "_CHANGES_AT_ONCE", at_once)
    read = counting.mentions_now

    def overtaken(*place):
        found = read(*place)
        once.undo()
        story.post("fixes/", text="张辽", action="remove")
        counting.catch_up(Project.objects.get())
        return found

    with pytest.MonkeyPatch.context() as once:
        once.setattr(counting, "mentions_now", overtaken)
        story.get("names/")
    assert ("张辽", "PER") not in agreed(story)


def test_disagreements_are_where_people_tag_a_name_otherwise(project, first, second):
    project.add(
        [
            *(tagged(f"{verb}[LOC 南京]。") for verb in "去在"),
            *map(
                tagged,
                ("[ORG 南京]胜了。", "[PER 王]到南京。", "[LOC 南]京和王国。", "[ORG 南京大学]。"),
            ),
        ],
        role="seed",
    )
    project.add([tagged("[PER 李四]见[PER 张三]。")])
    project.draw(overlap_share=1)
    for student, kept in ((first, 2), (second, 1)):
        [work] = student.take()
        student.submit(work, work["spans"][:kept])
    names = project.get("names/?order=disagreements")["results"]
    found = {(n["text"], n["label"]): n["disagreements"] for n in names if n["disagreements"]}
    assert found == {("南京", "ORG"): 4, ("南京", "LOC"): 3, ("张三", "PER"): 1}
    project.post("fixes/", text="南京", action="tag", new_label="LOC")
    assert project.get("names/?search=南京&label=LOC")["results"][0]["disagreements"] == 0


def test_a_large_project_is_counted_by_a_job_in_short_steps(project, monkeypatch):
    for name in ("_QUICK_TO_COUNT", "_QUICK_TO_COMPARE", "_STEP_SECONDS"):
        monkeypatch.setattr(following, name, -1)
    monkeypatch.setattr(counting, "_BLOCKS_AT_ONCE", 1)
    monkeypatch.setattr("annotator.corpus.services.BLOCK_SENTENCES", 1)
    project.add(STORY)
    project.api.let_workers_work()
    assert Job.objects.get(kind="count-names").result == {"names": 6}
    assert not counting.is_behind(Project.objects.get())
    agreed(project)


def test_the_page_reads_no_sentence_and_sorts_nothing(story):
    story.get("names/")
    with CaptureQueriesContext(connection) as queries:
        assert "张辽" in story.api.call("GET", f"/{story.path}names/").content.decode()
    assert not [q["sql"] for q in queries if "corpus_sentence" in q["sql"] or "COUNT(" in q["sql"]]
    asked = [*({"order": order} for order in selectors.Order), {"label": "PER"}]
    for query in asked if connection.vendor == "sqlite" else ():
        plan = selectors.listed(Project.objects.get(), **query)[:50].explain()
        assert "USING INDEX" in plan and "TEMP B-TREE" not in plan, query
    if connection.vendor == "sqlite":
        plan = selectors.listed(Project.objects.get(), search="张", label="PER")[:50].explain()
        assert "names_by_piece" in plan and "INTEGER PRIMARY KEY" in plan and "SCAN" not in plan


def test_likely_names_are_proposed_until_they_are_tagged_or_dismissed(project):
    verbs = (
        "曰：“善。”",
        "大喜，遂引兵回。",
        "笑曰：“不妨。”",
        "问曰：“何也？”",
        "大惊，急问其故。",
        "从之。",
    )
    lines = [
        f"{lead}{name}{verb}"
        for name in ("孔明", "云长")
        for verb in verbs
        for lead in ("", "次日，")
    ]
    project.add([tagged("[LOC 荆州]已失。"), *({"text": line, "spans": []} for line in lines)])
    project.run("names/proposals/")
    proposed = {row["text"]: row for row in project.get("names/proposals/")["results"]}
    assert (proposed["孔明"]["label"], proposed["孔明"]["count"]) == ("PER", 12)
    project.post("fixes/", text="孔明", action="tag", new_label="PER")
    project.api.patch(f"{project.path}names/proposals/{proposed['云长']['id']}/", dismissed=True)
    project.run("names/proposals/")
    assert not {"孔明", "云长"} & {
        row["text"] for row in project.get("names/proposals/")["results"]
    }
