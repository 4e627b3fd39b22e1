"""What a project starts from: the rules' labels, patterns and lists of names."""

import shutil

import pytest

from annotator.projects.models import Project
from annotator.tagging import listed, taggers
from annotator.tagging.listed import listed_spans
from annotator.tagging.rule_settings import settings_of
from models_engine.text.records import HELD_BACK
from tests.platform.quality.support import offered
from tests.platform.support import run_steps
from tests.platform.test_concordance import corpus, marked
from tests.support.tales import tale

TEXT = "记者赵晓岚昨天在南京读《红楼梦》。"
RUNAWAY = {"text": "(哈|哈哈)+$", "label": "书名", "is_regex": True}


@pytest.fixture
def project(supervisor):
    labels = ["人物", {"name": "B", "title": "地點"}, "时间", "书名"]
    project = supervisor.new_project(labels=labels)
    project.add([TEXT])
    return project


def highlights(project):
    run_steps()
    return corpus(project)[0]


def at_the_desk(project, text):
    [spans] = listed_spans(Project.objects.get(pk=project.id), [text])
    return " ".join(f"{text[span.start : span.end]}/{span.label}" for span in spans)


def upload(project, words, **options):
    file = ("list.txt", "\r\n".join(words).encode("utf-8-sig"))
    return project.api.call("POST", project.path + "word-lists/", options, file)


def test_the_rules_labels_are_proposed_and_can_be_changed_and_put_back(project):
    proposed = "记者[人物 赵晓岚][时间 昨天]在[B 南京]读《红楼梦》。"
    assert highlights(project) == proposed
    path = project.path + "rule-labels/"
    rows = project.api.patch(path, labels={"day": None, "position": "人物"})
    assert {"type": "day", "label": None, "proposed": "时间"} in rows
    assert highlights(project) == "[人物 记者][人物 赵晓岚]昨天在[B 南京]读《红楼梦》。"
    rows = project.api.patch(path, labels={"organisation": "B", "school": None})
    labels = {row["type"]: row["label"] for row in rows}
    assert (labels["company"], labels["school"], labels["day"]) == ("B", None, None)
    for labels in ({"day": "nothing"}, {"nothing": "时间"}):
        assert project.api.call("PATCH", path, {"labels": labels}).status_code == 400
    project.api.delete(path)
    assert highlights(project) == proposed


def test_an_offered_pattern_highlights_until_it_or_its_label_goes(project):
    [useful] = project.get("offered-patterns/")
    added = project.post("patterns/", **useful)
    assert "《[书名 红楼梦]》" in highlights(project)
    assert at_the_desk(project, "《诗》") == "诗/书名"
    assert project.get("offered-patterns/") == []
    assert project.api.call("POST", project.path + "patterns/", useful).status_code == 400
    label = f"{project.path}labels/{project.get('labels/')[-1]['id']}/"
    project.api.patch(label, archived=True)
    assert at_the_desk(project, "《诗》") == ""
    project.api.patch(label, archived=False)
    project.api.delete(f"{project.path}patterns/{added['id']}/")
    assert "书名" not in highlights(project) + at_the_desk(project, "《诗》")


def test_a_preview_counts_matches_and_never_shows_dev_or_test_text(project):
    project.add(["又读《红楼梦》和《诗》。", "《秘本》第１回。"])
    for role in ("dev", "test"):
        spans = [{"start": 0, "end": 4, "label": "书名"}]
        project.add([{"text": f"《秘本》第{len(role) - 2}回。", "spans": spans}], role=role)
    preview = project.post("pattern-previews/", text="《...》")
    assert (preview["matches"], preview["distinct"]) == (3, 2)
    assert [(n["text"], n["count"]) for n in preview["names"]] == [("《红楼梦》", 2), ("《诗》", 1)]


def test_a_slow_pattern_is_refused_and_later_text_cannot_make_one_hang(project):
    added = project.post("patterns/", **RUNAWAY)
    project.add(["哈" * 80 + "！"])
    assert at_the_desk(project, "哈" * 80 + "！") == ""
    project.api.delete(f"{project.path}patterns/{added['id']}/")
    for route in ("pattern-previews/", "patterns/"):
        error = project.api.call("POST", project.path + route, RUNAWAY).json()["error"]
        assert "takes too long" in error["message"]


@pytest.fixture
def small_dictionary(project):
    """The built-in one takes seconds to compile with each list."""
    upload(project, ["我们"], replaces_default=True)


def test_a_bare_list_gets_a_label_or_a_question(project, small_dictionary):
    assert upload(project, ["赵晓岚", "王建国", "欧阳文澜"]).json()["label"] == "人物"
    question = upload(project, ["玄德", "云计算"]).json()["error"]["message"]
    assert "人物, B, 时间, 书名" in question
    assert upload(project, ["云计算"], ordinary=True).json()["names"] == 0
    assert upload(project, ["云计算 30 n"]).json()["names"] == 0
    assert at_the_desk(project, "欧阳文澜学云计算") == "欧阳文澜/人物"


def test_lists_cost_one_query_and_no_reading_and_outlive_their_compiled_form(
    project, small_dictionary, django_assert_num_queries, monkeypatch, settings
):
    upload(project, ["玄德", "云长"], label="人物")
    newer = upload(project, ["云长\t书名"]).json()
    row, text = Project.objects.get(pk=project.id), "玄德与云长"
    with monkeypatch.context() as patch:
        patch.setattr("annotator.tagging.list_files.read_word_list", None)
        assert len(taggers.tagger_of(row, None).tag([text])[0]) == 2
        with django_assert_num_queries(1):
            assert len(listed_spans(row, [text])[0]) == 2
    assert len(list(settings.HOME.glob("uploads/*.compiled/lexicon-*"))) == 1
    listed._names.cache_clear()
    for folder in settings.HOME.glob("uploads/*.compiled"):
        shutil.rmtree(folder)  # As after a restore.
    assert at_the_desk(project, text) == "玄德/人物 云长/书名"
    project.api.delete(f"{project.path}word-lists/{newer['id']}/")
    assert at_the_desk(project, text) == "玄德/人物 云长/人物"


def test_a_list_is_not_taken_for_an_earlier_one_that_had_its_id(project, small_dictionary):
    row = Project.objects.get(pk=project.id)
    for name in ("玄德", "云长"):
        row.word_lists.all().delete()  # As a restore does, which then stores rows by their ids.
        upload(project, [name], label="人物")
        row.word_lists.update(id=10**6)
        [[span]] = taggers.tagger_of(row, None).tag(["玄德与云长"])
        assert "玄德与云长"[span.start : span.end] == name


def learnt(project):
    run_steps()
    return set(settings_of(Project.objects.get(pk=project.id)).survey.get("names", ()))


def test_names_are_learnt_before_the_first_highlights_and_from_later_files(supervisor):
    project = supervisor.new_project()
    project.add(["只见碧岫手持松涧所赠的宝剑", *tale("碧岫")])
    assert [job["kind"] for job in project.get("jobs/")["results"]] == ["import"]
    assert corpus(project)[0] == "只见[PER 碧岫]手持松涧所赠的宝剑"
    later = project.add(tale("松涧"))
    assert highlights(project) == "只见[PER 碧岫]手持[PER 松涧]所赠的宝剑"
    project.api.delete(f"{project.path}imports/{later['import']}/")
    assert "松涧" not in learnt(project)


def test_no_name_is_learnt_from_text_that_is_or_becomes_dev_or_test(supervisor):
    project = supervisor.new_project()
    project.add([{"text": text, "spans": []} for text in tale("松涧")], role="test")
    assert learnt(project) == set()
    project.add(tale("碧岫") + tale("松涧"))
    assert learnt(project) >= {"碧岫"} and "松涧" not in learnt(project)
    project.run("evaluation-sets/", purpose="dev", characters=10**6)
    assert learnt(project) == set()


def test_a_first_file_teaches_nothing_that_it_holds_back(supervisor):
    project = supervisor.new_project()
    marked = {"松涧": HELD_BACK, "烟霞": "test", "碧岫": "seed"}
    rows = [
        {"text": text, "spans": [], "provenance": {"set": name_of_set}}
        for name, name_of_set in marked.items()
        for text in tale(name)
    ]
    project.add(rows, role="seed")
    assert learnt(project) & set(marked) == {"碧岫"}


def test_a_name_list_acts_at_the_desk_on_work_that_is_held_already(project, small_dictionary):
    project.add(["众人见碧岫来。"])
    project.draw()
    assert offered(project, "众人见碧岫来。")["spans"] == []
    upload(project, ["碧岫"], label="书名")
    assert marked(offered(project, "众人见碧岫来。")) == "众人见[书名 碧岫]来。"
