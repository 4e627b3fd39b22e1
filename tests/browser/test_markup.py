"""Every page, with markup in everything that a user can name, type or upload."""

import re
from urllib.parse import quote, urlsplit

import pytest
from django.urls import resolve

from tests.browser.support import log_in
from tests.platform.test_access import routes
from tests.support.api import jsonl
from tests.support.server import PASSWORD

MARKUP = "'\" x-y><x-y>"
"""Left unescaped, it makes an attribute or an element called x-y."""
LONG = f"</title></textarea></script>{MARKUP}"
MARKDOWN = f"{LONG} [a](javascript:a) ![a](/a.png) [LOC {MARKUP}]"
MADE_OF_MARKUP = "x-y, [x-y], main img, a[href^='javascript' i]"
TEXT_OF_CONTENT = "(document.querySelector('main') ?? document.body).textContent"
# The other pages have it only in the header.
SHOWING_IT = {
    *("adjudication", "agreement", "audit-log", "corpus", "dashboard", "desk", "errors", "fixes"),
    *("fix-preview", "flags", "guideline", "guideline-version", "edit-guideline", "home", "join"),
    *("models", "my-feedback", "my-work", "new-ruling", "people", "person", "preview", "questions"),
    *("reading", "reading-at", "review", "search", "student-quality", "word-lists"),
    *("names", "entities", "entity"),
}


def tagged(number, label="LOC"):
    spans = [{"start": 2, "end": 2 + len(MARKUP), "label": label}]
    return {"text": f"我去{MARKUP}开第{number}次会", "spans": spans, "domain": MARKUP}


@pytest.fixture
def project(server):
    project = server.supervisor.new_project(name=LONG)
    api, path = project.api, project.path
    for label in project.get("labels/"):
        api.patch(f"{path}labels/{label['id']}/", title=MARKUP)
    project.add([tagged(n) for n in range(6)], f"{MARKUP}.jsonl")
    project.add([tagged(6), tagged(7, "ORG")], role="seed")
    project.add([tagged(8)], role="dev")
    project.add([tagged(9)], role="test")
    api.ok("POST", path + "word-lists/", {"ordinary": True}, (f"{MARKUP}.txt", "某词".encode()))
    api.post(path + "patterns/", text=MARKUP, label=api.get(path + "labels/")[0]["name"])
    api.ok("POST", path + "outside-systems/", {"name": LONG}, ("a.jsonl", jsonl([tagged(9)])))
    api.put(path + "guideline/", markdown=f"# {MARKDOWN}\n\n{MARKDOWN}", summary=LONG)
    refused = project.upload([tagged(10), tagged(11, MARKUP)], f"{MARKUP}.jsonl", preview=True)
    project.preview = api.wait(refused)["params"]["upload"]
    project.draw(overlap_share=1)
    for label in ("PER", "LOC"):
        login = f"{label}{project.id}"
        [added] = project.post("members/", people=f"{login}\t{MARKUP}")
        student = project.seen_by(server.log_in(login, added["password"]))
        student.api.patch("me/", practice_done=True)
        work = sorted(student.take(), key=lambda one: one["text"])
        for assignment in work[:2]:
            student.submit(assignment, tagged(0, label)["spans"])
        student.api.put(f"assignments/{work[2]['id']}/skip/", reason="unsure", note=LONG)
        asked = {"start": 2, "end": 2 + len(MARKUP), "note": LONG}
        question = student.api.post(f"assignments/{work[0]['id']}/questions/", **asked)
    project.student, project.question = (login, added["password"]), question["id"]
    api.put(f"{path}questions/{question['id']}/answer/", answer=MARKDOWN)
    ruled, project.disputed = (d["sentence"] for d in project.get("review/disputes/")["results"])
    case = f"review/sentences/{ruled}/"
    base = project.get(case)["base_revision"]
    api.put(path + case, spans=tagged(0, "ORG")["spans"], base_revision=base, reason=LONG)
    project.run("review/consistency/", doubts=False)
    project.post(
        "fixes/", text=MARKUP, source="import", set="seed", action="tag", new_label="PER", note=LONG
    )
    project.queued = api.wait(project.post("search/queue/", text=MARKUP, set="seed", note=LONG))
    project.run("exports/")
    facts = {"name": MARKUP, "label": "LOC", "aliases": [LONG], "note": LONG}
    project.post("entities/", **facts, ref=f"javascript:{LONG}")
    project.entity = project.post("entities/", **facts, ref=f"https://{LONG}")["id"]
    return project


def test_what_users_wrote_is_text_on_every_page(server, project, new_context):
    base = f"/projects/{project.id}/"
    ids = {
        "project_id": project.id,
        "member_id": project.get("members/")["results"][-1]["id"],
        "label_id": project.get("labels/")[0]["id"],
        "document_id": project.get("documents/")["results"][0]["id"],
        "import_id": project.preview,
        "sentence_id": project.disputed,
        "entity_id": project.entity,
        "question_id": project.question,
        "job_id": project.queued["id"],
        "number": project.get()["guideline_version"],
    }
    query = f"?text={quote(MARKUP)}&action=tag&new_label=LOC&next=/{quote(MARKUP)}"
    pages = [
        re.sub(r"<(\w+)>", lambda name: str(ids[name[1]]), route)
        for _, route in routes()
        if route.startswith("/projects/")
    ]
    invitation = urlsplit(project.post("invitations/")["url"]).path
    for_students = [
        base + name for name in ("desk/", "my-work/", "my-work/feedback/", "questions/")
    ]
    visits = {
        ("supervisor", PASSWORD): [
            *(p for p in pages if p not in for_students[:3]),
            "/",
            invitation,
        ],
        project.student: [*for_students, "/account/", "/login/"],
    }
    showing = set()
    for account, paths in visits.items():
        page = new_context().new_page()
        log_in(page, server.url, *account)
        for path in paths:
            assert page.goto(server.url + path + query).status == 200, path
            if path.endswith("/desk/"):
                page.wait_for_selector(".sentence .char")
            if resolve(path).url_name in ("reading", "reading-at"):
                page.wait_for_selector(".line mark")
            assert page.locator(MADE_OF_MARKUP).count() == 0, path
            if "<x-y>" in page.evaluate(TEXT_OF_CONTENT):
                showing.add(resolve(path).url_name)
    assert not SHOWING_IT - showing, " ".join(SHOWING_IT - showing)


def test_the_api_reference_works_under_the_content_security_policy(server, page):
    page.goto(f"{server.url}/api/v1/docs/")
    page.locator(".opblock-summary").first.click()
    page.get_by_role("button", name="Try it out").wait_for()
