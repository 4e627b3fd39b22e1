"""From a new project to its export without a mouse: alone, and with a second reader."""

import json
import re

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol, glance
from tests.browser.support import by_keyboard, go_to, log_in
from tests.support.api import ProjectApi
from tests.support.sentences import bare, record
from tests.support.server import PASSWORD

TEXTS = ["嗯。", "哦。"]
"""Nothing in them is highlighted."""
TAG_THE_FIRST_CHARACTER = "ArrowRight ArrowLeft Space 1"


def press(page, name, role="button"):
    by_keyboard(page.get_by_role(role, name=name, exact=True).first)


def exported(page):
    go_to(page, "export", by_keyboard)
    press(page, "Export")
    with page.expect_download() as download:
        by_keyboard(page.locator("#exports a[href$='/file/']").first)
    return list(map(json.loads, download.value.path().read_text("utf-8").splitlines()))


def test_one_person_uploads_corrects_and_exports_with_no_roles_draws_or_review(
    server, page, tmp_path
):
    file = tmp_path / "札记.txt"
    file.write_bytes("\r\n".join(TEXTS).encode("gbk"))
    server.supervisor.patch("me/", practice_done=True)
    log_in(page, server.url, "supervisor", PASSWORD)
    page.get_by_label("Project name").first.focus()  # Past the projects of other tests.
    page.keyboard.insert_text("札记")
    press(page, "Create the project")
    expect(page.locator("#first-steps a")).to_have_text(
        ["Upload text", "Correct at the desk", "Export"]
    )
    press(page, "Upload text", "link")
    with page.expect_file_chooser() as chooser:
        by_keyboard(page.locator("[name=file]"), "Space")
    chooser.value.set_files(file)
    press(page, "Upload and preview")
    press(page, "Import")
    press(page, "Correct at the desk", "link")

    project_id = re.search(r"/projects/(\d+)/", page.url)[1]
    desk = Desk(page, server.url, ProjectApi(server.supervisor, project_id))
    for _ in TEXTS:
        done = desk.ready().text
        desk.press(f"{TAG_THE_FIRST_CHARACTER} Enter")
        expect(desk.sentence).not_to_have_attribute("aria-label", done)
    desk.is_saved()
    expect(page.get_by_role("heading", name="Nothing is left to correct")).to_be_visible()

    rows = exported(page)
    assert [(row["text"], bare(row["spans"])) for row in rows] == [
        (text, record(f"[PER {text[0]}]")["spans"]) for text in TEXTS
    ]
    assert {row["provenance"]["status"] for row in rows} == {"corrected"}


def test_a_supervisor_hands_out_corrects_decides_and_exports(server, page):
    project = server.supervisor.new_project(overlap_share=1)
    project.add(TEXTS[:1])
    student = enrol(server, project, f"typist{project.id}")
    server.supervisor.patch("me/", practice_done=True)
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/")
    press(page, "Hand out a batch", "link")
    press(page, "Draw a batch")
    expect(page.locator("#seed-sets")).to_contain_text("0 / 1")
    student.submit(student.take(1)[0], [])

    go_to(page, "desk", by_keyboard)
    desk = Desk(page, server.url, project).ready()
    desk.press(f"{TAG_THE_FIRST_CHARACTER} Enter")
    expect(page.locator("#today")).to_contain_text("1")
    go_to(page, "dashboard", by_keyboard)
    press(page, "Decide them", "link")
    press(page, "Start adjudicating", "link")
    expect(page.get_by_role("application")).to_be_focused()
    glance(page)
    page.keyboard.press("k")
    expect(page.get_by_text("No disagreement is open")).to_be_visible()

    [row] = exported(page)
    assert bare(row["spans"]) == record("[PER 嗯]")["spans"]
    assert row["provenance"]["status"] == "adjudicated"
