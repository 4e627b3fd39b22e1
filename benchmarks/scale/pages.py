"""How long every page of a project takes, and every call that the desk makes."""

import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from statistics import median
from typing import Any
from urllib.parse import urlencode

from annotator.startup import set_up_django
from benchmarks.scale.desks import AHEAD, REFILL_BELOW, Desk, in_browser
from benchmarks.scale.submissions import STUDENT

ROUNDS = 9
SEARCH_ROUNDS = 3

_STUDENTS_PAGES = ("desk", "my-work", "my-feedback")
_COMMON, _RARE, _ABSENT = "中国", "哥本哈根", "专名平台"
_SEARCHES = {
    "search: a common string": {"text": _COMMON},
    "search: a rare string": {"text": _RARE},
    "search: a string that is nowhere": {"text": _ABSENT},
    "search: a label": {"label": "ORG"},
    "search: a string with a label that it seldom has": {"text": _COMMON, "label": "PER"},
    "search: a string tagged with other boundaries": {"text": "北京", "tagged": "otherwise"},
    "search: unread text": {"text": "的", "source": "model"},
}
_NAMES = {
    "names: one label": {"label": "ORG"},
    "names: a part of a name": {"search": "北京"},
    "names: by documents": {"order": "documents"},
    "names: the least checked": {"order": "checked"},
    "names: by disagreements": {"order": "disagreements"},
    "names: page 100": {"page": "100"},
}
_QUERIES = {
    "fix-preview": {"text": _RARE, "action": "tag", "new_label": "LOC"},
    "queue-preview": {"text": _RARE},
    "new-ruling": {"text": _RARE},
}
"""These pages show the result of a search."""


def _median_ms(action: Callable[[], Any], rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def _open(member: Any, path: str) -> None:
    url = f"{member.api.url}/{path}"
    response = member.api.session.get(url, allow_redirects=False, timeout=120)
    if response.status_code != 200:
        raise SystemExit(f"{url} answered {response.status_code}.")


def _member(server: Any, project: Any, username: str) -> Any:
    members = project.get("progress/")["members"]
    member_id = next(member["id"] for member in members if member["username"] == username)
    return in_browser(server, project, project.post(f"members/{member_id}/password/"))


def _ids_for_routes(project: Any) -> dict[str, int]:
    dispute = project.get("review/disputes/?set=seed")["results"][0]
    hits = project.get("search/?" + urlencode({"text": _COMMON, "set": "corpus"}))["results"]
    queuing = project.post("search/queue/", text=_COMMON, chosen=[hits[0]["id"]])
    project.api.finish(queuing)
    return {
        "sentence_id": dispute["sentence"],
        "import_id": project.add(["一个用来预览的句子。"], preview=True)["import"],
        "document_id": project.get("documents/")["results"][0]["id"],
        "job_id": queuing["id"],
        "number": 1,
        "member_id": max(project.get("progress/")["members"], key=itemgetter("sentences"))["id"],
        "label_id": project.get("labels/")[0]["id"],
        "entity_id": project.post("entities/", name=_COMMON, label="LOC")["id"],
        "question_id": project.get("questions/")["results"][0]["id"],
    }


def _page_paths(project: Any) -> dict[str, str]:
    """Read from the site's own routes, so that no page is forgotten."""
    set_up_django()
    from frontend.urls import project_pages

    ids, paths = _ids_for_routes(project), {"home": ""}
    for route in project_pages:
        name, path = str(route.name), project.path + str(route.pattern)
        for parameter in route.pattern.converters:
            path = path.replace(f"<id:{parameter}>", str(ids[parameter]))
        if name in _QUERIES:
            name, path = f"search: {name}", f"{path}?{urlencode(_QUERIES[name])}"
        paths[name + " of a question" * (name in paths)] = path
    text = f"api/v1/{project.path}documents/{ids['document_id']}/text/"
    paths["reading: a page of text"] = f"{text}?share=500"
    paths["documents: the API"] = f"api/v1/{project.path}documents/"
    paths["search: documents by metadata"] = f"{project.path}documents/?key=domain&value=news"
    paths |= {name: f"{project.path}names/?{urlencode(q)}" for name, q in _NAMES.items()}
    paths["empty search"] = paths.pop("search")
    return paths | {name: f"{project.path}search/?{urlencode(q)}" for name, q in _SEARCHES.items()}


def _time_the_desk(student: Any) -> dict[str, float]:
    desk, project = Desk(student), student.path
    desk.fetch()
    for _ in range(ROUNDS * (AHEAD - REFILL_BELOW + 1)):
        desk.accept()
    done, _ = desk.stored[-1]
    shared = [row for row, _ in desk.stored if row["team_tags"]]
    usage = [(sum(n.values()), text, row) for row in shared for text, n in row["team_tags"].items()]
    _, commonest, shown = max(usage, key=itemgetter(0))
    own = f"assignments/{shown['id']}/"
    for _ in range(ROUNDS):
        desk.call("reopen", "GET", f"assignments/{done['id']}/")
        desk.call("team tags", "GET", f"{own}team-tags/?{urlencode({'text': commonest})}")
        desk.call("earlier work", "GET", f"{project}my-work/")
        desk.call("progress", "GET", f"{project}my-progress/")
        desk.call("guideline", "GET", f"{project}guideline/")
        desk.call("news", "GET", f"{project}guideline/news/")
        desk.call("news seen", "PUT", f"{project}guideline/news/", version=1, questions=[])
        desk.call("question", "POST", f"{own}questions/", start=0, end=1)
        desk.call("skip", "PUT", f"assignments/{desk.open.pop()['id']}/skip/", reason="unreadable")
    return {f"desk: {name}": median(times) for name, times in desk.milliseconds.items()}


def time_pages(server: Any, project: Any) -> dict[str, float]:
    """Median milliseconds, after `add_submissions`."""
    [account] = project.post("members/", people=f"timer-{time.time_ns()}", role="supervisor")
    supervisor = in_browser(server, project, account)
    student = _member(server, project, f"{STUDENT}-0")
    project.get("names/")  # It answers once the names have been counted.
    times = {
        name: _median_ms(
            partial(_open, student if name in _STUDENTS_PAGES else supervisor, path),
            SEARCH_ROUNDS if name.startswith("search") else ROUNDS,
        )
        for name, path in _page_paths(project).items()
    }
    return times | _time_the_desk(student)


def time_documents_and_names(server: Any, project: Any) -> dict[str, float]:
    """Median milliseconds, with some of the first page given out, corrected and withdrawn."""
    [account] = project.post("members/", people="timer", role="supervisor")
    supervisor = in_browser(server, project, account)
    page = project.get("documents/")
    ids = [row["id"] for row in page["results"]]
    project.run("seed-sets/", documents=ids[:20])
    for assignment in project.take(100):
        project.submit(assignment, assignment["spans"])
    project.post("documents/withdrawals/", documents=ids[20:30])
    while any(job["state"] in ("queued", "running") for job in project.get("jobs/")["results"]):
        time.sleep(1)
    paths = {
        "The list": f"{project.path}documents/",
        "The list, in the API": f"api/v1/{project.path}documents/",
        "Its last page": f"{project.path}documents/?page={page['count'] // len(ids)}",
        "A search of it": f"{project.path}documents/?key=domain&value=news",
        "A page of reading": f"api/v1/{project.path}documents/{ids[0]}/text/?share=500",
        "names": f"{project.path}names/",
    }
    paths |= {name: f"{project.path}names/?{urlencode(q)}" for name, q in _NAMES.items()}
    project.get("names/")  # It answers once the names have been counted.
    return {name: _median_ms(partial(_open, supervisor, path)) for name, path in paths.items()}
