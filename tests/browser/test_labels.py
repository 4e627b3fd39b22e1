"""The Labels page, and a desk that stays open while labels change."""

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol
from tests.browser.support import log_in
from tests.platform.labels.support import label_names, marked, swap
from tests.support.api import ProjectApi
from tests.support.sentences import record
from tests.support.server import PASSWORD


def test_a_scheme_is_chosen_and_its_labels_renamed_split_merged_and_deleted(server, page):
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/")
    page.get_by_label("Project name").first.fill("史书")
    page.get_by_label("Classical Chinese").check()
    page.get_by_label("Labels of your own").fill("Job title")
    with page.expect_navigation():
        page.get_by_role("button", name="Create the project").click()
    project = ProjectApi(server.supervisor, int(page.url.split("/")[4]))
    project.add(map(record, ["至[LOC 白馬寺]", "至[LOC 南陽]", "[OFI 丞相]至"]), role="seed")
    page.goto(f"{server.url}/projects/{project.id}/labels/")

    page.get_by_label("Name of LOC").fill("Place")
    page.keyboard.press("Enter")
    expect(page.locator("#labels")).to_contain_text("Formerly LOC")

    def row(name):
        return page.get_by_role("row").filter(has=page.get_by_label(f"Name of {name}"))

    row("Place").get_by_role("link", name="Split").click()
    page.wait_for_url("**/split/")
    page.get_by_label("New label").fill("Temple")
    page.get_by_label("Names that end in").fill("寺")
    page.keyboard.press("Enter")
    expect(page.locator("#ticked")).to_contain_text("move: 1. That stay: 0. Unticked: 1")
    page.get_by_role("button", name="Split the label").click()
    expect(page.locator("#late-labels")).to_contain_text("choices: 1. Queued for students: 1.")

    page.on("dialog", lambda dialog: dialog.accept())
    row("OFI").get_by_role("link", name="Merge").click()
    page.wait_for_url("**/merge/")
    page.get_by_label("Job title").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Merge the labels").click()
    server.supervisor.finish(
        next(j for j in project.get("jobs/")["results"] if j["kind"] == "merge-labels")
    )
    row("BOOK").get_by_role("button", name="Delete").click()
    expect(row("BOOK")).to_have_count(0)
    assert label_names(project) == ["PER", "Place", "TIME", "Job title", "Temple"]
    assert list(map(marked, project.export())) == [
        "至[Temple 白馬寺]",
        "至[Place 南陽]",
        "[Job title 丞相]至",
    ]


def test_an_open_desk_keeps_its_meaning_when_two_names_are_swapped(server, page):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add(map(record, ["[PER 张三]去[LOC 南京]", "[PER 李四]到[LOC 北京]"]))
    project.draw()
    student = enrol(server, project, f"swapping{project.id}")
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, project).open()
    expect(page.locator("#meanings")).to_contain_text("PERA person's name")
    first = desk.text
    swap(project, "PER", "LOC")
    desk.press("Enter")
    expect(desk.sentence).not_to_have_attribute("aria-label", first)
    desk.press("Enter")
    expect(page.locator("[data-screen=finished]")).to_be_visible()
    desk.is_saved()
    rows = project.export(tagged_by="person")
    assert list(map(marked, rows)) == ["[LOC 张三]去[PER 南京]", "[LOC 李四]到[PER 北京]"]
