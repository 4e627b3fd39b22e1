"""What all of a project's pages share: the check of the role, and the navigation."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.common.label_titles import showing_titles
from annotator.projects.access import require_role
from annotator.projects.models import Role
from frontend.views.places import navigation

Context = dict[str, Any]


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def project_page(
    role: Role, template: str
) -> Callable[[Callable[..., Context | HttpResponse]], Callable[..., HttpResponse]]:
    """The view takes the request, the caller's membership and the route's other ids."""

    def decorate(view: Callable[..., Context | HttpResponse]) -> Callable[..., HttpResponse]:
        @wraps(view)
        def respond(request: HttpRequest, project_id: int, **ids: Any) -> HttpResponse:
            membership = require_role(user_of(request), project_id, role)
            try:
                context = view(request, membership, **ids)
            except ObjectDoesNotExist as error:
                raise Http404 from error
            if isinstance(context, HttpResponse):
                return context
            route = request.resolver_match and request.resolver_match.url_name
            labels = list(membership.project.labels.all())
            shared = {
                "project": membership.project,
                "membership": membership,
                "labels": [label for label in labels if not label.archived],
                "navigation": navigation(membership, route or ""),
                "guide": "supervisor-guide" if membership.may(Role.REVIEWER) else "student-guide",
                "api": f"/api/v1/projects/{project_id}",
            }
            with showing_titles({each.name: each.shown_title for each in labels}):
                return render(request, f"frontend/{template}", shared | context)

        return require_safe(login_required(never_cache(ensure_csrf_cookie(respond))))

    return decorate
