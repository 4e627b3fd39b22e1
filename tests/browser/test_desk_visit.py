"""What surrounds the editing: practice, history, skipping, time, languages, accessibility."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol
from tests.browser.support import AXE, log_in
from tests.support.sentences import bare, demo_sentences, record
from tests.support.services import require


@pytest.fixture(scope="module")
def student(server):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add(demo_sentences()[:60])
    project.draw()
    return enrol(server, project, "visiting")


@pytest.fixture(scope="module")
def cookies(server, browser, student):
    with browser.new_context() as context:
        log_in(context.new_page(), server.url, student.username, student.password)
        return context.cookies()


@pytest.fixture
def new_desk(server, new_context, student, cookies):
    def make(**options):
        context = new_context(**options)
        context.add_cookies(cookies)
        return Desk(context.new_page(), server.url, student)

    return make


def latest(student):
    return student.get("my-work/")["results"][0]


def test_a_first_visit_teaches_the_keys_once_and_submits_nothing(new_desk, student):
    student.api.patch("me/", practice_done=False)
    before = student.get("my-work/")["count"]
    desk = new_desk().open()
    desk.press("Enter Enter")
    expect(desk.page.locator("#practice-step")).to_have_text("Practice 2 of 7")
    expect(desk.page.locator("#message")).to_contain_text("Not quite")
    with desk.page.expect_response(lambda response: response.request.method == "PATCH"):
        desk.press("1 Enter d Enter r Enter ArrowDown x Enter Space Enter w f Enter")
    assert student.get("my-work/")["count"] == before
    assert desk.open().text == student.take(0)[0]["text"]


def test_earlier_work_can_be_revised_in_this_visit_and_the_next(new_desk, student):
    desk = new_desk().open()
    first = desk.text
    desk.button("Accept")
    second = desk.text
    desk.is_saved()
    desk.open().press("b")
    expect(desk.sentence).to_have_attribute("aria-label", first)
    desk.drag(1.1, 2.9)
    desk.press("3 n")
    expect(desk.page.locator("#message")).to_contain_text("Press Enter to keep")
    revised = record(desk.marked)["spans"]
    desk.press("Enter")
    assert desk.text == second
    desk.is_saved()
    assert bare(latest(student)["spans"]) == revised
    assert {"start": 1, "end": 3, "label": "ORG"} in revised

    revision = latest(student)["revision"]
    desk.press("b Enter")
    desk.is_saved()
    assert latest(student)["revision"] == revision


def test_revising_goes_on_after_a_reload_with_or_without_edits(new_desk):
    desk = new_desk().open()
    first = desk.text
    desk.press("Enter")
    second = desk.text
    desk.is_saved()
    for leave, edits in (("Escape", True), ("n", False)):
        desk.press("b")
        if edits:
            desk.click(1, "Control")
        desk.has_written()
        desk.page.reload()
        expect(desk.sentence).to_have_attribute("aria-label", first)
        if edits:
            desk.press(leave)
            expect(desk.page.locator("#message")).to_contain_text("Press Enter to keep")
            desk.press("z")
        desk.press(leave)
        expect(desk.sentence).to_have_attribute("aria-label", second)


def test_the_practice_goes_on_in_the_other_language(new_desk):
    desk = new_desk().open()
    desk.press("?")
    desk.button("Do the practice again")
    expect(desk.page.locator("#practice-step")).to_have_text("Practice 1 of 7")
    desk.press("Enter 1 Enter")
    desk.button("中文")
    expect(desk.page.locator("#practice-step")).to_have_text(re.compile("练习.*3"))


def test_a_skip_needs_a_reason_and_can_be_taken_back_from_the_personal_page(new_desk, student):
    desk = new_desk().open()
    text = desk.text
    desk.press("k Enter")
    expect(desk.page.get_by_role("dialog")).to_be_visible()
    desk.press("2 Enter")
    expect(desk.sentence).not_to_have_attribute("aria-label", text)
    desk.ready().is_saved()
    desk.page.click("#today")
    row = desk.page.locator("tr", has_text="Skipped: The text is unreadable")
    row.get_by_role("link", name="Revise").click()
    expect(desk.sentence).to_have_attribute("aria-label", text)
    desk.press("Shift+K")
    desk.is_saved()
    row = latest(student)
    assert (row["text"], row["state"], row["flag"]) == (text, "submitted", None)


def test_going_over_a_flagged_sentence_leaves_the_flag_and_a_new_reason_is_kept(new_desk, student):
    desk = new_desk().open()
    text = desk.text
    desk.press("k 1 Enter")
    expect(desk.sentence).not_to_have_attribute("aria-label", text)
    desk.ready().press("b")
    expect(desk.page.get_by_text("You skipped this sentence")).to_be_visible()
    desk.press("Enter")
    desk.is_saved()
    assert (latest(student)["state"], latest(student)["flag"]["reason"]) == ("skipped", "bad_split")
    desk.press("b k 2 Enter")
    expect(desk.sentence).not_to_have_attribute("aria-label", text)
    desk.ready().is_saved()
    assert latest(student)["flag"]["reason"] == "unreadable"


def test_a_student_is_told_when_a_reviewers_tags_count_instead(server, new_desk, student):
    desk = new_desk().open()
    text = desk.text
    desk.press("Enter")
    desk.is_saved()
    project = student.seen_by(server.supervisor)
    [hit] = project.get(f"search/?text={text}")["results"]
    path = f"review/sentences/{hit['sentence']}/"
    project.api.put(project.path + path, spans=[], base_revision=project.get(path)["base_revision"])
    desk.press("b")
    desk.click(1, "Control")
    desk.press("3 Enter")
    expect(desk.page.locator("#receipts")).to_contain_text("A reviewer has decided this sentence")


def test_time_before_a_reload_and_before_a_skip_is_booked(new_desk, student):
    desk = new_desk()
    desk.page.clock.install()
    before = student.get("my-progress/")["active_ms"]
    text = desk.open().text
    desk.page.clock.fast_forward(25_000)
    desk.page.reload()
    assert desk.ready().text == text
    desk.page.clock.fast_forward(25_000)
    desk.press("k 3 Enter")
    expect(desk.sentence).not_to_have_attribute("aria-label", text)
    desk.is_saved()
    assert student.get("my-progress/")["active_ms"] - before >= 50_000


def test_a_label_added_meanwhile_reaches_an_open_desk(server, new_context):
    project = server.supervisor.new_project(labels=["PER"])
    project.add(["甲说话。"])
    project.draw()
    student, page = enrol(server, project, "relabelling"), new_context().new_page()
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, student).open()
    project.post("labels/", name="OFI")
    project.add(["乙是丞相。"])
    project.draw()
    desk.press("Enter")
    expect(desk.sentence).to_have_attribute("aria-label", "乙是丞相。")
    desk.click(2, "Control")
    desk.press("2")
    assert desk.marked == "乙是[OFI 丞]相。"


def test_active_time_leaves_out_idleness_and_other_windows(new_desk, student):
    desk = new_desk()
    clock = desk.page.clock
    clock.install(time=0)
    desk.open()
    clock.pause_at(3600)
    clock.run_for(1000)
    desk.press("Enter")
    clock.run_for(100)
    desk.is_saved()
    before = student.get("my-progress/")["active_ms"]
    clock.fast_forward(6_900)
    desk.press("ArrowRight")
    clock.fast_forward(600_000)
    desk.press("ArrowRight")
    desk.page.evaluate("dispatchEvent(new Event('blur'))")
    clock.fast_forward(20_000)
    desk.page.evaluate("dispatchEvent(new Event('focus'))")
    clock.fast_forward(2_000)
    desk.press("Enter")
    clock.run_for(100)
    desk.is_saved()
    assert student.get("my-progress/")["active_ms"] - before == 7_000 + 30_000 + 2_000


def test_the_desk_speaks_chinese_and_loads_under_100_kb_of_script(new_desk):
    desk, scripts = new_desk(locale="zh-CN"), []
    desk.page.on("response", lambda r: r.request.resource_type == "script" and scripts.append(r))
    desk.open().press("?")
    expect(desk.status).to_have_text("已全部保存")
    expect(desk.page.locator("#keys")).to_contain_text("与下一个标注合并")
    assert 20_000 < sum(len(script.body()) for script in scripts) < 100_000


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_pass_the_accessibility_check(new_desk, scheme):
    require("npm")
    desk = new_desk(color_scheme=scheme)
    desk.page.add_init_script(path=AXE)

    def violations():
        found = desk.page.evaluate("axe.run()")["violations"]
        return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]

    desk.open().press("Enter ArrowRight 2 ?")
    assert violations() == []
    desk.press("k")
    assert violations() == []
    desk.page.goto(desk.url.replace("desk", "my-work"))
    assert violations() == []


def test_tags_made_with_the_mouse_are_exported_by_code_point(server, page):
    project = server.supervisor.new_project()
    project.add(["𠮷😀去了南京", "北京上海都下雨", "　　南京下雨"])
    project.draw()
    student = enrol(server, project, "exporting")
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, student).ready()
    for _ in range(3):
        text = desk.text
        if text.endswith("南京下雨"):
            assert desk.marked.endswith("[LOC 南京]下雨")
        for city in ("南京", "北京", "上海"):
            if city in text:
                desk.click(text.index(city), button="right")
                desk.drag(text.index(city) + 0.1, text.index(city) + 1.9)
                desk.press("2")
        desk.press("Enter")
    expect(page.get_by_text("Nothing to correct just now")).to_be_visible()
    desk.is_saved()
    exported = {row["text"]: bare(row["spans"]) for row in project.export()}
    for marked in ("𠮷😀去了[LOC 南京]", "[LOC 北京][LOC 上海]都下雨"):
        assert exported[record(marked)["text"]] == record(marked)["spans"]


def test_a_name_tagged_once_is_in_the_very_next_sentence_even_offline(server, new_context):
    project = server.supervisor.new_project(labels=["OFI"])
    project.add([f"丞相第{number}次说话。" for number in range(4)])
    project.draw()
    student, page = enrol(server, project, "remembering"), new_context().new_page()
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, student).open()
    page.context.set_offline(True)
    desk.drag(0.1, 1.9)
    desk.press("1 Enter")
    desk.is_waiting(1)
    assert desk.marked.startswith("[OFI 丞相]第")
    with page.expect_response("**/assignments/"):
        page.context.set_offline(False)
    desk.is_saved()
    desk.press("Enter")
    assert desk.marked.startswith("[OFI 丞相]第")
