"""The real desk, with sentences and a model's analysis that a test writes."""

import itertools

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol, origin, submitted_in
from tests.browser.support import log_in
from tests.support.sentences import record


class ScriptedDesk(Desk):
    """Serves the sentences that a test names, and notes what the page submits."""

    ids = itertools.count(1)

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.work, self.submitted, self.times_asked, self.stored = [], [], 0, set()
        self.page.route("**/assignments/", self._list_work)
        self.page.route("**/submission/", self._store)
        self.page.route("**/team-tags/*", lambda route: route.fulfill(json={"ORG": 4}))

    def _list_work(self, route):
        self.times_asked += 1
        route.fulfill(json=self.work)

    def _store(self, route):
        body = submitted_in(route.request)
        if body["submission_id"] not in self.stored:
            self.stored.add(body["submission_id"])
            self.submitted.append(body["spans"])
            self.work = self.work[1:]
        route.fulfill(json={"revision": 1, "conflict": False})

    def show(self, *sentences):
        """Finishes what an earlier test left, and has the desk ask for work."""
        while self.work:
            self.accept()
        self.is_saved()
        self.work = [{"id": next(self.ids)} | sentence for sentence in sentences]
        with self.page.expect_response("**/assignments/"):
            self.page.clock.fast_forward(60_000)
        expect(self.sentence).to_have_attribute("aria-label", self.work[0]["text"])

    def accept(self):
        with self.page.expect_response("**/submission/"):
            self.press("Enter")
        return self.submitted[-1]


def sentence(marked, doubt=None, others=(), likeliest="LOC", **more):
    """In `marked`, | ends a word. `doubt` is the index of the doubtful span."""
    shown = record(marked.replace("|", ""))
    if doubt is not None:
        shown["spans"][doubt]["confidence"] = 0.5
    words = record(marked)["text"].split("|")
    return {
        **shown,
        "word_ends": list(itertools.accumulate(map(len, words))),
        "candidates": [record(other)["spans"][0] | {"confidence": 0.3} for other in others],
        "label_scores": {likeliest: [0.9] * len(shown["text"])},
        **{"before": [], "after": [], "blind": False, "team_tags": {}},
        **{"revision": None, "state": "open", "note": "", "labels": [], "flag": None},
        **more,
    }


def scripted_desk(server, browser, username):
    student = enrol(server, server.supervisor.new_project(), username)
    context, faults = browser.new_context(locale="en"), []
    context.on("weberror", lambda error: faults.append(error.error))
    page = context.new_page()
    log_in(page, origin(server, classroom=True), student.username, student.password)
    page.clock.install()
    scripted = ScriptedDesk(page, origin(server, classroom=True), student)
    page.goto(scripted.url)
    expect(page.get_by_text("Nothing to correct just now")).to_be_visible()
    yield scripted
    context.close()
    assert not faults
