from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone, translation

from annotator.demo.services import offer_demo
from annotator.projects.first_account import setup_token
from annotator.projects.models import Invitation, Project
from tests.platform.support import LocalApi

PASSWORDS = {"password1": "quiet-reading-room", "password2": "quiet-reading-room"}


def can_log_in(username, password):
    return Client().post("/login/", {"username": username, "password": password}).status_code == 302


def test_the_setup_link_works_once():
    link = f"/setup/{setup_token()}/"
    assert Client().get("/setup/guess/").status_code == 404
    assert Client().post(link, {"username": "first"} | PASSWORDS).status_code == 302
    assert Client().post(link, {"username": "second"} | PASSWORDS).status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]


def test_a_short_password_is_refused_in_the_readers_language():
    typed = {"username": "first", "password1": "qrs7", "password2": "qrs7"}
    answer = Client().post(f"/setup/{setup_token()}/", typed, HTTP_ACCEPT_LANGUAGE="zh")
    assert "密码太短" in answer.content.decode()


def test_the_demo_speaks_the_language_of_whoever_reads_it():
    offer_demo()
    demo = Project.objects.get()
    with translation.override("zh-hans"):
        assert "How to work" not in demo.guideline_versions.get().text
        assert demo.labels.get(name="PER").shown_title == "人名"


def test_a_reset_replaces_the_password_but_never_that_of_an_outside_account(project):
    User.objects.create_user("colleague", password="their-own")
    student, colleague = project.post("members/", people="student\ncolleague")
    assert colleague["password"] is None
    new = project.post(f"members/{student['id']}/password/")
    assert can_log_in("student", new["password"])
    assert not can_log_in("student", student["password"])
    assert (
        project.api.call("POST", f"{project.path}members/{colleague['id']}/password/").status_code
        == 400
    )
    assert can_log_in("colleague", "their-own")
    assert "Reset the password of student." in [
        e["what"] for e in project.get("audit-log/")["results"]
    ]


def test_an_invitation_admits_as_many_as_it_says_until_it_expires(project):
    url = project.post("invitations/", uses=1, role="reviewer")["url"]
    assert Client().post(url, {"username": "joiner"} | PASSWORDS).status_code == 302
    assert Client().post(url, {"username": "late"} | PASSWORDS).status_code == 404
    joiner = LocalApi(User.objects.get(username="joiner"))
    assert joiner.get(project.path)["role"] == "reviewer"
    assert joiner.call("POST", "projects/", {"name": "mine"}).status_code == 403
    url = project.post("invitations/")["url"]
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(url).status_code == 404


def test_a_token_works_until_it_is_revoked(supervisor):
    script = Client(headers={"Authorization": f"Token {supervisor.post('me/token/')['token']}"})
    assert script.get("/api/v1/me/").json()["username"] == "supervisor"
    supervisor.delete("me/token/")
    assert script.get("/api/v1/me/").status_code == 401


def test_labels_are_taken_as_typed_and_a_key_belongs_to_one_of_them(supervisor):
    project = supervisor.new_project(labels="人名，PER.NAM、TITLE")
    first, *_ = project.get("labels/")
    supervisor.patch(f"{project.path}labels/{first['id']}/", key="3")
    keys = {label["name"]: label["key"] for label in project.get("labels/")}
    assert keys == {"人名": "3", "PER.NAM": "2", "TITLE": ""}


def test_the_usual_labels_get_chinese_titles_from_a_chinese_reader(supervisor):
    answer = supervisor.client.post(
        "/api/v1/projects/", {"name": "新闻"}, HTTP_ACCEPT_LANGUAGE="zh"
    )
    assert [label["title"] for label in answer.json()["labels"]] == ["人名", "地名", "机构名"]


def test_a_label_with_a_bracket_is_refused_and_a_missing_slash_keeps_the_method(supervisor):
    asked = {"name": "新闻", "labels": ["PER", "Job (title)"]}
    assert supervisor.call("POST", "projects", asked).status_code == 308
    assert list(supervisor.call("POST", "projects/", asked).json()["error"]["fields"]) == [
        "labels.1.name"
    ]
