"""The API's one error shape: ``{"error": {"code", "message", "fields"}}``."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_errors
from django.http import Http404
from django.utils.translation import gettext
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.common.messages import localised
from annotator.common.outages import Outage, outage_behind
from models_engine.messages import Message, Refusal

logger = logging.getLogger(__name__)


class ErrorDetailSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        by_field = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
        return {
            "code": serializers.CharField(),
            "message": serializers.CharField(),
            "fields": by_field,
        }


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


def error_body(
    code: str, message: str, fields: dict[str, list[str]] | None = None
) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def logged_outage(error: BaseException | None) -> Outage | None:
    if outage := outage_behind(error):
        logger.error("A request failed: %s (%s)", outage.message, error)
    return outage


def reason_for(error: Exception) -> str:
    """For a 403 or a 404: the `Message` that it was raised with, or else the usual causes."""
    if error.args and isinstance(error.args[0], Message):
        return localised(error.args[0])
    if isinstance(error, django_errors.PermissionDenied):
        return gettext("Your role does not allow this.")
    return gettext("This is not here. It may have been removed, or the link is wrong or expired.")


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if outage := logged_outage(error):
        return Response(error_body(outage.code, localised(outage.message)), status=outage.status)
    if isinstance(error, Refusal):
        return Response(error_body("refused", localised(error.message)), status=400)
    if isinstance(error, Http404 | django_errors.ObjectDoesNotExist):
        error = exceptions.NotFound(reason_for(error))
    elif isinstance(error, django_errors.PermissionDenied):
        error = exceptions.PermissionDenied(reason_for(error))
    elif isinstance(error, django_errors.ValidationError):
        error = exceptions.ValidationError(error.messages)
    elif isinstance(error, django_errors.SuspiciousOperation):
        error = exceptions.ParseError()
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        response.data = _describe(error)
    return response


def _describe(error: exceptions.APIException) -> dict[str, Any]:
    if isinstance(error, exceptions.ValidationError):
        fields: dict[str, list[str]] = {}
        for path, text in _leaves(error.detail, ()):
            fields.setdefault(".".join(path), []).append(text)
        lines = [
            f"{path}: {texts[0]}" if path else " ".join(texts) for path, texts in fields.items()
        ]
        fields.pop("", None)
        return error_body("invalid", " ".join(lines[:5]), fields)
    if str(error.detail).startswith("CSRF Failed"):
        return error_body("csrf", gettext("This page is out of date. Reload it and try again."))
    return error_body(error.default_code, str(error.detail))


def _leaves(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(detail, dict):
        for key, value in detail.items():
            yield from _leaves(value, path if key == "non_field_errors" else (*path, str(key)))
    elif isinstance(detail, list):
        for index, value in enumerate(detail):
            yield from _leaves(value, path if isinstance(value, str) else (*path, str(index)))
    else:
        yield path, str(detail)
