"""The navigation: few places, and every page in one of them."""

import pytest

from annotator.projects.models import Membership
from frontend.urls import project_pages
from frontend.views.places import PLACES, navigation

FRAGMENTS = {"jobs-panel"}


def test_every_page_of_a_project_has_its_place():
    placed = {
        route for place in PLACES for page in place.pages for route in (page.route, *page.also)
    }
    assert placed == {pattern.name for pattern in project_pages} - FRAGMENTS


@pytest.mark.parametrize(("role", "places"), [("student", 3), ("reviewer", 3), ("supervisor", 7)])
def test_each_role_has_few_places_and_only_links_that_open(add_member, client, role, places):
    membership = Membership.objects.get(pk=add_member("member", role).member_id)
    client.force_login(membership.user)
    top = navigation(membership, "desk").places
    assert len(top) == places
    for place in top:
        shown = client.get(place.url).context["navigation"]
        assert [link.url for link in shown.places if link.is_current] == [place.url]
        assert all(client.get(link.url).status_code == 200 for link in shown.pages)


@pytest.mark.parametrize(("role", "place"), [("student", "Guideline"), ("reviewer", "Review")])
def test_questions_are_work_for_a_reviewer_and_reading_for_a_student(add_member, role, place):
    membership = Membership.objects.get(pk=add_member("member", role).member_id)
    [current] = (link for link in navigation(membership, "questions").places if link.is_current)
    assert current.title == place
