"""Makes the manual's screenshots from the demo: ``python -m tests.browser.screenshots``.

A picture is made in Chinese too if a page of the manual shows ``NAME.zh.png``. Pictures that no
page shows are deleted.
"""

import os
import re
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import django
from playwright.sync_api import sync_playwright

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.browser.filled import RIGHT, Filled, answer  # noqa: E402
from tests.support.server import ROOT, Zhuanming  # noqa: E402
from tests.support.services import find_chromium  # noqa: E402

IMAGES = ROOT / "docs" / "images"
LOCALES = {".png": "en", ".zh.png": "zh-CN"}
PAGES = {
    "overview": ("dashboard", 1000),
    "outlook": ("outlook", 1080),
    "adjudication": ("adjudication", 840),
    "fix-preview": ("fix-preview", 700),
}
"""Those that are a page as it opens: the route, and the height of the window."""
OUTER, INNER = "澜川理工大学", "澜川"


def shown_in_the_manual():
    pages = (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
    return {
        name for page in pages for name in re.findall(r"images/(\S+\.png)", page.read_text("utf-8"))
    }


class Camera:
    def __init__(self, filled, browser):
        self.filled, self.browser, self.tabs = filled, browser, {}
        self.visits = {visit.route: visit for visit in reversed(filled.visits())}
        self.wanted = shown_in_the_manual()

    def take(self, name, route, height=800, *, query=None, pose=None, part=None):
        """`pose` acts on the page first, and `part` selects what is in the picture."""
        visit = self.visits[route]
        if query:
            visit = visit._replace(path=f"{visit.path.split('?')[0]}?{urlencode(query)}")
        for suffix, locale in LOCALES.items():
            if name + suffix in self.wanted:
                page = self._tab(visit.role, locale)
                page.set_viewport_size({"width": 1280, "height": height})
                self.filled.open(page, visit)
                if pose:
                    pose(page)
                page.wait_for_load_state("networkidle")
                page.evaluate("scrollTo(0, 0)")
                (page.locator(part).first if part else page).screenshot(
                    path=IMAGES / (name + suffix)
                )
                page.goto("about:blank")
                self.wanted.remove(name + suffix)

    def _tab(self, role, locale):
        if (role, locale) not in self.tabs:
            page = self.tabs[role, locale] = self.browser.new_context(locale=locale).new_page()
            page.route("**/projects/*/jobs/", lambda route: route.abort())  # No passing notices.
            self.filled.log_in(page, role)
        return self.tabs[role, locale]


def supervisors_pages(camera):
    project = camera.filled.project
    project.run("training-runs/")
    project.run("curve-runs/")
    camera.filled.wait_for_jobs()
    for name, (route, height) in PAGES.items():
        camera.take(name, route, height)


def students_pages(camera):
    filled = camera.filled
    project, student = filled.project, filled.students[0]
    project.api.patch(f"{project.path}members/{student.member_id}/", quota=None)
    project.draw(1_000, overlap_share=0)
    while (next_one := student.take(1)[0])["note"] or len(next_one["spans"]) < 2:
        answer(student, next_one)
    camera.take("desk", "desk", 700)

    project.api.patch(project.path, nested=True)
    project.run("search/queue/", text=OUTER, note="请标出专名里面的专名。")
    holder = next(each for each in student.take(200) if OUTER in each["text"])
    start = holder["text"].index(OUTER)
    inner = {"start": start, "end": start + len(INNER), "label": "LOC"}
    answer(student, holder, [*RIGHT[holder["text"]], inner])
    camera.take(
        "desk-nested",
        "desk",
        1200,
        query={"assignment": holder["id"]},
        pose=lambda page: page.wait_for_selector("#sentence .entity .entity"),
        part="#sentence",
    )


def main():
    with (
        TemporaryDirectory() as home,
        Zhuanming(home, "--demo", "--workers", "1") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--no-proxy-server"]
        )
        camera = Camera(Filled(server), browser)
        supervisors_pages(camera)
        students_pages(camera)
    for picture in IMAGES.glob("*.png"):
        if picture.name not in shown_in_the_manual():
            picture.unlink()
    if camera.wanted:
        raise SystemExit(f"The manual shows pictures that nothing here makes: {camera.wanted}")


if __name__ == "__main__":
    main()
