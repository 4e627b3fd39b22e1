"""A project is exported, imported, archived and deleted through the pages."""

from playwright.sync_api import expect

from tests.browser.desk import SENTENCE, enrol
from tests.browser.support import go_to, log_in
from tests.support.server import PASSWORD


def test_a_supervisor_moves_a_project_and_deletes_the_copy(server, page, tmp_path):
    project = server.supervisor.new_project(name="迁移样本", auto_train_characters=0)
    project.add(["我去南京"])
    page.on("dialog", lambda dialog: dialog.accept())
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/{project.path}")
    go_to(page, "project-life")
    page.get_by_role("button", name="Export the whole project").click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_role("link", name="Download the project's file").click(timeout=90_000)
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    page.goto(server.url)
    page.get_by_label("The project's file").set_input_files(file)
    page.get_by_role("button", name="Import the project").click()
    page.get_by_role("link", name="Match its people").first.click(timeout=90_000)
    page.locator("#arrivals select").select_option(index=1)
    page.get_by_role("button", name="They are the same person").click()
    expect(page.locator("#arrivals")).to_have_count(0)

    page.get_by_role("button", name="Archive the project").click()
    expect(page.locator("#archived-notice")).to_contain_text("archived")
    page.get_by_label("Type the project's name").fill("迁移")
    page.get_by_role("button", name="Delete the project for good").click()
    expect(page.locator("#deleting")).to_contain_text("That is not the project's name")
    page.get_by_label("Type the project's name").fill("迁移样本")
    page.get_by_role("button", name="Delete the project for good").click()
    expect(page.locator("[data-kind=project-delete]")).to_contain_text("backup", timeout=120_000)
    expect(page.locator(".project-card", has_text="迁移样本")).to_have_count(1)


def test_work_done_as_the_project_is_archived_is_sent_once_it_is_back(server, page):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add(["我去南京"])
    project.draw()
    student = enrol(server, project, "caught-by-archiving")
    log_in(page, server.url, student.username, student.password)
    expect(page.locator(SENTENCE)).to_be_visible()
    server.supervisor.patch(project.path, archived=True)
    with page.expect_response(lambda answer: "/submission/" in answer.url) as refused:
        page.get_by_role("button", name="Accept").click()
    assert refused.value.status == 409
    expect(page.locator("main")).to_contain_text("archived")

    server.supervisor.patch(project.path, archived=False)
    with page.expect_response(lambda answer: "/submission/" in answer.url and answer.ok):
        page.reload()
    assert project.export()[0]["provenance"]["source"] == student.username
