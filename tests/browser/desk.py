"""The desk as a student handles it."""

import json
import os
from contextlib import contextmanager
from itertools import combinations
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.support.server import CLASSROOM_HOST

SENTENCE = "#sentence .sentence"
IS_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
needs_input_method = pytest.mark.skipif(IS_FIREFOX, reason="a test can work only Chromium's")
needs_click_count = pytest.mark.skipif(IS_FIREFOX, reason="its driver cannot set the click count")
_REPEAT_BODIES = """{
    const send = fetch;
    window.fetch = (url, options) => {
        if (options?.method === "PUT") options.headers["X-Submitted"] = encodeURI(options.body);
        return send(url, options);
    };
}"""
"""Firefox shows a test the headers of a request that it has stopped, but not the body."""
ACCEPTING_KEYS = {"Enter", "Shift+Enter", "Shift+K"}


def glance(page):
    """Wait, as a reader would, until the sentence in the editor can be accepted."""
    page.wait_for_function(
        "() => !document.querySelector('[data-accepts][aria-disabled=true]')", polling=20
    )


def stop_the_clock(page):
    """From now on the page's time passes only by ``page.clock.run_for``."""
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)


@contextmanager
def composing(page, spelling, text):
    """Type with an input method, whose keys come during and, as in Safari, after its work."""
    keyboard = page.context.new_cdp_session(page)

    def press(*keys):
        for key in keys:
            event = {"type": "keyDown", "key": key, "windowsVirtualKeyCode": 229}
            keyboard.send("Input.dispatchKeyEvent", event | {"text": "\r" * (key == "Enter")})

    caret = {"selectionStart": len(spelling), "selectionEnd": len(spelling)}
    keyboard.send("Input.imeSetComposition", {"text": spelling, **caret})
    press("1", "x", "Escape", "Enter")
    yield
    keyboard.send("Input.insertText", {"text": text})
    press("Escape", "Enter")


def submitted_in(request):
    return json.loads(unquote(request.headers["x-submitted"]))


def origin(server, classroom=False):
    return f"http://{CLASSROOM_HOST}:{server.port}" if classroom else server.url


def enrol(server, project, username):
    """A student who has done the practice."""
    student = server.add_member(project, username)
    student.api.patch("me/", practice_done=True)
    return student


class Desk:
    def __init__(self, page, url, project):
        self.page, self.url = page, f"{url}/projects/{project.id}/desk/"
        page.add_init_script(_REPEAT_BODIES)
        self.sentence = page.locator(SENTENCE)
        self.status = page.locator("#save-state")

    def open(self):
        self.page.goto(self.url)
        return self.ready()

    def ready(self):
        self.page.bring_to_front()
        expect(self.sentence).to_be_focused()
        expect(self.sentence).not_to_be_empty()
        return self

    @property
    def text(self):
        return self.sentence.get_attribute("aria-label")

    @property
    def marked(self):
        """What is on screen, as ``我去[LOC 南京]``."""
        return self.sentence.evaluate(
            """function marked(node) {
                if (node.matches(".char")) return node.firstChild.data;
                const held = [...node.children].map(marked).join("");
                return node.matches(".entity") ? `[${node.dataset.label} ${held}]` : held;
            }"""
        )

    def press(self, keys):
        for key in keys.split():
            if key in ACCEPTING_KEYS:
                glance(self.page)
            self.page.keyboard.press(key)

    def button(self, name):
        """Playwright waits by itself while a button is `aria-disabled`."""
        self.page.get_by_role("button", name=name).first.click()

    def point(self, offset):
        """Where an offset is on screen: 2.5 is the middle of the third character."""
        box = self.sentence.locator(".char").nth(int(offset)).bounding_box()
        return box["x"] + box["width"] * (offset % 1), box["y"] + box["height"] / 2

    def click(self, index, holding=None, **options):
        if holding:
            self.page.keyboard.down(holding)
        self.page.mouse.click(*self.point(index + 0.4), **options)
        if holding:
            self.page.keyboard.up(holding)

    def drag(self, start, end):
        self._drag(self.point(start), self.point(end))

    def drag_handle(self, edge, offset):
        box = self.sentence.locator(f".focused .handle.{edge}").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self._drag((x, y), (self.point(offset)[0], y))

    def _drag(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=2)
        mouse.up()

    def assert_tags_are_legible(self, count):
        """None is cut short, outside the sentence's frame, or over another or over the text."""
        frame, tags, chars = self.sentence.evaluate(
            """(root) => {
                const box = (node) => node.getBoundingClientRect().toJSON();
                const all = (selector) => [...root.querySelectorAll(selector)];
                const whole = all(".tag").filter((tag) => tag.scrollWidth <= tag.clientWidth);
                return [box(root), whole.map(box), all(".char").map(box)];
            }"""
        )

        def meet(a, b):
            sides = [("left", "right"), ("top", "bottom")]
            return all(a[low] + 1 < b[high] and b[low] + 1 < a[high] for low, high in sides)

        assert len(tags) == count
        assert not [pair for pair in combinations(tags, 2) if meet(*pair)]
        assert not [tag for tag in tags if any(meet(tag, char) for char in chars)]
        assert all(frame["top"] <= t["top"] and t["right"] <= frame["right"] + 1 for t in tags)

    def has_written(self):
        """A reading transaction waits for the writes before it."""
        self.page.evaluate(
            """async () => {
                const { Store } = await import("/static/frontend/desk/store.js");
                const { owner } = JSON.parse(document.getElementById("desk-setup").textContent);
                await (await Store.open(owner)).all("drafts");
            }"""
        )

    def is_saved(self):
        expect(self.status).to_have_attribute("data-state", "saved")

    def is_waiting(self, count):
        expect(self.status).to_have_text(f"Not sent yet: {count}, kept on this computer")
