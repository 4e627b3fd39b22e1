"""From a student's question to a ruling and back to the desk; editing the guideline."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol, origin
from tests.browser.support import log_in
from tests.support.sentences import bare, record
from tests.support.server import PASSWORD


@pytest.fixture
def project(server):
    project = server.supervisor.new_project()
    project.add([record("[LOC 申]城博览会今天开幕。")])
    project.draw()
    return project


@pytest.fixture
def desk(server, project, new_context):
    student, page = enrol(server, project, f"asking{project.id}"), new_context().new_page()
    url = origin(server, classroom=True)
    log_in(page, url, student.username, student.password)
    return Desk(page, url, project).open()


def test_a_question_becomes_a_ruling_and_the_sentence_comes_back(server, project, desk, page):
    project.add([record("[LOC 申城]今天有雨。")], role="seed")
    with desk.page.expect_response("**/questions/"):
        desk.press("q Enter")
    expect(desk.page.get_by_text("Nothing to correct just now")).to_be_visible()
    desk.is_saved()

    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/questions/")
    page.get_by_role("link", name="Make a ruling").click()
    expect(page.locator("#touched")).to_contain_text("Seed sentences: 2. Ticked for queuing: 1.")
    page.fill("[name=rule]", "城市的别称整个标出。")
    page.fill("[name=example]", "[LOC 申城]博览会")
    expect(page.locator("#touched")).to_contain_text("Seed sentences: 1")
    expect(page.locator("#preview mark")).to_have_text("申城LOC")
    page.get_by_role("button", name="Publish the ruling").click()
    expect(page.locator("#touched")).to_contain_text("Queued again: 1.")

    news = desk.open().page.locator("#news")
    expect(news).to_contain_text("Your question about “申”")
    expect(news.locator("ins mark")).to_have_text("申城LOC")
    expect(desk.page.locator("#sent-back")).to_contain_text("城市的别称整个标出。")
    with desk.page.expect_response(lambda r: r.request.method == "PUT" and "news" in r.url):
        desk.press("g")
    with desk.page.expect_response("**/submission/"):
        desk.press("f Enter")
    page.reload()
    expect(page.locator("#touched")).to_contain_text("Seed sentences: 0")

    desk.page.reload()
    expect(desk.page.locator("#guideline-text")).to_contain_text("城市的别称整个标出。")
    expect(news).to_be_hidden()


def test_lines_and_kinds_are_ticked_across_pages_and_only_those_are_queued(server, page):
    project = server.supervisor.new_project(auto_train_characters=0)
    seeds = [f"北京下了{number}场雨。" for number in range(52)]
    seeds += ["[LOC 北京市]很大。", "[ORG 北京大学]很大。", "[ORG 北京]赢了。"]
    project.add([record(marked) for marked in seeds], role="seed")
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/guideline/")
    page.get_by_role("link", name="Make a ruling").click()
    page.wait_for_load_state()
    page.fill("[name=rule]", "城市名是地名。")
    page.fill("[name=example]", "他去[LOC 北京]开会")
    touched = page.locator("#touched")

    def tick(name, count):
        touched.get_by_role("checkbox", name=name).click()
        expect(touched).to_contain_text(f"Seed sentences: 55. Ticked for queuing: {count}.")

    tick("北京下了0场雨", 52)
    touched.get_by_role("link", name="Next page").click()
    tick("北京下了51场雨", 51)
    tick("Inside the longer name 北京大学", 52)
    expect(touched.get_by_role("checkbox", name="北京大学很大")).to_be_checked()
    tick("北京赢了", 51)
    tick("北京赢了", 52)
    tick("Tagged with another label", 51)
    page.get_by_role("button", name="Publish the ruling").click()
    expect(touched).to_contain_text("Queued again: 51.")
    expect(touched.get_by_role("checkbox", name="北京下了0场雨")).not_to_be_checked()
    queued = {work["text"] for work in project.take(60)}
    assert queued == {*seeds[1:51], "北京大学很大。"}


def test_my_work_flags_an_accepted_sentence_and_shows_the_answers(server, project, desk, page):
    with desk.page.expect_response("**/questions/"):
        desk.press("q Enter")
    desk.is_saved()
    desk.page.click("#today")
    desk.page.get_by_role("link", name="Flag", exact=True).click()
    expect(desk.page.get_by_role("dialog")).to_contain_text("Why should a reviewer look")
    desk.press("Escape")
    desk.ready().press("f k 3")
    desk.page.fill("#skip-note", "是城市吗？")
    desk.press("Enter")
    desk.is_saved()
    assert bare(project.export()[0]["spans"]) == record("[LOC 申城]")["spans"]

    [question] = project.get("questions/")["results"]
    project.api.put(f"{project.path}questions/{question['id']}/answer/", answer="整个标出")
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/review/flags/")
    page.get_by_label("Answer this student only").fill("是上海")
    page.get_by_role("button", name="Answer and close").click()
    expect(page.locator("#flags")).to_contain_text("Nothing here")
    desk.page.click("#today")
    expect(desk.page.locator("#own-questions")).to_contain_text("整个标出")
    expect(desk.page.locator("#own-flags")).to_contain_text(re.compile("是城市吗？.*是上海", re.S))


def test_a_question_asked_offline_outlasts_a_reload(project, desk):
    desk.page.route("**/questions/", lambda route: route.abort())
    desk.page.once("dialog", lambda dialog: dialog.accept("申还是申城？"))
    desk.press("Shift+Q")
    unsent = desk.page.locator("#unsent-questions")
    expect(unsent).to_have_text("Questions not sent yet: 1")
    desk.has_written()
    desk.open()
    expect(unsent).to_have_text("Questions not sent yet: 1")
    desk.page.unroute("**/questions/")
    expect(unsent).to_be_empty()
    [question] = project.get("questions/")["results"]
    assert (question["text"], question["note"]) == ("申", "申还是申城？")


def test_an_edit_is_previewed_published_and_searchable_at_the_desk(server, project, desk, page):
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/guideline/")
    page.get_by_role("link", name="Edit").click()
    page.wait_for_load_state()
    page.fill("[name=markdown]", "## 人名\n\n[PER 小吴]\n\n## 别称\n\n[LOC 申城]博览会")
    expect(page.locator("#preview mark")).to_have_text(["小吴PER", "申城LOC"])
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#changes ins")).to_have_count(4)

    expect(desk.open().page.locator("#news")).to_be_visible()
    desk.press("g Shift+G")
    expect(desk.page.locator("#guideline-text h2:visible")).to_have_text(["别称"])
    desk.press("Escape")
    expect(desk.sentence).to_be_focused()
