import pytest
from playwright.sync_api import expect

from tests.browser.support import log_in
from tests.support.server import choose_instead_of


@pytest.fixture
def project(server, page):
    """With its second supervisor logged in on the People page."""
    project = server.supervisor.new_project()
    project.second = server.add_member(project, f"second{project.id}", "supervisor")
    log_in(page, server.url, project.second.username, project.second.password)
    page.goto(f"{server.url}/{project.path}people/")
    return project


def test_a_class_is_added_only_as_it_was_previewed(project, page):
    add, preview = (page.get_by_role("button", name=name) for name in ("Add them", "Preview"))
    page.fill("[name=people]", f"#接龙\n1. 张山 20210{project.id}")
    expect(add).to_be_hidden()
    preview.click()
    expect(page.locator("#class-preview tbody td")).to_have_text(
        [f"20210{project.id}", "张山", "A new account."]
    )
    page.fill("[name=people]", f"张三 20210{project.id}")
    expect(add).to_be_hidden()
    preview.click()
    expect(add).to_be_enabled()
    assert project.get("members/")["count"] == 2
    add.click()
    expect(page.locator("#members")).to_contain_text("张三")
    expect(add).to_be_hidden()
    password = page.locator("#passwords code")
    earlier = password.inner_text()
    page.on("dialog", lambda question: question.accept())
    page.locator("#members tr", has_text="张三").get_by_role("button", name="New password").click()
    expect(password).not_to_have_text(earlier)


def test_an_arrow_key_changes_no_role(project, page):
    page.get_by_role("link", name=f"Edit {project.second.username}").click()
    questions = []
    page.on("dialog", lambda question: (questions.append(question.message), question.accept()))
    page.locator("select[name=role]").press("ArrowUp")
    page.keyboard.press("Tab")
    assert project.second.get()["role"] == "supervisor"
    with page.expect_response(lambda answer: answer.request.method == "PATCH"):
        page.keyboard.press("Enter")
    assert "your own role" in questions[0]
    assert project.second.get()["role"] == "reviewer"


def test_only_the_token_that_works_is_shown(server, project, page):
    page.goto(f"{server.url}/account/")
    page.on("dialog", lambda question: question.accept())
    token, shown = page.locator("#new-token code"), []
    for _ in range(2):
        expect(page.locator("[aria-busy]")).to_have_count(0)
        with page.expect_response("**/me/token/") as answer:
            page.get_by_role("button", name="Create a token").click()
        shown.append(answer.value.json()["token"])
        expect(token).to_have_text(shown[-1:])
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#new-token")).to_be_hidden()


def test_after_a_reset_an_open_page_leads_to_choosing_a_password_and_goes_on(project, page):
    given = project.post(f"members/{project.second.member_id}/password/")["password"]
    page.get_by_role("button", name="Make a link").click()
    password, own = page.locator("#log-in [name=password]"), choose_instead_of(given)
    password.fill(given)
    with page.expect_popup() as opened:
        password.press("Enter")
    for name, value in own.items():
        opened.value.fill(f"[name={name}]", value)
    opened.value.click("main button")
    expect(opened.value.get_by_role("button", name="Log out")).to_be_visible()
    password.fill(own["new_password1"])
    password.press("Enter")
    expect(page.locator("#invitations code")).to_contain_text("/join/")
