"""While the server speaks HTTPS, plain HTTP is only for the computer that it runs on."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port
from django.utils.deprecation import MiddlewareMixin

from annotator.serving.addresses import is_loopback


class HttpsMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.is_secure() or not settings.SERVES_HTTPS:
            return None
        # By the name and not by the client's address, which a container's network hides.
        name, port = split_domain_port(request.get_host())
        if is_loopback(name.strip("[]")):
            return None
        # Not for good: browsers would go on with it after the server has been set to plain HTTP.
        secure = f"https://{name}:{port or 80}{request.get_full_path()}"
        return HttpResponseRedirect(secure, preserve_request=True)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.is_secure() and settings.SESSION_COOKIE_NAME in response.cookies:
            response.cookies[settings.SESSION_COOKIE_NAME]["secure"] = True
        return response
