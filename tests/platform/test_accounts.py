"""Wrong passwords and links, and what is left of someone's access after a change."""

from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from annotator.projects.first_account import setup_token
from annotator.projects.models import ApiToken, Profile
from annotator.projects.tokens import new_token
from tests.platform.support import LocalApi

FIRST, OWN = "first-of-their-own", "quiet-reading-room"
LOGGED_IN, LOCKED = 302, 429


def log_in(username, password, browser=None):
    form = {"username": username, "password": password}
    return (browser or Client()).post("/login/", form).status_code


def guess(username):
    assert [log_in(username, "wrong") for _ in range(10)][-1] == LOCKED


def change(old, new=OWN):
    return {"old_password": old, "new_password1": new, "new_password2": new}


def script_of(browser):
    token = browser.post("/api/v1/me/token/").json()["token"]
    return Client(headers={"Authorization": f"Token {token}"})


def account():
    return User.objects.get(username="student")


def has_access(client):
    return client.get("/api/v1/me/").status_code == 200


@pytest.fixture
def student(project):
    """With a browser in which they are logged in."""
    [added] = project.post("members/", people="student")
    browser = Client()
    assert log_in("student", added["password"], browser) == LOGGED_IN
    browser.post("/password/", change("", FIRST))
    return added | {"browser": browser, "password": FIRST}


@pytest.fixture
def elsewhere():
    return LocalApi(User.objects.create_user("colleague")).new_project()


def test_wrong_passwords_shut_out_neither_the_classroom_nor_the_owners_browser(project, student):
    [neighbour] = project.post("members/", people="neighbour")
    student["browser"].post("/logout/")
    guess("student")
    assert log_in("student", student["password"]) == LOCKED
    assert log_in("ｓｔｕｄｅｎｔ ", student["password"]) == LOCKED
    assert log_in("neighbour", neighbour["password"]) == LOGGED_IN
    assert log_in("student", student["password"], student["browser"]) == LOGGED_IN


def test_a_made_up_mark_of_a_browser_gives_no_further_tries(student):
    guess("student")
    browser = Client()
    browser.cookies["zhuanming_browser"] = "0" * 32
    assert log_in("student", student["password"], browser) == LOCKED


def test_a_lock_ends_after_five_minutes_however_often_it_is_tried(student):
    guess("student")
    for minutes in (4, 1):
        assert log_in("student", "wrong") == LOCKED
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))
    assert log_in("student", student["password"]) == LOGGED_IN


def test_the_form_for_changing_a_password_is_throttled_and_stores_none(student):
    post = student["browser"].post
    for _ in range(10):
        post("/account/", change("mistyped"))
    assert post("/account/", change(student["password"])).status_code == LOCKED
    stored = AccessAttempt.objects.get().post_data
    assert "mistyped" not in stored
    assert OWN not in stored


def test_a_failed_login_puts_nothing_of_the_clients_into_the_log(caplog):
    log_in("typed\nname", "wrong", Client(headers={"User-Agent": "typed"}))
    assert "login failure by 127.0.0.1" in caplog.text
    assert "typed" not in caplog.text


def test_guessing_at_a_link_shuts_that_link_and_no_other(project):
    aimed_at, other = (project.post("invitations/")["url"] for _ in range(2))
    for link in (aimed_at, f"/setup/{setup_token()}/"):
        assert [Client().get(f"{link[:-3]}{n}/").status_code for n in range(10)][8:] == [
            404,
            LOCKED,
        ]
        assert Client().get(link).status_code == LOCKED
    assert Client().get(other).status_code == 200


def test_a_handed_out_password_opens_nothing_until_it_is_replaced(project):
    [added] = project.post("members/", people="student")
    script = Client(headers={"Authorization": f"Token {new_token(account(), ends_earlier=True)}"})
    browser, desk = Client(), f"/{project.path}desk/"
    typed = {"username": "student", "password": added["password"], "next": desk}
    assert browser.post("/login/", typed).url == "/password/"
    for unfit in (added["password"], "short", "12345678901"):
        assert browser.post("/password/", change("", unfit)).status_code == 200
    assert browser.get(desk).url.startswith("/login/")
    assert browser.post("/api/v1/me/token/").status_code == 401
    assert browser.post("/password/", change("")).url == desk
    assert list(map(has_access, (browser, script))) == [True, True]
    assert browser.session.get_expiry_age() > 24 * 3600
    assert log_in("student", added["password"]) != LOGGED_IN
    assert Client().post("/login/", typed | {"password": OWN}).url == desk


def test_a_reset_asks_for_a_new_password_and_ends_a_choice_that_was_begun(project, student):
    reset, browsers = f"members/{student['id']}/password/", [Client(), Client(), Client()]
    log_in("student", project.post(reset)["password"], browsers[0])
    password = project.post(reset)["password"]
    for browser in browsers[1:]:
        log_in("student", password, browser)
    assert not any(map(has_access, browsers))
    for browser in (*browsers, Client()):
        browser.post("/password/", change(""))
    assert list(map(has_access, browsers)) == [False, True, False]


def test_a_reset_ends_sessions_tokens_and_the_lock(project, student):
    script = script_of(student["browser"])
    guess("student")
    assert has_access(script)
    new = project.post(f"members/{student['id']}/password/")
    assert not has_access(script)
    assert not has_access(student["browser"])
    assert log_in("student", new["password"]) == LOGGED_IN


def test_changing_ones_password_ends_the_token_and_other_sessions(student):
    script, other = script_of(student["browser"]), Client()
    log_in("student", student["password"], other)
    student["browser"].post("/account/", change(student["password"]))
    assert list(map(has_access, (student["browser"], script, other))) == [True, False, False]


def test_a_list_does_not_let_in_an_account_that_another_supervisor_made(student, elsewhere):
    answer = elsewhere.api.call("POST", elsewhere.path + "members/", {"people": "new\nstudent"})
    assert "do not supervise: student." in answer.json()["error"]["message"]
    assert elsewhere.get("members/")["count"] == 1


def test_a_supervisor_cannot_follow_a_student_into_another_project(project, student, elsewhere):
    Profile.objects.update(password_handed_out=True)  # As in a session from before 0.3.0.
    link, browser = elsewhere.post("invitations/")["url"], student["browser"]
    for form in ({}, change(student["password"], student["password"])):
        assert browser.post(link, form).status_code == 200
    assert elsewhere.get("members/")["count"] == 1
    assert browser.post(link, change(student["password"])).status_code == 302
    assert browser.get(f"/api/v1/{elsewhere.path}").status_code == 200
    assert log_in("student", student["password"]) != LOGGED_IN
    reset = project.api.call("POST", f"{project.path}members/{student['id']}/password/")
    assert "rights outside your projects" in reset.json()["error"]["message"]


@pytest.mark.parametrize("changes", [{"active": False}, {"role": "reviewer"}])
def test_a_former_supervisor_keeps_no_download_and_no_link(project, add_member, changes):
    former = add_member("former", "supervisor")
    project.add(["我去南京"])
    downloads = [former.run("exports/")["url"], f"/api/v1/{project.path}work-sheet/"]
    link = former.post("invitations/", role="supervisor")["url"]
    script = script_of(former.api.client)
    assert {script.get(url)["Cache-Control"] for url in downloads} == {"no-store"}
    assert {script.get(url).status_code for url in downloads} == {200}
    project.api.patch(f"{project.path}members/{former.member_id}/", **changes)
    for client in (script, former.api.client):
        assert {client.get(url).status_code for url in downloads} <= {403, 404}
    assert Client().get(link).status_code == 404


def test_the_command_adds_a_token_or_replaces_them_and_a_stored_hash_is_none(supervisor):
    def script(token):
        return Client(headers={"Authorization": f"Token {token}"})

    def by_command(*options):
        call_command("drf_create_token", "Supervisor", *options, stdout=(printed := StringIO()))
        return script(printed.getvalue().split()[2])

    scripts = [by_command(), by_command(), script(ApiToken.objects.first().digest)]
    assert list(map(has_access, scripts)) == [True, True, False]
    scripts.append(by_command("--reset"))
    assert list(map(has_access, scripts)) == [False, False, False, True]
    User.objects.update(is_active=False)
    assert not has_access(scripts[-1])
