"""The manual, served from its own Markdown so that it needs no network."""

import re
from itertools import pairwise
from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from markdown_it import MarkdownIt

MANUAL = Path(__file__).parents[2] / "docs"
_CONTENTS = {
    "tutorial": _("Tutorial"),
    "student-guide": _("Student's guide"),
    "supervisor-guide": _("Supervisor's guide"),
    "glossary": _("Glossary"),
    "formats": _("File formats"),
    "administrator": _("Administrator's guide"),
    "command-line": _("Command line"),
}
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


def html_of(markdown: str) -> str:
    """Headings get the ids that GitHub gives them, so that one link serves in both places."""
    tokens = _markdown.parse(markdown)
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", re.sub(r"[^\w -]", "", content.content.lower()).replace(" ", "-"))
    return _markdown.renderer.render(tokens, _markdown.options, {})


def _for_the_reader(page: str) -> str:
    chinese = f"{page}.zh.md"
    return chinese if get_language() != "en" and (MANUAL / chinese).exists() else f"{page}.md"


def manual(request: HttpRequest, name: str) -> HttpResponseBase:
    """`name` is a file in it, or a page without its language and ending."""
    if name in _CONTENTS:
        return redirect("manual", _for_the_reader(name))
    files = [*MANUAL.glob("*.md"), *MANUAL.glob("images/*.png")]
    file = next((file for file in files if file.relative_to(MANUAL).as_posix() == name), None)
    if file is None:
        raise Http404
    if file.suffix == ".png":
        return FileResponse(file.open("rb"), content_type="image/png")
    markdown = file.read_text("utf-8")
    context = {
        "title": markdown.partition("\n")[0].lstrip("# "),
        "text": mark_safe(html_of(markdown)),
        "text_language": "zh" if name.endswith(".zh.md") else "en",
        "contents": _CONTENTS,
        "current": name.partition(".")[0],
    }
    return render(request, "frontend/manual.html", context)
