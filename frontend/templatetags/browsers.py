"""Tells a browser that is too old what to do. The server judges: its scripts may not even load."""

import json
import re
from importlib.resources import files
from typing import Any

from django import template

register = template.Library()

OLDEST = json.loads(files("frontend").joinpath("data/oldest-browsers.json").read_text("utf-8"))
# 360, QQ, Sogou, Edge and WeChat on Android name their Chrome; on iOS all are the system's Safari.
_ENGINES = (
    ("chrome", re.compile(r"Chrome/(\d+)")),
    ("firefox", re.compile(r"Firefox/(\d+)")),
    ("safari", re.compile(r"Version/(\d+\.\d+).*Safari/")),
    ("safari", re.compile(r"CPU (?:iPhone )?OS (\d+_\d+)")),
)


def is_too_old(user_agent: str) -> bool:
    for engine, pattern in _ENGINES:
        if found := pattern.search(user_agent):
            return float(found[1].replace("_", ".")) < float(OLDEST[engine])
    return "Trident/" in user_agent or "MSIE " in user_agent


@register.inclusion_tag("frontend/parts/old_browser.html", takes_context=True)
def old_browser_notice(context: template.Context) -> dict[str, Any]:
    request = context.get("request")
    user_agent = request.headers.get("User-Agent", "") if request else ""
    return {"is_too_old": is_too_old(user_agent), **OLDEST}
