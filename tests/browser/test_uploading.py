"""Uploads, as the browser checks them."""

from playwright.sync_api import expect

from tests.browser.support import log_in
from tests.support.server import PASSWORD


def test_a_file_past_the_limit_is_refused_before_it_is_sent(server, page, tmp_path):
    project, sent = server.supervisor.new_project(), []
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/word-lists/")
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(int(page.get_attribute("[name=file]", "data-largest")) + 1)
    page.on("request", lambda request: sent.append(request.method))
    page.set_input_files("[name=file]", tmp_path / "large.txt")
    page.get_by_role("button", name="Add the list").click()
    expect(page.locator(".form-message")).to_contain_text("MB. Split it.")
    assert "POST" not in sent
