from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.annotation.splits import teaching_items
from annotator.corpus.selectors import blocks_of, withdrawn_ids
from annotator.projects.models import Project
from annotator.training.run import StoredText
from tests.platform.documents.support import correct_all, give, ids_of, sentences, story
from tests.platform.support import run_steps

STORIES = [
    story("甲", 作者="羅貫中", year=1522, domain="小说"),
    story("乙", 作者="罗贯中", tags=["演义", "明"]),
    story("丙", hero="李四", 作者="罗贯中之友"),
]


@pytest.fixture
def ids(project):
    project.add(STORIES, "书.jsonl")
    return ids_of(project)


def found(project, **query):
    page = project.get(f"documents/?{urlencode(query)}")
    assert page["count"] == len(page["results"])
    return "".join(row["name"] for row in page["results"])


def test_the_list_gives_size_share_checked_and_who_has_it(project, first, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 20)
    lines = sentences(story("长"))
    project.add("\n".join(lines).encode(), "长.txt")
    project.add([story("短", 1)])
    give(project, ["长.txt"], first)
    correct_all(first, 3)
    long, short = project.get("documents/")["results"]
    assert (long["characters"], long["sentences"]) == (len("".join(lines)), 6)
    assert (long["checked_share"], long["member"]) == (
        0.5,
        {"id": first.member_id, "name": "first"},
    )
    assert (short["checked_share"], short["member"], short["given_out"]) == (0, None, False)
    assert found(project, member=first.member_id) == "长.txt"


def test_documents_are_found_by_name_and_metadata_in_either_script(project, ids):
    assert found(project, search="乙") == "乙"
    assert found(project, search="贯中") == found(project, search="书.json") == "甲乙丙"
    assert found(project, search="作者") == found(project, search="u7f57") == ""
    assert found(project, key="作者", value="罗贯中") == "甲乙"
    assert found(project, key="year") == found(project, value="1522") == "甲"
    assert found(project, key="tags", value="明", search="贯") == "乙"
    page = project.api.call("GET", f"/{project.path}documents/?key=year&withdrawn=&member=")
    assert [row["name"] for row in page.context["rows"]] == ["甲"]


def test_a_page_of_the_list_reads_only_its_own_rows(project):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            project.get("documents/?page_size=3")
        return [query["sql"] for query in captured]

    project.add(STORIES)
    few = queries()
    project.add([story(f"第{number}篇", 1) for number in range(200)])
    many = queries()
    assert len(many) == len(few)
    for query in many if connection.vendor == "sqlite" else ():
        if "corpus_document" in query:
            with connection.cursor() as cursor:
                plan = str(cursor.execute(f"EXPLAIN QUERY PLAN {query}").fetchall())
            assert "INDEX document" in plan, plan
            assert "TEMP B-TREE" not in plan, plan


def test_a_new_name_and_metadata_reach_the_export_and_the_domains(project, ids):
    give(project, "甲")
    correct_all(project, 2)
    path = f"{project.path}documents/{ids['甲']}/"
    project.api.patch(path, name="三国", meta={"year": None, "domain": "史", "卷": 1})
    [record, *_] = records = project.export(domains=["史"])
    assert (len(records), record["document"]) == (6, "三国")
    assert record["meta"] == {"title": "甲", "作者": "羅貫中", "domain": "史", "卷": 1}
    for bad in ({"name": " "}, {"meta": {"": 1}}, {"meta": {"a": ["\x00"]}}, {"meta": [1]}):
        assert project.api.call("PATCH", path, bad).status_code == 400


def test_a_withdrawn_document_is_nowhere_and_comes_back_with_all_its_work(project, ids, first):
    stored = Project.objects.get(pk=project.id)
    give(project, "甲", first)
    done = correct_all(first, 2)
    late, _ = first.take(2)
    before = project.export()

    assert project.post("documents/withdrawals/", documents=[ids["甲"]]) == {"changed": 1}
    run_steps()
    assert first.take() == []
    assert first.get("my-progress/")["waiting"] == 0
    assert first.submit(late, [])["revision"]
    assert project.export() == before[6:]
    assert not teaching_items(stored).exists()
    raw = StoredText([blocks_of(stored).values_list("pk", flat=True)], withdrawn_ids(stored))
    assert raw.shard(0) == sentences(*STORIES[1:])
    assert (found(project, withdrawn=True), found(project, withdrawn=False)) == ("甲", "乙丙")
    progress = project.get("progress/")
    assert (progress["corpus"]["sentences"], progress["batches"][0]["sentences"]) == (12, 0)
    refused = project.api.call("POST", f"{project.path}seed-sets/", {"documents": [ids["甲"]]})
    assert refused.status_code == 400

    project.api.patch(f"{project.path}documents/{ids['甲']}/", withdrawn=False)
    assert [*done, late["text"], *correct_all(first)] == sentences(STORIES[0])
    assert project.export()[:2] == before[:2]
    assert teaching_items(stored).count() == 6


@pytest.mark.parametrize("strategy", ["random", "selected"])
def test_nothing_is_drawn_from_a_withdrawn_document(project, ids, strategy):
    project.post("documents/withdrawals/", documents=[ids["甲"], ids["乙"]])
    assert project.draw(strategy=strategy)["sentences"] == 6


def test_withdrawing_a_reprint_leaves_the_original_teaching(project):
    project.add([story("甲"), story("甲", 7) | {"title": "重印"}])
    give(project, ["甲", "重印"])
    correct_all(project)
    project.post("documents/withdrawals/", documents=[ids_of(project)["重印"]])
    assert teaching_items(Project.objects.get(pk=project.id)).count() == 6


def test_names_of_a_withdrawn_document_are_not_remembered(project, first):
    project.add([{"text": "阿斗喵来了。", "title": "甲"}, {"text": "又见阿斗喵。", "title": "乙"}])
    give(project, "甲乙", first)
    first.submit(first.take(1)[0], [{"start": 0, "end": 3, "label": "ORG"}])
    assert "ORG" in [span["label"] for span in first.take(1)[0]["spans"]]
    project.post("documents/withdrawals/", documents=[ids_of(project)["甲"]])
    assert "ORG" not in [span["label"] for span in first.take(1)[0]["spans"]]


def test_another_projects_documents_are_out_of_reach(project, ids, supervisor):
    other = supervisor.new_project(name="另一个")
    for path in ("documents/withdrawals/", "seed-sets/"):
        assert (
            other.api.call("POST", other.path + path, {"documents": [ids["甲"]]}).status_code == 400
        )
    assert other.api.call("PATCH", f"{other.path}documents/{ids['甲']}/", {}).status_code == 404
