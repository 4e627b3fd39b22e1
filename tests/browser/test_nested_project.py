"""A project with nested names, from the practice to a reviewer's feedback."""

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol
from tests.browser.support import AXE, log_in
from tests.support.sentences import bare, record

OUTER = "他在[ORG 北京大学]和[ORG 南京医院]。"
MINE = "他在[ORG [LOC 北京]大学]和[ORG 南京医院]。"
THEIRS = "他在[ORG 北京大学]和[ORG [LOC 南京]医院]。"
BOTH = "他在[ORG [LOC 北京]大学]和[ORG [LOC 南京]医院]。"


def visit(server, new_context, member, project):
    page = new_context().new_page()
    log_in(page, server.url, member.username, member.password)
    return Desk(page, server.url, project)


def test_inner_names_go_from_the_practice_to_the_desk_to_review_and_back(server, new_context):
    project = server.supervisor.new_project(nested=True, auto_train_characters=0)
    project.add([record(OUTER)])
    project.draw(overlap_share=1)
    student = server.add_member(project, f"inner{project.id}")
    desk = visit(server, new_context, student, project).ready()
    desk.press("Enter 1 Enter d Enter r Enter ArrowDown x Enter Space Enter w f Enter")
    expect(desk.page.locator("#practice-step")).to_have_text("Practice 8 of 10")
    desk.press("i Enter o Enter ArrowDown 2 Enter")
    expect(desk.sentence).to_have_attribute("aria-label", record(OUTER)["text"])
    desk.drag(2.1, 3.9)
    desk.press("2")
    desk.page.evaluate(AXE.read_text("utf-8"))
    assert [rule["id"] for rule in desk.page.evaluate("axe.run()")["violations"]] == []
    desk.has_written()
    assert desk.open().marked == MINE
    desk.press("Enter")
    desk.is_saved()
    other = enrol(server, project, f"other{project.id}")
    other.submit(other.take()[0], record(THEIRS)["spans"])

    reviewer = server.add_member(project, f"reviewer{project.id}", "reviewer")
    review = visit(server, new_context, reviewer, project)
    review.page.goto(review.url.replace("desk/", "review/"))
    review.page.get_by_role("link", name="Start adjudicating").click()
    assert review.ready().marked == MINE
    review.page.locator('[data-take="1"]').last.click()
    assert review.marked == BOTH
    review.press("Enter")
    expect(review.page.get_by_text("No disagreement is open")).to_be_visible()
    assert bare(project.export()[0]["spans"]) == record(BOTH)["spans"]

    for path, inner in (("my-work/", ["北京LOC"]), ("my-work/feedback/", ["北京LOC", "南京LOC"])):
        desk.page.goto(desk.url.replace("desk/", path))
        expect(desk.page.locator(".tagged").first.locator("mark mark")).to_have_text(inner)


def test_an_open_desk_takes_work_that_is_queued_for_inner_names_alone(server, new_context):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add([record(OUTER)], role="seed")
    desk = visit(server, new_context, enrol(server, project, f"late{project.id}"), project)
    desk.page.clock.install()
    desk.page.reload()
    expect(desk.page.get_by_text("Nothing to correct just now")).to_be_visible()
    project.api.patch(project.path, nested=True)
    project.run("inner-spans/queue/")
    desk.page.clock.fast_forward(60_000)
    expect(desk.page.locator("#sent-back")).to_contain_text("inside or around")
    assert desk.marked == OUTER
    desk.press("i 2 ArrowDown i 2 Enter")
    desk.is_saved()
    assert bare(project.export()[0]["spans"]) == record(BOTH)["spans"]
