"""From the list of names to an entity and back, and the choice of whom a name means."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import go_to, log_in
from tests.platform.test_entities import STORY, add, links, register


@pytest.fixture
def project(server, page):
    project = server.supervisor.new_project()
    project.add(STORY)
    reviewer = server.add_member(project, f"naming{project.id}", "reviewer")
    log_in(page, server.url, reviewer.username, reviewer.password)
    page.goto(f"{server.url}/projects/{project.id}/names/")
    return project


def test_names_from_two_pages_are_merged_and_split_and_both_are_undone(project, page):
    page.get_by_label("诸葛亮").check()
    page.fill("[name=search]", "孔")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("[data-name-label=LOC]")).to_be_disabled()
    page.locator("[data-name-label=PER]").check()
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("#changes")).to_contain_text("Merged 诸葛亮、孔明 into 诸葛亮")
    assert links(project)[0] == "诸葛亮"
    merged = page.url

    page.locator("#aliases").get_by_label("孔明").check()
    page.get_by_role("button", name="Split off").click()
    expect(page.locator("h1")).to_contain_text("孔明")
    assert links(project)[0] == "孔明"
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("no longer in the register")).to_be_visible()
    assert register(project) == {"诸葛亮": (["孔明"], "")}

    page.goto(merged)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("no longer in the register")).to_be_visible()
    assert (register(project), links(project)[0]) == ({}, "")


def test_a_name_is_settled_for_a_document_and_a_mention_and_then_confirmed(project, page):
    add(project, "诸葛亮", "丞相"), add(project, "曹操", "丞相")
    page.reload()
    page.get_by_role("link", name="丞相").click()
    lines = page.locator("#hits li")
    page.locator(".about-name tr").first.get_by_role("button", name="曹操").click()
    expect(lines.first.locator("[aria-pressed=true]")).to_have_text("曹操")
    lines.last.get_by_role("button", name="诸葛亮").click()
    expect(lines.last.locator("[aria-pressed=true]")).to_have_text("诸葛亮")
    assert links(project)[2::4] == ["曹操", "诸葛亮"]

    page.get_by_role("link", name="Confirm everywhere").click()
    page.get_by_role("button", name="Apply the fix").click()
    expect(page.locator("#fixes")).to_be_visible()
    go_to(page, "names")
    expect(page.get_by_role("row", name="丞相")).to_contain_text("100%")
