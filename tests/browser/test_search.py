"""A reviewer's way from a search to a bulk fix, its undo, and the students' queue."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import log_in
from tests.support.sentences import record


@pytest.fixture
def project(server, page):
    """The page shows a reviewer the three occurrences of 申城博览会."""
    project = server.supervisor.new_project()
    project.add([record("[LOC 申]城博览会今天开幕。")], role="seed")
    project.add([record("他去了[LOC 申]城博览会。")], role="test")
    project.add([record("本届[ORG 申城博览会]很热闹。")])
    reviewer = server.add_member(project, f"searching{project.id}", "reviewer")
    log_in(page, server.url, reviewer.username, reviewer.password)
    page.goto(f"{server.url}/projects/{project.id}/search/")
    page.fill("[name=text]", "申城博览会")
    page.keyboard.press("Enter")
    expect(page.locator("#hits li")).to_have_count(3)
    page.wait_for_load_state()
    return project


def names(project):
    hits = project.get("search/")["results"]
    return [hit["text"][hit["start"] : hit["end"]] for hit in hits]


def test_a_bulk_fix_is_previewed_applied_and_undone(project, page):
    page.fill("[name=entity]", "申城")
    page.select_option("[name=new_label]", "LOC")
    page.get_by_role("button", name="Preview the fix").click()
    expect(page.locator("[data-outcome=changed] li")).to_have_count(3)
    expect(page.get_by_text("test sentences: 1")).to_be_visible()
    assert names(project) == ["申", "申", "申城博览会"]

    page.get_by_role("button", name="Apply the fix").click()
    expect(page.locator("#fixes")).to_contain_text("Occurrences changed: 3")
    assert names(project) == ["申城"] * 3

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#fixes")).to_contain_text("Undone")
    assert names(project) == ["申", "申", "申城博览会"]


def test_a_page_that_ran_out_of_time_goes_on_filling(project, page):
    def cut_short(route):
        onward = '<span role="status"></span><a href="?text=今天">Next page</a>'
        html = re.sub(r'(id="onward".*?>).*?(?=</nav>)', rf"\1{onward}", page_html, flags=re.S)
        route.fulfill(body=html, content_type="text/html")

    page_html = page.content()
    page.route(page.url, cut_short)
    page.reload()
    expect(page.locator("#hits li")).to_have_count(4)
    expect(page.locator("#onward")).to_have_text("No further occurrences.")


def test_only_ticked_lines_are_queued(project, page):
    page.locator("#hits [type=checkbox]").last.check()
    page.get_by_role("button", name="Queue for students").click()
    page.get_by_role("button", name="Queue them").click()
    expect(page.locator("#queued")).to_contain_text("again: 0. Queued for the first time: 1.")
    assert [row["text"] for row in project.take()] == ["本届申城博览会很热闹。"]


def test_a_longer_name_of_the_model_is_cut_once_it_is_unticked(project, page):
    page.goto(page.url.split("?")[0] + "fix/?text=申城&action=tag&new_label=LOC")
    expect(page.locator("[data-outcome=longer] li")).to_have_count(1)
    page.get_by_label("申城博览会").click()
    expect(page.locator("[data-outcome=changed] li")).to_have_count(3)
    page.wait_for_load_state()
    with page.expect_response(re.compile("/api/.*/fixes/$")):
        page.get_by_role("button", name="Apply the fix").click()
    assert names(project) == ["申城"] * 3
