"""No work is lost, and the page never calls saved what the server lacks."""

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol, origin, stop_the_clock, submitted_in
from tests.browser.support import log_in
from tests.support.sentences import bare

SUBMISSION = "**/submission/"
FIRST_CHARACTER = [{"start": 0, "end": 1, "label": "ORG"}]


@pytest.fixture(scope="module")
def students(server):
    project = server.supervisor.new_project(auto_train_characters=0)
    # Each begins with another character, so that no correction is remembered in the next.
    project.add([f"{chr(0x3400 + number)}说这是第{number}句话。" for number in range(200)])
    project.draw()
    return [enrol(server, project, name) for name in ("saving-a", "saving-b")]


@pytest.fixture(scope="module")
def logins():
    """Cookies by origin and student, because checking a password is slow."""
    return {}


@pytest.fixture
def open_desk(new_context, logins):
    def open_for(url, student):
        context = new_context()
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        if (url, student.username) not in logins:
            log_in(page, url, student.username, student.password)
            logins[url, student.username] = context.cookies()
        context.add_cookies(logins[url, student.username])
        desk = Desk(page, url, student).open()
        assert page.evaluate("isSecureContext") == ("127.0.0.1" in url)
        return desk

    return open_for


@pytest.fixture(params=[False, True], ids=["localhost", "plain HTTP"])
def url(request, server):
    return origin(server, classroom=request.param)


@pytest.fixture
def student(students):
    return students[0]


@pytest.fixture
def desk(open_desk, url, student):
    return open_desk(url, student)


def edit(desk):
    """Makes `FIRST_CHARACTER` the sentence's only span, and gives the text."""
    desk.click(0, "Control")
    desk.press("3")
    assert desk.marked == f"[ORG {desk.text[0]}]{desk.text[1:]}"
    return desk.text


def correct(desk):
    text = edit(desk)
    desk.press("Enter")
    return text


def finished(student, text):
    return next((row for row in student.get("my-work/")["results"] if row["text"] == text), None)


def stored(student, text):
    row = finished(student, text)
    return row and bare(row["spans"])


def another_tab(desk, url, student):
    return Desk(desk.page.context.new_page(), url, student).open()


def test_edits_that_were_not_accepted_survive_a_reload(desk, student):
    text = edit(desk)
    expect(desk.status).to_have_text("Enter saves these edits")
    desk.has_written()
    desk.page.reload()
    assert desk.ready().marked == f"[ORG {text[0]}]{text[1:]}"
    assert stored(student, text) is None
    desk.press("Enter")
    desk.is_saved()
    assert stored(student, text) == FIRST_CHARACTER


def test_work_goes_on_without_a_network_and_is_sent_when_it_returns(desk, student):
    desk.page.context.set_offline(True)
    texts = [correct(desk) for _ in range(3)]
    desk.is_waiting(3)
    assert len(set(texts)) == 3
    assert stored(student, texts[0]) is None
    desk.page.context.set_offline(False)
    desk.is_saved()
    assert [stored(student, text) for text in texts] == [FIRST_CHARACTER] * 3


def test_unsent_work_survives_a_reload_and_a_closed_tab(desk, url, student):
    context = desk.page.context
    context.route(SUBMISSION, lambda route: route.abort())
    text = correct(desk)
    desk.has_written()
    desk.page.reload()
    desk.ready().is_waiting(1)
    assert desk.text != text
    desk.page.close()
    context.unroute(SUBMISSION)
    another_tab(desk, url, student).is_saved()
    assert stored(student, text) == FIRST_CHARACTER


def test_any_page_warns_of_unsent_work_and_sends_it_when_it_can(server, open_desk, student):
    desk = open_desk(origin(server, classroom=True), student)
    page, notice = desk.page, desk.page.locator("#unsent")
    for address in (SUBMISSION, "**/questions/"):
        page.route(address, lambda route: route.abort())
    desk.press("q")
    text = correct(desk)
    desk.press("b 1")
    desk.has_written()
    page.goto(desk.url.replace("desk", "guideline"))
    expect(notice).to_contain_text("Open it at the desk (3)")
    page.unroute_all()
    expect(notice).to_contain_text("Open it at the desk (1)")
    assert stored(student, text) == FIRST_CHARACTER
    assert student.get("questions/")["results"][-1]["sentence"] == text
    notice.get_by_role("link").click()
    desk.ready().press("Enter")
    desk.is_saved()
    assert stored(student, text) == [{"start": 0, "end": 1, "label": "PER"}]


def test_logging_out_sends_what_it_can_and_asks_about_the_rest(server, page, student):
    log_in(page, server.url, student.username, student.password)
    desk = Desk(page, server.url, student).open()
    page.route(SUBMISSION, lambda route: route.abort())
    text = correct(desk)
    desk.is_waiting(1)
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as asked:
        desk.button("Log out")
    assert "Log out anyway?" in asked.value.message

    # From now on the desk does not try again by itself.
    stop_the_clock(page)
    page.unroute_all()
    desk.button("Log out")
    page.wait_for_url("**/login/**")
    assert stored(student, text) == FIRST_CHARACTER


def test_a_notice_that_comes_by_itself_moves_nothing(server, open_desk, student):
    desk = open_desk(server.url, student)
    desk.press("Enter")
    desk.is_saved()
    top = desk.sentence.bounding_box()["y"]
    desk.page.context.clear_cookies(name="zhuanming_session")
    desk.press("Enter")
    expect(desk.page.locator("#logged-out")).to_be_in_viewport(ratio=1)
    assert desk.sentence.bounding_box()["y"] == top


def test_a_lost_answer_and_a_revision_behind_it_make_no_conflict(desk, student):
    answers = []

    def lose_the_answer(route):
        address = route.request.url.replace("classroom.test", "127.0.0.1")
        answers.append(student.api.put(address, **submitted_in(route.request)))
        route.abort()

    desk.page.route(SUBMISSION, lose_the_answer)
    text = correct(desk)
    desk.is_waiting(1)
    desk.press("b 1 Enter")
    desk.is_waiting(2)
    desk.page.unroute(SUBMISSION)
    desk.is_saved()
    assert stored(student, text) == [{"start": 0, "end": 1, "label": "PER"}]
    assert finished(student, text)["revision"] == answers[0]["revision"] + 1


def test_work_done_after_the_login_ended_is_sent_after_logging_in(desk, student):
    desk.page.context.clear_cookies(name="zhuanming_session")
    text = correct(desk)
    desk.is_waiting(1)
    desk.page.locator("#logged-out a").click()
    desk.page.fill("[name=username]", student.username)
    desk.page.fill("[name=password]", student.password)
    assert stored(student, text) is None
    desk.page.keyboard.press("Enter")
    desk.ready().is_saved()
    assert stored(student, text) == FIRST_CHARACTER


def test_a_missing_csrf_cookie_is_fetched_again(desk, student):
    desk.page.context.clear_cookies(name="zhuanming_csrf")
    text = correct(desk)
    desk.is_saved()
    assert stored(student, text) == FIRST_CHARACTER


def test_a_second_tab_takes_over_the_edits_and_the_first_stands_aside(desk, url, student):
    text = edit(desk)
    second = another_tab(desk, url, student)
    assert second.marked == f"[ORG {text[0]}]{text[1:]}"
    expect(desk.page.get_by_text("open in another tab")).to_be_visible()
    desk.press("x Enter")
    second.press("Enter")
    second.is_saved()
    assert stored(student, text) == FIRST_CHARACTER
    desk.button("Work here instead")
    expect(second.page.get_by_text("open in another tab")).to_be_visible()
    assert desk.ready().text != text


def test_one_students_outbox_is_never_sent_as_anothers(desk, url, students):
    owner, other = students
    context, sent = desk.page.context, []
    context.route(SUBMISSION, lambda route: route.abort())
    text = correct(desk)
    desk.is_waiting(1)

    context.clear_cookies()
    second = context.new_page()
    log_in(second, url, other.username, other.password)
    context.on("request", lambda request: sent.append(request.method))
    context.unroute(SUBMISSION)
    others_desk = Desk(second, url, other).ready()
    expect(desk.page.get_by_text("Someone else has logged in")).to_be_visible()
    expect(desk.sentence).to_be_hidden()
    others_desk.is_saved()
    assert "PUT" not in sent

    desk.page.close()
    context.clear_cookies()
    log_in(second, url, owner.username, owner.password)
    others_desk.ready().is_saved()
    assert stored(owner, text) == FIRST_CHARACTER
    assert stored(other, text) is None


def test_work_is_kept_when_its_sentence_has_gone_to_someone_else(server, desk, students):
    owner, other = students
    text = edit(desk)
    member = f"{owner.path}members/{owner.member_id}/"
    for active in (False, True):
        server.supervisor.patch(member, active=active)
    held = len(other.take(0))
    assert text in [row["text"] for row in other.take(held + 45)]
    desk.page.reload()
    assert desk.ready().text == text
    desk.press("Enter")
    desk.is_saved()
    assert stored(owner, text) == FIRST_CHARACTER


def test_a_change_made_elsewhere_is_not_overwritten_until_the_student_says_so(desk, student):
    text = edit(desk)
    [assignment] = [row for row in student.take(0) if row["text"] == text]
    student.submit(assignment, [])
    desk.press("Enter")
    expect(desk.status).to_have_text("Some work needs your attention")
    desk.page.reload()
    expect(desk.page.locator("#problems")).to_contain_text("changed elsewhere")
    assert stored(student, text) == []
    desk.button("Open mine")
    expect(desk.sentence).to_have_attribute("aria-label", text)
    desk.press("Enter")
    desk.is_saved()
    assert stored(student, text) == FIRST_CHARACTER


@pytest.mark.parametrize("status", [400, 500])
def test_a_sentence_that_the_server_rejects_is_kept_and_holds_up_no_other(
    server, open_desk, student, status
):
    desk = open_desk(server.url, student)
    [assignment] = [row for row in student.take(0) if row["text"] == desk.text]
    address = f"**/{assignment['id']}/submission/"
    error = {"error": {"code": "refused", "message": "Not now."}}
    desk.page.route(address, lambda route: route.fulfill(status=status, json=error))
    rejected = correct(desk)
    state = "problem" if status == 400 else "waiting"
    # A refusal's notice moves the sentence, and a click aimed before it would miss.
    expect(desk.status).to_have_attribute("data-state", state)
    with desk.page.expect_response(lambda r: r.request.method == "PUT" and r.ok):
        later = correct(desk)
    assert stored(student, later) == FIRST_CHARACTER
    expect(desk.status).to_have_attribute("data-state", state)
    desk.page.unroute(address)
    desk.page.reload()
    desk.ready().is_saved()
    assert stored(student, rejected) == FIRST_CHARACTER


def test_the_page_says_so_when_the_browser_stores_nothing(server, open_desk, student):
    desk = open_desk(server.url, student)
    desk.page.add_init_script("indexedDB.open = () => { throw new Error('forbidden'); }")
    desk.open().page.context.set_offline(True)
    text = correct(desk)
    expect(desk.status).to_have_text("Not saved: 1. Keep this page open.")
    desk.page.context.set_offline(False)
    desk.is_saved()
    assert stored(student, text) == FIRST_CHARACTER


def test_work_survives_the_server_being_killed(server, open_desk, students):
    desks = [open_desk(origin(server, bool(n)), student) for n, student in enumerate(students)]
    server.kill()
    try:
        texts = [correct(desk) for desk in desks]
        for desk in desks:
            desk.is_waiting(1)
    finally:
        server.start()
    for desk, student, text in zip(desks, students, texts, strict=True):
        desk.is_saved()
        assert stored(student, text) == FIRST_CHARACTER
