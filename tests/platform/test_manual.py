import re
from urllib.parse import unquote

import pytest

from frontend.views.manual import MANUAL, html_of

PAGES = [*MANUAL.glob("*.md"), *MANUAL.parent.glob("*.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', html_of(page.read_text("utf-8"))):
        name, _, heading = unquote(link).partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), link
        assert page.parent != MANUAL or ".." not in name, "the server has only the manual"
        assert not heading or f'id="{heading}"' in html_of(target.read_text("utf-8")), link


def test_the_manual_opens_in_the_readers_language_and_serves_nothing_else(client):
    def title(page, language):
        answer = client.get(f"/manual/{page}", follow=True, headers={"Accept-Language": language})
        return re.search(r"<h1.*?>(.*?)<", answer.text)[1]

    assert title("supervisor-guide", "zh") == "导师指南"
    assert title("supervisor-guide", "en") == "Supervisor's guide"
    assert title("formats", "zh") == "File formats"
    assert client.get("/manual/images/desk.png").headers["Content-Type"] == "image/png"
    assert client.get("/manual/../README.md").status_code == 404


def test_each_role_is_offered_its_own_guide(project, first):
    for member, guide in ((project, "supervisor-guide"), (first, "student-guide")):
        page = member.api.call("GET", f"/projects/{project.id}/my-work/").text
        assert f'href="/manual/{guide}"' in page
