import re

from django.urls import reverse
from playwright.sync_api import Locator, expect

from tests.support.server import CHOSEN, ROOT, choose_instead_of

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
_MOST_TABS = 200


def log_in(page, url, username, password):
    page.goto(f"{url}/login/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", CHOSEN.get(password, password))
    page.click("main button")
    page.wait_for_url(lambda address: "/login/" not in address)
    if page.url.endswith("/password/"):
        for name, value in choose_instead_of(password).items():
            page.fill(f"[name={name}]", value)
        page.click("main button")
        page.wait_for_url(lambda address: "/password/" not in address)


def go_to(page, route, activate=Locator.click):
    """Clicks through the navigation to a page of the open project, named as in the URL table."""
    # Benchmarks use this module too, without setting Django up.
    from frontend.views.places import PLACES

    page.wait_for_url(re.compile(r"/projects/\d+/"))
    project_id = re.search(r"/projects/(\d+)/", page.url)[1]

    def links_to(*routes):
        paths = [reverse(name, args=[project_id]) for name in routes]
        return page.locator("#places, #subpages").locator(", ".join(f"[href='{p}']" for p in paths))

    def follow(links):
        with page.expect_navigation():
            activate(links.first)

    if not links_to(route).count():
        by_place = ([one.route for one in place.pages] for place in PLACES)
        follow(links_to(*next(routes for routes in by_place if route in routes)))
    follow(links_to(route))


def come_back(page):
    """As when the reader returns from another tab. Waits until the page has caught up."""
    page.evaluate(
        """() => new Promise((resolve) => {
            document.addEventListener("refreshed", () => resolve(), { once: true });
            document.dispatchEvent(new Event("visibilitychange"));
        })"""
    )


def tab_to(control):
    """Presses Tab until the control has the focus."""
    expect(control).to_be_visible()
    for _ in range(_MOST_TABS):
        if control.evaluate("control => control === document.activeElement"):
            return
        control.page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}.")


def by_keyboard(control, key="Enter"):
    tab_to(control)
    control.page.keyboard.press(key)
