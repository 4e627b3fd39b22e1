import pytest
from django.contrib.auth.models import User

from annotator.tagging import taggers
from tests.platform.support import LocalApi, assert_tallies_equal_a_recount


@pytest.fixture(autouse=True)
def isolated(db, settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    monkeypatch.setattr("annotator.jobs.services.wake", lambda *_: None)
    taggers._trained.cache_clear()
    yield
    # Whatever a test has done, it has also tried the tallies.
    assert_tallies_equal_a_recount()


@pytest.fixture
def supervisor():
    return LocalApi(User.objects.create_user("supervisor"))


@pytest.fixture
def project(supervisor):
    return supervisor.new_project()


@pytest.fixture
def add_member(project):
    """Gives the project as a new member sees it."""

    def add(username, role="student", to=project):
        [added] = to.post("members/", people=username, role=role)
        member = to.seen_by(LocalApi(User.objects.get(username=username)))
        member.member_id = added["id"]
        return member

    return add


@pytest.fixture
def first(add_member):
    return add_member("first")


@pytest.fixture
def second(add_member):
    return add_member("second")
