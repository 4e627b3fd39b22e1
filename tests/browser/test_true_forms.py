"""What forms and live regions show is what the server has, or is marked as not saved."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.support import come_back, log_in
from tests.support.server import PASSWORD


@pytest.fixture
def project(server):
    return server.supervisor.new_project(auto_train_characters=0)


@pytest.fixture
def visit(server, project, page):
    """Opens one of the project's pages as its supervisor."""
    log_in(page, server.url, "supervisor", PASSWORD)
    return lambda path: page.goto(f"{server.url}/projects/{project.id}/{path}")


def new_member(project, name):
    [added] = project.post("members/", people=f"{name}{project.id}")
    return f"{project.path}members/{added['id']}/"


def row_of(page, member):
    return page.locator(f"tr[data-api$='{member}']")


def saves_of(page):
    sent = []
    page.on("request", lambda r: r.method == "PATCH" and sent.append(r.post_data_json))
    return sent


def test_a_field_is_saved_once_it_is_left_and_never_while_it_is_typed(project, page, visit):
    row = row_of(page, new_member(project, "typed"))
    visit("people/")
    sent = saves_of(page)
    deadline = row.locator("[name=deadline]")
    deadline.press_sequentially("01012031")
    page.keyboard.press("Enter")
    expect(deadline).to_have_attribute("value", "2031-01-01")

    for half_typed in ("Backspace", "3"):
        deadline.press_sequentially("0202")
        page.keyboard.press(half_typed)
        deadline.blur()
        expect(deadline).to_have_value("2031-01-01")
        expect(page.locator("#alerts")).to_contain_text("Not saved. Deadline")

    visit("labels/")
    key = page.locator("select[name=key]").first
    for _ in range(3):
        key.press("ArrowDown")
    key.blur()
    expect(key.locator("[selected]")).to_have_text("4")
    assert sent == [{"deadline": "2031-01-01"}, {"key": "4"}]


def test_a_refused_or_undelivered_value_gives_way_to_the_stored_one(project, page, visit):
    [me] = project.get("members/")["results"]
    row = row_of(page, f"members/{me['id']}/")
    visit("people/")
    row.locator("[name=quota]").fill("2000000000")
    page.keyboard.press("Enter")
    expect(page.locator("#alerts")).to_contain_text("Not saved. Quota (characters): ")
    expect(row.locator("[name=quota]")).to_have_value("")

    page.route("**/members/*/", lambda route: route.abort())
    row.locator("[name=quota]").fill("500")
    page.keyboard.press("Tab")
    expect(page.locator("#alerts")).to_contain_text("Not saved. The server does not answer")
    expect(row.locator("[name=quota]")).to_have_value("")


def test_a_form_says_when_it_shows_what_is_not_saved(project, page, visit):
    visit("settings/")
    name = page.get_by_label("Project name", exact=True)
    said = page.locator("form:has([name=target_f]) .form-message")
    name.fill(" 方志 ")
    expect(said).to_have_text("Not saved yet.")
    name.press("Enter")
    expect(said).to_have_text("Saved.")
    expect(name).to_have_value("方志")
    expect(page.locator("header")).to_contain_text("方志")
    expect(page).to_have_title(re.compile("方志"))

    name.fill("县志")
    expect(said).to_have_text("Not saved yet.")
    page.fill("[name=target_f]", "101")
    name.press("Enter")
    expect(said).to_contain_text(re.compile("Not saved. Target F.*: The most is 100."))
    expect(page.locator("[name=target_f]")).to_be_focused()
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    warning.value.accept()


def test_a_region_is_refreshed_around_what_is_being_typed(project, page, visit):
    mine, other = new_member(project, "m"), new_member(project, "z")
    visit("people/")
    quota = row_of(page, mine).locator("[name=quota]")
    quota.press_sequentially("19")
    page.keyboard.press("ArrowLeft")
    project.api.patch(other, quota=700)
    project.api.patch(mine, role="reviewer")
    added = new_member(project, "a")
    come_back(page)
    expect(row_of(page, other).locator("[name=quota]")).to_have_value("700")
    expect(row_of(page, mine)).to_contain_text("Reviewer")
    expect(row_of(page, added).locator("[name=quota]")).to_have_value("")
    page.keyboard.type("5\n")
    expect(quota).to_have_attribute("value", "159")


def test_an_error_names_the_field_as_the_page_does(server, page, visit):
    page.goto(server.url)
    form = page.locator("form[data-api='POST /api/v1/projects/']").first
    form.locator("[name=name]").fill("试验")
    form.locator("[name=labels]").fill("PER, [x]")
    form.locator("[name=name]").press("Enter")
    expect(form.locator(".form-message")).to_have_text(re.compile(r"^[\w ]+, “\[x\]”: "))
    expect(form.locator("[name=labels]")).to_have_attribute("aria-invalid", "true")


def test_after_an_ended_login_the_same_act_goes_on(project, page, visit, tmp_path):
    visit("corpus/")
    (tmp_path / "长.txt").write_text("我去南京。" * 400_000, "utf-8")
    (tmp_path / "短.txt").write_text("我去南京。", "utf-8")
    dialog = page.get_by_role("dialog", name="Your login has ended")
    page.context.clear_cookies()
    page.set_input_files("[name=file]", tmp_path / "长.txt")
    page.get_by_role("button", name="Upload and preview").click()
    dialog.get_by_role("button", name="Cancel").click()

    page.set_input_files("[name=file]", tmp_path / "短.txt")
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    page.get_by_role("button", name="Upload and preview").click()
    dialog.get_by_label("Password").fill("not the password")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("password")
    dialog.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="短.txt")).to_be_visible()
    assert project.get("imports/")["count"] == 1


def test_a_page_that_cannot_be_refreshed_says_so_and_keeps_what_was_typed(page, visit):
    visit("people/")
    page.fill("[name=people]", "s1 甲")
    trouble = page.locator("#page-trouble")
    page.context.set_offline(True)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(trouble).to_contain_text("The server does not answer")
    page.context.clear_cookies()
    page.context.set_offline(False)
    trouble.get_by_role("button", name="Log in").click()
    page.locator("#log-in").get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(trouble).to_have_count(0)
    expect(page.locator("[name=people]")).to_have_value("s1 甲")


def test_the_forms_of_an_older_tab_still_switch_language_log_out_and_log_in(server, page):
    second, third = page.context.new_page(), page.context.new_page()
    third.goto(f"{server.url}/login/")
    log_in(page, server.url, "supervisor", PASSWORD)
    second.goto(server.url)
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login/")
    log_in(page, server.url, "supervisor", PASSWORD)

    second.get_by_role("button", name="Log out").click()
    second.wait_for_url("**/login/")
    assert second.request.get(f"{server.url}/api/v1/me/").status == 401
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login/")

    third.fill("[name=username]", "supervisor")
    third.fill("[name=password]", PASSWORD)
    third.click("main button")
    expect(third.get_by_role("button", name="Log out")).to_be_visible()
    second.get_by_role("button", name="中文").click()
    expect(second.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(second.locator("h1")).to_have_text("登录")


def test_a_removed_student_is_told_so(server, project, page):
    student = server.add_member(project, f"removed{project.id}")
    log_in(page, server.url, student.username, student.password)
    page.goto(f"{server.url}/projects/{project.id}/my-work/")
    project.api.patch(f"{project.path}members/{student.member_id}/", active=False)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#page-trouble")).to_contain_text("no longer a member")
    page.reload()
    expect(page.locator("h1")).to_contain_text("no longer a member")
    answer = student.api.call("POST", f"{project.path}assignments/", {"count": 1})
    assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")
    assert "no longer a member" in answer.json()["error"]["message"]
