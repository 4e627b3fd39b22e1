"""Names, logins and roles."""

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.test import Client

from annotator.projects.models import Membership, Profile
from annotator.workflows.projects import change_member
from tests.platform.support import LocalApi


def logged_in_as(username, password):
    browser = Client()
    Profile.objects.update(password_handed_out=False)
    browser.post("/login/", {"username": username, "password": password})
    account = User.objects.filter(pk=browser.session.get("_auth_user_id")).first()
    return account and account.username


def change(project, member_id, **changes):
    return project.api.call("PATCH", f"{project.path}members/{member_id}/", changes)


def own_id(project):
    return Membership.objects.get(project=project.id, user=project.api.user).pk


def test_logins_ignore_case_and_older_pairs_both_get_in(project):
    [added] = project.post("members/", people="Élan")
    assert logged_in_as("éLAN", added["password"]) == "Élan"
    for login in ("Li", "li"):
        User.objects.create_user(login, password=f"of {login}")
    assert [logged_in_as(login, f"of {login}") for login in ("Li", "li")] == ["Li", "li"]
    assert logged_in_as("Li", "of li") is None
    assert len(project.post("members/", people="Li\nli")) == 2
    [unclear] = project.post("members/preview/", people="LI")["people"]
    assert "any of Li, li" in unclear["note"]
    assert (
        change(project, project.post("members/", people="li")[0]["id"], name="李").status_code
        == 400
    )


def test_another_case_gives_no_further_tries_and_no_second_account(project):
    [added] = project.post("members/", people="élan")
    for login in ["élan", "ÉLAN"] * 5:
        logged_in_as(login, "wrong")
    assert logged_in_as("Élan", added["password"]) is None
    form = {"username": "Élan", "password1": "quiet-room", "password2": "quiet-room"}
    answer = Client().post(project.post("invitations/")["url"], form)
    assert "The login Élan is taken" in answer.content.decode()


def test_a_mended_login_keeps_the_password_and_is_logged(project):
    added, _ = project.post("members/", people="2001 张山\nTaken")
    assert change(project, added["id"], username="taken").status_code == 400
    assert change(project, added["id"], username="a b").status_code == 400
    mended = change(project, added["id"], username="２００２", name=" 张三\n").json()
    assert (mended["username"], mended["name"]) == ("2002", "张三")
    assert logged_in_as("2002", added["password"]) == "2002"
    assert logged_in_as("2001", added["password"]) is None
    assert project.get("audit-log/")["results"][0]["what"] == "Renamed 张山 (2001) to 张三 (2002)."


def test_an_account_that_others_rely_on_is_renamed_by_its_owner_or_the_administrator(project):
    administrator = User.objects.create_superuser("root")
    shared, root = project.post("members/", people="shared\nroot", role="supervisor")
    owner = LocalApi(User.objects.get(username="shared"))
    owner.user.memberships.create(project_id=LocalApi(administrator).new_project().id)
    for member in (shared, root):
        for changes in ({"name": "别名"}, {"username": "other"}):
            assert "outside your projects" in change(project, member["id"], **changes).text
    # A script may send back all that it read.
    for row in project.get("members/")["results"]:
        assert change(project, row["id"], **row | {"quota": 3}).json() == row | {"quota": 3}
    assert owner.patch("me/", name="自己", username="ignored")["name"] == "自己"
    mended = change(project.seen_by(LocalApi(administrator)), shared["id"], username="mended")
    assert (mended.json()["username"], mended.json()["name"]) == ("mended", "自己")


def test_namesakes_are_told_apart_only_where_they_meet(project, supervisor):
    project.post("members/", people="2001 张伟\n2002 张伟\n2003 李娜")
    supervisor.new_project().post("members/", people="2004 李娜")
    shown = [row["name"] for row in project.get("progress/")["members"]]
    assert shown == ["supervisor", "张伟 (2001)", "张伟 (2002)", "李娜"]
    assert project.get("audit-log/")["results"][0]["what"] == f"Added {', '.join(shown[1:])}."


@pytest.mark.parametrize("changes", [{"role": "student"}, {"active": False}])
def test_the_last_supervisor_who_can_log_in_stays_one(project, add_member, changes):
    add_member("disabled", "supervisor")
    User.objects.filter(username="disabled").update(is_active=False)
    assert change(project, own_id(project), **changes).status_code == 400
    assert project.get()["role"] == "supervisor"


def test_a_request_that_waited_while_its_sender_was_demoted_changes_nothing(project, add_member):
    other = add_member("other", "supervisor")
    add_member("third", "supervisor")
    read_earlier = Membership.objects.get(pk=own_id(project))
    change(project, other.member_id, role="student")
    with pytest.raises(PermissionDenied):
        change_member(membership=read_earlier, user=other.api.user, changes={"active": False})
    assert project.get()["role"] == "supervisor"


def test_an_invitation_link_has_the_public_address(project, settings):
    settings.PUBLIC_URL = "https://corpus.example.org"
    link = project.post("invitations/")["url"]
    assert link.startswith("https://corpus.example.org/join/")
    assert link in project.api.call("GET", f"/{project.path}people/").text
