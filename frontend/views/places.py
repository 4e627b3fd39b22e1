"""A project's places, each with its pages: the one table that the navigation is made from."""

from collections.abc import Callable
from typing import NamedTuple

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from annotator.annotation.assigning import unreachable_items
from annotator.guideline.selectors import open_question_count
from annotator.projects.models import Membership, Project, Role
from annotator.quality.selectors import dispute_counts, open_flags


class Page(NamedTuple):
    route: str
    title: Promise | str
    role: Role = Role.SUPERVISOR
    also: tuple[str, ...] = ()
    """Routes that are opened from this page, and have no link in the navigation."""
    waiting: Callable[[Project], int] | None = None
    """Counts the work that waits there."""
    hidden_when_empty: bool = False


class Place(NamedTuple):
    title: Promise | str
    pages: list[Page]


PLACES = [
    Place(
        _("See progress"),
        [
            Page("dashboard", _("Overview")),
            Page("outlook", _("When to stop")),
            Page("models", _("Models"), also=("pruned-models",)),
            Page("errors", _("The model's mistakes")),
        ],
    ),
    Place(
        _("Prepare"),
        [
            Page("corpus", _("Upload text"), also=("preview",)),
            Page("labels", _("Labels"), also=("merge-label", "split-label")),
            Page("word-lists", _("Lists and patterns")),
            Page("batches", _("Hand out work")),
        ],
    ),
    Place(
        _("Correct tags"),
        [
            Page("desk", _("Desk"), Role.STUDENT),
            Page("my-work", _("My work"), Role.STUDENT, ("my-feedback",)),
            Page(
                "guideline",
                _("Guideline"),
                Role.STUDENT,
                ("guideline-version", "edit-guideline", "new-ruling", "questions"),
            ),
        ],
    ),
    Place(
        _("Review"),
        [
            Page(
                "review",
                _("Disagreements"),
                Role.REVIEWER,
                ("adjudication",),
                waiting=lambda project: sum(dispute_counts(project).values()),
            ),
            Page("questions", _("Questions"), Role.REVIEWER, waiting=open_question_count),
            Page(
                "flags",
                _("Skipped and flagged"),
                Role.REVIEWER,
                waiting=lambda project: open_flags(project).count(),
            ),
            Page(
                "unreachable",
                _("Waiting for another person"),
                Role.REVIEWER,
                waiting=lambda project: unreachable_items(project).count(),
                hidden_when_empty=True,
            ),
            Page("student-quality", _("Students"), Role.REVIEWER),
            Page("agreement", _("Agreement"), Role.REVIEWER),
            Page("doubts", _("Doubted corrections"), Role.REVIEWER),
        ],
    ),
    Place(
        _("Read and search"),
        [
            Page(
                "documents",
                _("Documents"),
                Role.REVIEWER,
                ("edit-document", "reading", "reading-at"),
            ),
            Page("search", _("Search"), Role.REVIEWER, ("fix-preview", "queue-preview", "queued")),
            Page("names", _("All names"), Role.REVIEWER),
            Page("proposed-names", _("Proposed names"), Role.REVIEWER),
            Page("entities", _("Register of entities"), Role.REVIEWER, ("entity",)),
            Page("fixes", _("Bulk fixes"), Role.REVIEWER),
        ],
    ),
    Place(
        _("Export"),
        [
            Page("export", _("Export")),
            Page("releases", _("Releases")),
        ],
    ),
    Place(
        _("Manage"),
        [
            Page("people", _("People"), also=("person",)),
            Page("settings", _("Settings")),
            Page("audit-log", _("Audit log")),
            Page("project-life", _("Archive, move, delete")),
        ],
    ),
]


class Link(NamedTuple):
    url: str
    title: Promise | str
    is_current: bool
    waiting: int | None = None


class Navigation(NamedTuple):
    places: list[Link]
    pages: list[Link]
    """Those of the current place."""


def navigation(membership: Membership, route: str) -> Navigation:
    project, places = membership.project, _places_of(membership)
    pages = [page for place in places for page in place.pages]
    here = next((page for page in pages if page.route == route), None) or next(
        (page for page in pages if route in page.also), None
    )

    def url(page: Page) -> str:
        return reverse(page.route, args=[project.pk])

    links = []
    for page in next((place.pages for place in places if here in place.pages), []):
        waiting = page.waiting(project) if page.waiting else None
        if waiting or page == here or not page.hidden_when_empty:
            links.append(Link(url(page), page.title, page == here, waiting))
    return Navigation(
        [Link(url(place.pages[0]), place.title, here in place.pages) for place in places],
        links if len(links) > 1 else [],
    )


def _places_of(membership: Membership) -> list[Place]:
    """Whoever may enter only one place, as a student, gets its pages as their places."""
    places = [
        Place(place.title, pages)
        for place in PLACES
        if (pages := [page for page in place.pages if membership.may(page.role)])
    ]
    return places if len(places) > 1 else [Place(page.title, [page]) for page in places[0].pages]
