"""How an endpoint is declared, so that validation, paging and the schema cannot drift apart."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.contrib.auth.models import User
from django.http.response import HttpResponseBase
from django.urls import register_converter
from django.urls.converters import IntConverter
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.common.errors import ErrorSerializer

SerializerClass = type[serializers.Serializer]
MAX_ID = 10**15 - 1


class IdConverter(IntConverter):
    """``<id:name>`` in a route: a number that fits the database's integers."""

    regex = "[0-9]{1,15}"


register_converter(IdConverter, "id")


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **options)


class Paging(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class Endpoint(APIView):
    subject = ""
    """The id in the route that `initial` looks up, so that rights are checked before the body."""
    largest_file = 0
    """In bytes, for an endpoint that takes an upload."""
    open_when_archived = False
    """True where even a call other than GET leaves the project's content as it is."""

    @property
    def default_response_headers(self) -> dict[str, str]:
        # The computers of a classroom are shared, and so are their browsers' caches.
        return super().default_response_headers | {"Cache-Control": "no-store"}

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def page_of(self, rows: Any, present: Callable[[list[Any]], Any]) -> Response:
        paging = Paging()
        page: list[Any] = paging.paginate_queryset(rows, self.request) or []
        return paging.get_paginated_response(present(page))


def operation(
    *,
    takes: SerializerClass | None = None,
    query: SerializerClass | None = None,
    gives: SerializerClass | OpenApiTypes | None = OpenApiTypes.OBJECT,
    many: bool = False,
    paged: bool = False,
    status: int = 200,
) -> Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]:
    """Declares a method of an `Endpoint`.

    The method receives the route's ids (except its subject's) and, as ``data``, the validated
    body or query. It returns what `gives` serialises, plain JSON, or a finished response.
    """
    serializer: Any = gives if isinstance(gives, type) else None

    def decorate(method: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        @wraps(method)
        def handle(self: Endpoint, request: Request, **arguments: Any) -> HttpResponseBase:
            def present(value: Any) -> Any:
                if serializer is None:
                    return value
                return serializer(value, many=many or paged, context={"request": request}).data

            arguments.pop(self.subject, None)
            if reader := takes or query:
                given = request.data if takes else request.query_params
                checked = reader(data=given, partial=request.method == "PATCH")
                checked.is_valid(raise_exception=True)
                arguments["data"] = checked.validated_data
            result = method(self, **arguments)
            if isinstance(result, HttpResponseBase):
                return result
            if paged:
                return self.page_of(result, present)
            return Response(present(result), status=204 if gives is None else status)

        handle.starts_job = status == 202  # type: ignore[attr-defined]
        answer: Any = _page_schema(serializer) if paged else gives
        if many and serializer:
            answer = serializer(many=True)
        paging = [OpenApiParameter(name, int) for name in ("page", "page_size") if paged]
        return extend_schema(
            request=takes,
            parameters=[*([query] if query else []), *paging],
            responses={204 if gives is None else status: answer, "4XX": ErrorSerializer},
        )(handle)

    return decorate


@cache
def _page_schema(row: Any) -> Any:
    name = row.__name__.removesuffix("Serializer") if row else "Object"
    rows = row(many=True) if row else serializers.ListField(child=serializers.DictField())
    return inline_serializer(
        f"{name}Page",
        {
            "count": serializers.IntegerField(),
            "next": serializers.CharField(allow_null=True),
            "previous": serializers.CharField(allow_null=True),
            "results": rows,
        },
    )
