import pytest
from playwright.sync_api import expect

from tests.browser.desk import composing, glance, stop_the_clock
from tests.browser.support import log_in
from tests.support.sentences import record
from tests.support.server import CLASSROOM_HOST

ANSWERS = [
    ("[PER 王明]住在[LOC 南京市]。", "[PER 王明]住在[LOC 南京]市。"),
    ("𠮷先生去了[LOC 上海]。", "[PER 𠮷]先生去了[ORG 上海]。"),
]
TEXTS = [record(first)["text"] for first, _ in ANSWERS]


@pytest.fixture
def project(server):
    project = server.supervisor.new_project()
    project.add(TEXTS)
    project.draw(overlap_share=1)
    for side, name in enumerate(("first", "second")):
        student = server.add_member(project, f"{name}{project.id}")
        for assignment in student.take():
            marked = ANSWERS[TEXTS.index(assignment["text"])][side]
            student.submit(assignment, record(marked)["spans"])
    project.disputes = {
        d["text"]: d["sentence"] for d in project.get("review/disputes/")["results"]
    }
    return project


def open_sentence(page, server, project, text):
    reviewer = server.add_member(project, f"reviewer{project.id}", "reviewer")
    url = f"http://{CLASSROOM_HOST}:{server.port}"
    log_in(page, url, reviewer.username, reviewer.password)
    page.goto(f"{url}/projects/{project.id}/review/sentences/{project.disputes[text]}/")
    expect(page.get_by_role("application")).to_be_focused()
    glance(page)


def counting(project, text):
    return project.get(f"review/sentences/{project.disputes[text]}/")["versions"][-1]


def test_a_reviewer_picks_with_one_key_then_edits_the_next_sentence(page, server, project):
    open_sentence(page, server, project, TEXTS[0])
    page.keyboard.press("e")
    with composing(page, "zhuanming", "专名"):
        pass
    expect(page.locator("#reason")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("k")
    expect(page.get_by_role("application", name=TEXTS[1])).to_be_focused()
    picked = counting(project, TEXTS[0])
    assert (picked["kind"], picked["note"]) == ("ruling", "专名")
    assert picked["spans"] == record(ANSWERS[0][1])["spans"]

    page.locator('[data-take="1"]').first.click()
    page.locator('#sentence mark[data-label="LOC"] .char').first.click()
    page.keyboard.press("x")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No disagreement is open")).to_be_visible()
    assert counting(project, TEXTS[1])["spans"] == record("[PER 𠮷]")["spans"]


def test_an_overtaken_reviewer_is_told_and_can_then_mend_the_split(page, server, project):
    open_sentence(page, server, project, TEXTS[0])
    path = f"review/sentences/{project.disputes[TEXTS[0]]}/"
    base = project.get(path)["base_revision"]
    project.api.put(project.path + path, spans=record(ANSWERS[0][1])["spans"], base_revision=base)
    page.keyboard.press("j")
    page.get_by_role("link", name="See what counts now").click()
    expect(page.locator("#case-status")).to_contain_text("Adjudicated")

    page.get_by_text("Mend the split").click()
    page.fill("[name=lines]", "王明住在\n南京市。")
    page.get_by_role("button", name="Cut as shown").click()
    expect(page.get_by_role("application", name="王明住在", exact=True)).to_be_visible()
    assert [row["spans"] for row in project.export()[:2]] == [
        record("[PER 王明]")["spans"],
        record("[LOC 南京]")["spans"],
    ]


def test_a_second_press_does_not_decide_the_next_dispute(page, server, project):
    open_sentence(page, server, project, TEXTS[0])
    stop_the_clock(page)
    page.keyboard.press("j")
    expect(page.get_by_role("application", name=TEXTS[1])).to_be_focused()
    for key in ("j", "Enter", "n"):
        page.keyboard.press(key)
    page.locator("[data-pick]").first.click(force=True)
    page.clock.run_for(1000)
    page.keyboard.press("k")
    expect(page.get_by_text("No disagreement is open")).to_be_visible()
    assert counting(project, TEXTS[1])["spans"] == record(ANSWERS[1][1])["spans"]
