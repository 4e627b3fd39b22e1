"""Reading a document, and correcting it in place."""

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol, origin, stop_the_clock
from tests.browser.support import AXE, log_in
from tests.support.sentences import bare, record

STORY = [
    "[PER 王明]住在[LOC 南京]。",
    "𠮷先生去了[ORG 上海大学]。",
    "天气很好。",
    "[PER 李华]来了。",
]


class Reader(Desk):
    def __init__(self, page, server, project, name="reader"):
        reviewer = server.add_member(project, f"{name}{project.id}", "reviewer")
        super().__init__(page, origin(server, classroom=True), project)
        log_in(page, origin(server, classroom=True), reviewer.username, reviewer.password)
        self.pages = self.url.removesuffix("desk/")

    def find(self, text):
        self.page.goto(f"{self.pages}search/?text={text}")
        self.page.get_by_role("link", name="In the text").first.click()
        expect(self.page.locator(".line.pointed")).to_be_in_viewport()

    def line(self, text):
        return self.page.locator(".line", has_text=text)

    def states(self):
        return self.page.locator(".line").evaluate_all("all => all.map((e) => e.dataset.state)")


def read_by_people(project):
    rows = project.export()
    return [
        {"text": row["text"], "spans": bare(row["spans"])}
        for row in rows
        if row["provenance"]["tagged_by"] == "person"
    ]


def story(server, **settings):
    project = server.supervisor.new_project(**settings)
    project.add([record("".join(STORY[:3]) + "\n" + STORY[3])])
    return project


@pytest.mark.parametrize("nested", [False, True])
def test_a_hit_opens_at_its_place_where_it_is_corrected(server, page, nested):
    project = story(server, nested=nested)
    reader = Reader(page, server, project)
    reader.find("上海大学")
    expect(page.locator("mark.pointed.guess")).to_contain_text("上海大学")
    with page.expect_request_finished(lambda request: "/review/sentences/" in request.url):
        page.locator("mark.pointed").click()
    page.evaluate("new Promise((drawn) => setTimeout(drawn, 50))")
    reader.drag(5.1, 6.9)
    reader.press("2 Enter")
    reader.is_saved()
    assert reader.text == "天气很好。"
    reader.press("Escape")
    assert reader.states() == ["unread", "read", "unread", "unread"]
    expect(reader.line("先生").locator(".guess")).to_have_count(0)
    corrected = "𠮷先生去了[ORG [LOC 上海]大学]。" if nested else "𠮷先生去了[LOC 上海]大学。"
    assert read_by_people(project) == [record(corrected)]

    reader.line("住在").click()
    page.evaluate(AXE.read_text("utf-8"))
    assert [rule["id"] for rule in page.evaluate("axe.run()")["violations"]] == []
    reader.press("Shift+Enter")
    reader.is_saved()
    assert read_by_people(project) == [record(each) for each in (STORY[0], corrected, STORY[2])]


def test_a_doubled_press_marks_no_sentence_that_was_not_open(server, page):
    reader = Reader(page, server, story(server))
    page.clock.install()
    reader.find("王明")
    stop_the_clock(page)
    for key in ("Enter", "Enter", "Shift+Enter"):
        page.keyboard.press(key)
    page.clock.run_for(1000)
    page.get_by_role("button", name="Mark as read").dblclick()
    reader.is_saved()
    assert reader.states() == ["read", "unread", "unread", "unread"]


def test_no_correction_is_lost_without_notice(server, page):
    project = story(server)
    reader = Reader(page, server, project)
    reader.find("王明")
    reader.press("Enter 3 n")
    expect(page.locator("#drafts")).to_be_visible()
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))

    page.route("**/reading/", lambda route: route.abort())
    reader.press("x Enter")
    reader.is_waiting(1)
    page.reload()
    assert warnings == ["beforeunload"]
    expect(reader.line("住在")).to_have_attribute("data-state", "draft")
    page.unroute("**/reading/")
    expect(reader.line("先生")).to_have_attribute("data-state", "read")
    assert read_by_people(project) == [record("𠮷先生去了上海大学。")]

    first = reader.line("住在").get_attribute("data-id")
    project.api.put(f"{project.path}review/sentences/{first}/", spans=[], base_revision=None)
    reader.button("Show")
    reader.ready().press("Enter")
    expect(page.locator("#problems")).to_contain_text("changed elsewhere first")
    page.reload()
    reader.button("Open mine")
    reader.ready().press("z")
    assert reader.marked == "王明住在南京。"
    reader.press("y Enter")
    reader.is_saved()
    assert read_by_people(project)[0] == record("[ORG 王明]住在[LOC 南京]。")


def test_a_correction_left_behind_is_sent_from_another_page(server, page):
    project = story(server)
    reader = Reader(page, server, project)
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/reading/", lambda route: route.abort())
    reader.find("王明")
    reader.press("Enter Enter Escape")
    reader.is_waiting(1)
    page.goto(reader.pages + "guideline/")
    expect(page.locator("#unsent")).to_contain_text("Open it in the text (1)")
    page.unroute_all()
    expect(page.locator("#unsent")).to_be_hidden()
    assert read_by_people(project) == [record(STORY[0])]


def test_marking_a_paragraph_passes_over_test_sentences_that_show_no_tags(server, page):
    project = story(server)
    project.run("evaluation-sets/", purpose="test", characters=1000, annotators=1)
    reader = Reader(page, server, project)
    reader.find("王明")
    expect(page.locator("#text mark")).to_have_count(0)
    reader.press("Enter Shift+Enter Escape")
    reader.is_saved()
    assert reader.states() == ["blind"] * 4


def test_a_long_text_scrolls_on_and_back_with_little_of_it_on_the_page(server, page):
    project = server.supervisor.new_project()
    lines = [f"这是第{number}段的话，" + "说了很久" * 10 + "。" for number in range(1500)]
    project.add("\n".join(lines).encode(), "书.txt")
    reader = Reader(page, server, project)
    reader.find("第700段")
    expect(reader.line("第650段")).to_be_attached()
    expect(page.locator("#share")).to_have_text("46%")

    for target, by in (("第1000段", 1500), ("第500段", -1500)):
        page.wait_for_function(
            """([text, by]) => document.getElementById("text").textContent.includes(text)
                || scrollBy(0, by)""",
            arg=[target, by],
            polling=100,
        )
        shown = [text.split("段")[0] for text in page.locator(".line").all_text_contents()]
        numbers = [int(text.removeprefix("这是第")) for text in shown]
        assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        assert len(numbers) < 300

    page.locator("#place").fill("1000")
    expect(reader.line("第1499段")).to_be_attached()
    expect(page.get_by_text("End of the document")).to_be_visible()


def test_an_ambiguous_name_is_settled_at_the_desk_and_for_the_document_while_reading(
    server, new_context
):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add([record("[PER 张辽]来了。[PER 张辽]走了。[PER 张辽]又来了。")])
    for name in ("张文远", "张叔高"):
        project.post("entities/", name=name, label="PER", aliases=["张辽"])
    project.run("seed-sets/", documents=[project.get("documents/")["results"][0]["id"]])
    student, page = enrol(server, project, f"linking{project.id}"), new_context().new_page()
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, project).ready()
    with page.expect_response("**/link/"):
        desk.button("张叔高")

    page = new_context().new_page()
    reader = Reader(page, server, project)
    reader.find("走了")
    expect(page.locator(".ambiguous")).to_have_count(2)
    reader.press("Enter")
    expect(page.get_by_role("button", name="张文远")).to_be_visible()
    reader.press("p Shift+P Escape")
    expect(page.locator(".ambiguous")).to_have_count(0)
    assert [row["spans"][0]["entity"] for row in project.export()] == ["张叔高", *["张文远"] * 2]
