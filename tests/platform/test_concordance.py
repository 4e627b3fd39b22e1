from urllib.parse import urlencode

import pytest

from annotator.annotation.models import Item, Revision, SpanFix
from annotator.concordance import fixing, planning, searching
from annotator.corpus.selectors import sentences_of
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.overlays import overlay_rows
from annotator.tagging.services import publish_overlays
from models_engine.text.spans import Span
from tests.platform.support import run_steps
from tests.support.sentences import bare, record

WRONG, RIGHT = "[LOC 申]城博览会今天开幕。", "[LOC 申城]博览会今天开幕。"
WIDEN = {"text": "申城博览会", "action": "tag", "entity": "申城"}


def marked(row, spans="spans"):
    text = row["text"]
    for span in sorted(row[spans], key=lambda span: -span["start"]):
        start, end = span["start"], span["end"]
        text = f"{text[:start]}[{span['label']} {text[start:end]}]{text[end:]}"
    return text


def add(project, *sentences, **options):
    project.add([record(sentence) for sentence in sentences], **options)


def search(project, **query):
    page, hits = project.get(f"search/?{urlencode(query)}"), []
    while True:
        hits += page["results"]
        if not page["next"]:
            return hits
        page = project.api.get(page["next"])


def found(project, **query):
    return [marked(hit) for hit in search(project, **query)]


def corpus(project):
    return [marked(row) for row in project.export()]


def answer(student, sentence):
    [assignment] = student.take(1)
    student.submit(assignment, record(sentence)["spans"])
    return assignment


def refusal(project, path, **body):
    response = project.api.call("POST", project.path + path, body)
    assert response.status_code == 400
    return response.json()["error"]["message"]


@pytest.fixture
def mixed(project, add_member):
    """One sentence answered by a student, one imported, one of the test set, and three unread."""
    add(project, "他在[LOC 南京]工作。")
    project.draw()
    project.student = add_member("s1")
    answer(project.student, "他在[ORG 南京]工作。")
    add(project, "[LOC 南京]下雨，[LOC 南京]降温。", role="seed")
    add(project, "[LOC 南京]很热。", role="test")
    add(project, "[ORG 南京大学]开学。", "南京的[PER 小吴]来了。", "[PER 小吴]去了[LOC 南京]。")
    return project


def test_a_search_narrows_by_label_tagging_student_source_and_set(mixed):
    assert len(found(mixed, text="南京")) == 7
    assert found(mixed, text="南京", label="ORG") == [
        "他在[ORG 南京]工作。",
        "[ORG 南京大学]开学。",
    ]
    assert found(mixed, text="南京", tagged="otherwise") == ["[ORG 南京大学]开学。"]
    assert found(mixed, text="南京", tagged="not") == ["南京的[PER 小吴]来了。"]
    assert found(mixed, student=mixed.student.member_id) == ["他在[ORG 南京]工作。"]
    assert found(mixed, text="南京", set="test") == ["[LOC 南京]很热。"]
    assert len(found(mixed, text="南京", set="corpus")) == 3
    assert len(found(mixed, text="南京", source="import")) == 3
    assert len(found(mixed, label="PER", source="suggestion")) == 2
    assert found(mixed, label="PER", source="person") == []


@pytest.mark.parametrize("role", ["seed", "corpus"])
def test_an_entity_that_overlaps_by_one_character_is_found(project, role):
    add(project, "[LOC 南京]市长来了。", "看[LOC 长江]。", "京市[LOC 长江]。", role=role)
    assert found(project, text="京市", label="LOC") == ["[LOC 南京]市长来了。"]
    assert found(project, text="看长", tagged="otherwise") == ["看[LOC 长江]。"]
    assert found(project, text="长", tagged="exactly") == []


@pytest.mark.parametrize("query", [{"text": "南京"}, {"label": "LOC"}, {}])
def test_pages_lose_and_repeat_nothing_however_they_are_cut(mixed, monkeypatch, query):
    whole = search(mixed, **query)
    assert search(mixed, page_size=1, **query) == whole
    monkeypatch.setattr(searching, "PAGE_SECONDS", -1)
    monkeypatch.setattr(searching, "LINES_AT_ONCE", 1)
    assert mixed.get(f"search/?{urlencode(query)}")["next"]
    assert search(mixed, **query) == whole


def test_a_string_is_matched_literally_and_in_its_own_project_only(project, supervisor):
    add(project, "涨了5%，A_b股领先。")
    add(supervisor.new_project(), "涨了6%。")
    counts = [len(found(project, text=text)) for text in ("%", "_", "A_b", "a_b", "5_")]
    assert counts == [1, 1, 1, 0, 0]


def test_a_fix_changes_read_and_unread_sentences_and_undo_restores_them(project):
    add(project, WRONG, role="seed")
    add(project, "去[ORG 申城博览会]看看。", "[ORG 申城博览会组委会]成立。", "申城很大。")
    before = corpus(project)

    preview = project.post("fixes/preview/", **WIDEN, new_label="LOC")
    assert marked(preview["examples"][0], "after") == RIGHT
    assert (preview["occurrences"]["changed"], preview["occurrences"]["longer"]) == (2, 1)
    assert corpus(project) == before

    fix = project.post("fixes/", **WIDEN, new_label="LOC", digest=preview["digest"])
    assert corpus(project) == [RIGHT, "去[LOC 申城]博览会看看。", *before[2:]]
    assert found(project, label="LOC", source="partly-checked") == ["去[LOC 申城]博览会看看。"]
    assert not fix["summary"]["touches_evaluation"]

    assert project.post(f"fixes/{fix['id']}/undo/")["kept"] == 0
    assert corpus(project) == before
    assert Revision.objects.filter(kind="edit", withdrawn=True).count() == 1


def test_a_name_can_grow_beyond_the_string_and_keeps_its_label(project):
    add(project, WRONG, "[PER 申]先生到了。", "申城很大。", role="seed")
    fix = project.post("fixes/", text="申", action="tag", entity="申城")
    assert corpus(project) == [RIGHT, "[PER 申]先生到了。", "申城很大。"]
    outcomes = fix["summary"]["occurrences"]
    assert (outcomes["changed"], outcomes["unfit"], outcomes["no_label"]) == (1, 1, 1)


def test_only_chosen_occurrences_are_relabelled_or_removed(mixed):
    first, second = search(mixed, text="南京", set="seed", source="import")
    mixed.post("fixes/", text="南京", action="relabel", new_label="PER", chosen=[second["id"]])
    mixed.post("fixes/", text="南京", action="remove", chosen=[first["id"]])
    mixed.post("fixes/", text="南京", action="remove", source="model")
    assert corpus(mixed) == [
        "他在[ORG 南京]工作。",
        "南京下雨，[PER 南京]降温。",
        "[LOC 南京]很热。",
        "[ORG 南京大学]开学。",
        "南京的[PER 小吴]来了。",
        "[PER 小吴]去了南京。",
    ]
    assert "nothing" in refusal(mixed, "fixes/", text="南京", action="remove", chosen=[])


def test_a_fix_in_the_test_set_says_so_and_scores_follow(mixed):
    run_steps()
    fix = mixed.post("fixes/", text="南京", action="remove", set="test")
    assert fix["summary"]["touches_evaluation"]
    assert fix["summary"]["sentences"]["test"] == 1
    assert Job.objects.filter(kind="score", state="queued").exists()


@pytest.mark.parametrize(
    ("second", "status"),
    [(RIGHT, "corrected"), ("[LOC 申城]博览会[PER 今天]开幕。", "disputed")],
)
def test_a_fix_ends_a_dispute_only_if_nothing_else_is_disputed(project, add_member, second, status):
    add(project, WRONG)
    project.draw(overlap_share=1)
    answer(add_member("s1"), WRONG)
    answer(add_member("s2"), second)
    project.api.call("POST", project.path + "fixes/", WIDEN)
    assert Item.objects.get().status == status


@pytest.mark.parametrize(("later", "status"), [(RIGHT, "corrected"), (WRONG, "disputed")])
def test_a_fix_does_not_hide_an_answer_that_comes_after_it(project, add_member, later, status):
    add(project, WRONG)
    project.draw(overlap_share=1)
    answer(add_member("s1"), WRONG)
    project.post("fixes/", **WIDEN)
    answer(add_member("s2"), later)
    assert Item.objects.get().status == status


def test_a_fix_does_not_keep_the_answer_of_a_student_who_is_left_out(project, add_member):
    add(project, WRONG)
    project.draw()
    answer(student := add_member("s1"), WRONG)
    project.post("fixes/", **WIDEN)
    project.api.patch(f"{project.path}members/{student.member_id}/", left_out=True)
    run_steps()
    assert Item.objects.get().status == "open"
    answer(add_member("s2"), "申城博览会今天开幕。")
    assert corpus(project) == ["申城博览会今天开幕。"]


def test_students_see_a_fix_and_their_later_work_outlasts_its_undo(project, add_member):
    add(project, WRONG, role="seed")
    add(project, "去[LOC 申]城博览会。")
    project.run("search/queue/", text="申城")
    fix = project.post("fixes/", **WIDEN)
    student = add_member("s1")
    for assignment in student.take():
        student.submit(assignment, bare(assignment["spans"]))
    assert project.post(f"fixes/{fix['id']}/undo/")["kept"] == 2
    assert corpus(project) == [RIGHT, "去[LOC 申城]博览会。"]


def test_a_preview_counts_sentences_that_are_open_at_a_desk(project, add_member):
    add(project, WRONG)
    project.draw()
    add_member("s1").take()
    assert project.post("fixes/preview/", **WIDEN)["at_desks"] == 1


def test_fixes_of_one_sentence_are_undone_in_reverse_order(project):
    add(project, WRONG, role="seed")
    first = project.post("fixes/", **WIDEN)
    second = project.post("fixes/", text="今天", action="tag", new_label="PER")
    assert "今天" in refusal(project, f"fixes/{first['id']}/undo/")
    for fix in (second, first, first):
        project.post(f"fixes/{fix['id']}/undo/")
    assert corpus(project) == [WRONG]


def test_a_fix_is_refused_when_the_text_has_changed_since_its_preview(project):
    add(project, WRONG, role="seed")
    digest = project.post("fixes/preview/", **WIDEN)["digest"]
    add(project, "去[LOC 申]城博览会。")
    assert "Preview again" in refusal(project, "fixes/", **WIDEN, digest=digest)


def test_a_fix_that_is_too_large_or_fails_midway_stores_nothing(mixed, monkeypatch):
    change = {"text": "南京", "action": "remove"}
    for limit in ("MOST_OCCURRENCES", "MOST_REVISIONS"):
        with monkeypatch.context() as patch:
            patch.setattr(planning, limit, 2)
            assert "Narrow" in refusal(mixed, "fixes/", **change)
    monkeypatch.setattr(fixing, "settle_and_grade", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        mixed.post("fixes/", **change)
    assert not SpanFix.objects.exists()
    assert not Revision.objects.filter(kind="edit").exists()


def test_queuing_makes_a_new_seed_batch_and_holds_back_test_text(mixed, add_member):
    add(mixed, "南京很熱。")
    student, other = add_member("s2"), add_member("s3")
    result = mixed.run("search/queue/", text="南京", note="再看一遍", member=student.member_id)
    assert result == {"again": 2, "new": 3, "held_back": 2, "batch": 3}
    assert other.take() == []
    work = student.take()
    assert [row["note"] for row in work] == ["再看一遍"] * 5
    assert not any("南京很" in row["text"] for row in work)


def test_students_can_neither_search_nor_fix(mixed):
    call = mixed.student.api.call
    assert call("GET", mixed.path + "search/?text=南京").status_code == 403
    for path in ("fixes/", "fixes/preview/", "search/queue/"):
        assert call("POST", mixed.path + path, WIDEN).status_code == 403


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        ("?text=x&cursor=1", "cursor"),
        ("?label=NONE", "not one of"),
        ("fix/?text=南京&action=tag&entity=北京", "exactly once"),
        ("fix/?text=南京&action=remove&chosen=x", "Choose again"),
        ("queue/?student=999", "no member"),
    ],
)
def test_a_page_names_what_is_wrong_with_its_address(project, address, problem):
    response = project.api.call("GET", f"/projects/{project.id}/search/{address}")
    assert problem in response.content.decode()


def test_a_search_by_label_finds_what_only_the_neural_tagger_has_tagged(supervisor):
    project = supervisor.new_project(labels=["官"])
    project.add(["丞相来了。"])
    stored = Project.objects.get(pk=project.id)
    facts = {"job": Job.objects.first(), "seed_sentences": 0, "seed_characters": 0}
    version = stored.versions.create(number=1, engine="neural", path="models/1", **facts)
    [row] = overlay_rows(version, [(sentences_of(stored).get(), [Span(0, 2, "官", 0.9)])])
    row.save()
    publish_overlays(
        stored, [{"version": version.pk, "source": version.name, "beaten_uploads": []}]
    )
    assert found(project, label="官") == corpus(project) == ["[官 丞相]来了。"]
