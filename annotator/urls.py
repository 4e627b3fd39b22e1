"""The REST API, under /api/v1/. Each app lists its routes in its own ``api`` module."""

from importlib import import_module
from importlib.util import find_spec

from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

_modules = [
    import_module(f"{app}.api")
    for app in settings.INSTALLED_APPS
    if app.startswith("annotator.") and find_spec(f"{app}.api")
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The default view is blank under our content security policy.
    path(
        "docs/",
        SpectacularSwaggerSplitView.as_view(template_name="frontend/api_docs.html"),
        name="api-docs",
    ),
]
for module in _modules:
    urlpatterns += getattr(module, "urlpatterns", [])
    urlpatterns.append(path("projects/<id:project_id>/", include(module.project_urlpatterns)))
