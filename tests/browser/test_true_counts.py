"""Counts stay current, and an action on many things says how many, before and after."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import come_back, log_in
from tests.support.server import PASSWORD


@pytest.fixture
def project(server):
    return server.supervisor.new_project(auto_train_characters=0)


def visit(server, project, page, path):
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/{path}")


def questions_asked(page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    return asked


def test_ticks_last_from_page_to_page_and_until_they_are_used(server, project, page):
    rows = [{"text": f"第{n}次到申城。", "document": f"卷{n}"} for n in range(60)]
    project.add(rows)
    visit(server, project, page, "search/?text=申城")
    ticks, summary = page.locator("#hits [type=checkbox]"), page.locator("[data-ticks]")
    ticks.first.check()
    page.get_by_role("link", name="Next page").click()
    expect(summary).to_contain_text("Ticked: 1, of which on other pages: 1")
    ticks.last.check()
    page.go_back()
    expect(summary).to_contain_text("Ticked: 2, of which on other pages: 1")
    expect(ticks.first).to_be_checked()
    page.get_by_role("button", name="Queue for students").click()
    page.get_by_role("button", name="Queue them").click()
    expect(page.locator("#queued")).to_contain_text("Queued for the first time: 2.")
    assert {row["text"] for row in project.take()} == {rows[0]["text"], rows[-1]["text"]}

    page.goto(f"{server.url}/projects/{project.id}/search/?text=申城")
    expect(summary).to_contain_text("Ticked: 0")
    ticks.first.check()
    page.select_option("[name=new_label]", "ORG")
    page.get_by_role("button", name="Preview the fix").click()
    expect(page.locator("[data-outcome=changed] h2")).to_have_text("Will be changed · 1")
    page.goto(f"{server.url}/projects/{project.id}/search/?text=次")
    expect(summary).to_contain_text("Ticked: 0")

    page.goto(f"{server.url}/projects/{project.id}/documents/")
    page.get_by_label("Choose all on this page").check()
    page.get_by_role("link", name="Next page").click()
    page.get_by_role("checkbox", name="卷59").check()
    expect(summary).to_contain_text("Ticked: 51, of which on other pages: 50")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator(".form-message")).to_contain_text("Documents withdrawn: 51.")
    expect(summary).to_contain_text("Ticked: 0")


def test_today_the_tabs_and_sending_back_count_what_there_is(server, project, page, new_context):
    project.add([f"第{n}句话。" for n in range(5)])
    project.draw()
    student = server.add_member(project, f"counted{project.id}")
    student.api.patch("me/", practice_done=True)
    desk = new_context().new_page()
    log_in(desk, server.url, student.username, student.password)
    expect(desk.locator("#sentence .char").first).to_be_visible()
    *answered, skipped, _ = student.take()
    for assignment in answered:
        student.submit(assignment, [])
    desk.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(desk.locator("#today")).to_have_text("Today: 3")

    visit(server, project, page, "review/students/")
    student.api.put(f"assignments/{skipped['id']}/skip/", reason="bad_split")
    come_back(page)
    expect(page.locator("#subpages").get_by_role("link", name="Skipped")).to_contain_text("1")

    asked, said = questions_asked(page), page.locator(".form-message")
    page.fill("[name=since]", "2999-01-01")
    page.get_by_role("button", name="Send back").click()
    expect(said).to_contain_text("There is nothing to send back")
    page.fill("[name=since]", "")
    page.get_by_role("button", name="Send back").click()
    expect(said).to_have_text("Sentences sent back: 3.")
    assert [question.split(".")[0] for question in asked] == ["Sentences to be read again: 3"]

    page.get_by_role("checkbox", name="Left out").click()
    expect(page.locator("#alerts")).to_contain_text("no longer count: 3.")
    assert asked[1].endswith("would stop counting: 3.")


def test_undoing_an_import_counts_leaves_no_batch_and_is_refused_truly(server, project, page):
    project.add(["我去南京。", "他在北京。"], name="先.jsonl")
    project.draw()
    visit(server, project, page, "corpus/")
    asked, undo = questions_asked(page), page.get_by_role("button", name="Undo the import")
    undo.click()
    expect(page.locator("#alerts")).to_have_text("Sentences taken out: 2.")
    assert asked[0].endswith("sentences: 2.")

    project.add(["她在上海。"], name="后.jsonl")
    assert project.draw()["batch"] == 1
    [assignment] = project.take()
    come_back(page)
    undo.click()
    expect(page.locator("#alerts")).to_contain_text("have been on the desk of supervisor")
    project.submit(assignment, [])
    undo.click()
    expect(page.locator("#alerts")).to_contain_text("People have worked on 后.jsonl")


def test_an_outside_system_cannot_take_a_name_that_is_in_the_table(server, project, page):
    tagged = '{"text": "我去南京。", "spans": [{"start": 2, "end": 4, "label": "LOC"}]}'.encode()
    project.add(tagged, role="test")
    visit(server, project, page, "models/")
    form = page.locator("form[data-api$='outside-systems/']")

    def add(name):
        expect(form).not_to_have_attribute("aria-busy", "true")
        form.locator("[name=name]").fill(name)
        file = {"name": "a.jsonl", "mimeType": "text/plain", "buffer": tagged}
        form.locator("[name=file]").set_input_files(file)
        form.locator("button").click()

    add("LTP")
    expect(page.locator("#outside")).to_contain_text("LTP")
    add("ltp")
    expect(form).to_contain_text("already has a system called ltp")
    add("crf-v7")
    expect(form).to_contain_text("the project's own models")
