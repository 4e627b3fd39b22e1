"""The scripts' messages, with the two functions that they use."""

import json
from typing import Any

from django.http import HttpResponse
from django.views.i18n import JavaScriptCatalog

_SCRIPT = r"""{
const messages = new Map(%s);
window.gettext = (text) => messages.get(text) ?? text;
window.interpolate = (text, values) =>
  text.replace(/%%(?:\((\w+)\))?s/g, (_, name) => (name ? values[name] : values.shift()));
}"""


class Catalogue(JavaScriptCatalog):
    """Django's own script is twice the size, and every page waits for it."""

    packages = ["frontend"]

    def render_to_response(self, context: dict[str, Any], **_: Any) -> HttpResponse:
        pairs = json.dumps([*context["catalog"].items()], ensure_ascii=False, separators=(",", ":"))
        return HttpResponse(_SCRIPT % pairs, "text/javascript; charset=utf-8")
