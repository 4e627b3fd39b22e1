"""The demo after a scripted class has worked in it, so that every page has something to show."""

import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from django.urls import resolve

from tests.browser.support import log_in
from tests.platform.test_access import routes
from tests.support.api import ProjectApi, jsonl
from tests.support.sentences import demo_sentences, record
from tests.support.server import PASSWORD

RIGHT = {row["text"]: row["spans"] for row in demo_sentences()}
NAME = "澜川市"
"""The demo has it as a place, and inside longer names."""
NOT_PAGES = {"jobs-panel", "logout", "set-language", "translations"}
_ROLES = {
    **dict.fromkeys(("desk", "my-work", "my-feedback"), "student"),
    **dict.fromkeys(("login", "join", "setup"), "visitor"),
    "own-password": "newcomer",
}
"""The other pages are seen by the supervisor."""
_TOO_LONG = {"start": 3, "end": 9, "label": "LOC"}
_QUERIES = {
    "search": {"text": NAME},
    "fix-preview": {"text": NAME, "action": "tag", "new_label": "LOC"},
    "queue-preview": {"text": NAME},
    "new-ruling": {"text": NAME},
}


class Visit(NamedTuple):
    route: str
    path: str
    role: str


class Filled:
    """Give it a new server that was started with ``--demo``."""

    def __init__(self, server):
        self.server = server
        api = server.create_supervisor()
        self.project = project = ProjectApi(api, api.get("projects/")["results"][0]["id"])
        self.wait_for_jobs()
        api.patch("me/", practice_done=True)
        api.patch(project.path, auto_train_characters=0)
        self.students = [self._enrol(number, name) for number, name in enumerate("甲乙丙", 1)]
        [newcomer] = project.post("members/", people="2027004\t学生丁")
        self.newcomer = newcomer["username"], newcomer["password"]
        self.ids = {"project_id": project.id, "member_id": newcomer["id"]}
        self.ids["label_id"] = project.get("labels/")[1]["id"]
        self._correct()
        self._review()
        self._explore()
        self.wait_for_jobs()

    def wait_for_jobs(self):
        project = self.project
        while jobs := [
            job for job in project.get("jobs/")["results"] if job["state"] in ("queued", "running")
        ]:
            project.api.wait(jobs[0])

    def _enrol(self, number, name):
        login = f"202700{number}"
        [added] = self.project.post("members/", people=f"{login}\t学生{name}")
        self.project.api.patch(f"{self.project.path}members/{added['id']}/", quota=2_000)
        student = self.project.seen_by(self.server.log_in(login, added["password"]))
        student.api.patch("me/", practice_done=True)
        student.member_id = added["id"]
        student.account = login, added["password"]
        return student

    def _correct(self):
        """The first student leaves out a name in each sentence that two people read."""
        project, (first, second, third) = self.project, self.students
        for student, count in ((second, 25), (third, 200)):
            for assignment in student.take(count):
                answer(student, assignment)
        project.draw(300, overlap_share=1, strategy="random")
        for assignment in first.take(200):
            answer(first, assignment, RIGHT[assignment["text"]][1:])
        for assignment in second.take(200):
            answer(second, assignment)
        project.draw(600, overlap_share=0, strategy="random")
        skipped, asked, *_ = first.take(5)
        first.api.put(f"assignments/{skipped['id']}/skip/", reason="unsure", note="不知道怎么标。")
        question = {"start": 0, "end": 2, "note": "这个要标吗？"}
        asking = first.api.post(f"assignments/{asked['id']}/questions/", **question)
        self.ids["question_id"] = asking["id"]

    def _review(self):
        project = self.project
        ruled, disputed, *_ = (
            row["sentence"] for row in project.get("review/disputes/")["results"]
        )
        case = project.get(f"review/sentences/{ruled}/")
        project.api.put(
            f"{project.path}review/sentences/{ruled}/",
            spans=RIGHT[case["text"]],
            base_revision=case["base_revision"],
            reason="漏标了一个专名。",
        )
        self.ids["sentence_id"] = disputed
        project.run("training-runs/", engines=["trigram"])
        project.run("review/consistency/", doubts=False)

    def _explore(self):
        project, api = self.project, self.project.api
        names = ("地名.txt", f"{NAME}\n上海".encode())
        api.ok("POST", project.path + "word-lists/", {"label": "LOC"}, names)
        tested = jsonl(row["text"] for row in project.export(sets=["test"]))
        api.ok(
            "POST", project.path + "outside-systems/", {"name": "别的系统"}, ("输出.jsonl", tested)
        )
        mistake = project.post(
            "fixes/", text="记者", action="tag", new_label="PER", note="试一试。"
        )
        project.post(f"fixes/{mistake['id']}/undo/")
        queued = api.wait(project.post("search/queue/", text=NAME, set="corpus", note="请看地名。"))
        marked = ("[PER 曹操]任[官职 丞相]，驻[LOC 许都]。", "[PER 刘备]领[官职 益州牧]。")
        records = [*map(record, marked), {"text": "孙权据江东。", "spans": [_TOO_LONG]}]
        options = {"role": "seed", "preview": True, "create_labels": True}
        previewed = api.wait(project.upload(records, "三国.jsonl", **options))
        project.run("releases/", name="第一版")
        self.ids |= {
            "document_id": project.get("documents/")["results"][0]["id"],
            "entity_id": project.post("entities/", name=NAME, label="LOC", aliases=["澜川"])["id"],
            "import_id": previewed["params"]["upload"],
            "job_id": queued["id"],
            "number": project.get()["guideline_version"],
            "name": "supervisor-guide.zh.md",
            "token": urlsplit(project.post("invitations/")["url"]).path.split("/")[-2],
        }

    def visits(self):
        """Every page in the URL table. A new kind of id must be added to `ids`."""
        found = []
        for _, pattern in routes():
            if pattern.startswith("/api/"):
                continue
            path = re.sub(r"<(\w+)>", lambda name: str(self.ids[name[1]]), pattern)
            route = resolve(path).url_name
            query = f"?{urlencode(_QUERIES[route])}" if route in _QUERIES else ""
            if route not in NOT_PAGES:
                found.append(Visit(route, path + query, _ROLES.get(route, "supervisor")))
        return found

    def log_in(self, page, role):
        accounts = {"supervisor": ("supervisor", PASSWORD), "student": self.students[0].account}
        if role in accounts:
            log_in(page, self.server.url, *accounts[role])
        elif role == "newcomer":  # Who has yet to choose a password.
            page.goto(f"{self.server.url}/login/")
            for name, value in zip(("username", "password"), self.newcomer, strict=True):
                page.fill(f"[name={name}]", value)
            with page.expect_navigation():
                page.click("main button")

    def open(self, page, visit):
        """The used set-up link stands for the page that says what is not there."""
        answer = page.goto(self.server.url + visit.path)
        assert answer.status == (404 if visit.route == "setup" else 200), visit
        assert answer.request.redirected_from is None, visit
        if visit.route == "desk":
            page.wait_for_selector(".sentence .char")
        elif visit.route in ("reading", "reading-at"):
            page.wait_for_selector(".line mark")

    def pages(self, new_context, **options):
        """Opens one page after another, and gives each with its `Visit`."""
        tabs = {}
        for visit in self.visits():
            if visit.role not in tabs:
                tabs[visit.role] = new_context(**options).new_page()
                self.log_in(tabs[visit.role], visit.role)
            self.open(tabs[visit.role], visit)
            yield visit, tabs[visit.role]


def answer(student, assignment, spans=None):
    """The right tags unless others are given, at three characters a second."""
    text = assignment["text"]
    student.submit(assignment, RIGHT[text] if spans is None else spans, active_ms=333 * len(text))
