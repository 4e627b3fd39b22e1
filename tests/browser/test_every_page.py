"""Every page of a well-filled project: for axe, for the keyboard, and on a tablet."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.support import AXE, log_in
from tests.support.server import PASSWORD
from tests.support.services import require

WATCH_THE_KEYBOARD = Path(__file__).with_name("keyboard.js").read_text("utf-8")
LAPTOP, TABLET = {"width": 1280, "height": 800}, {"width": 768, "height": 1024}
_STOPS_IN_A_CONTROL = 4
"""At most, as in a date field."""


def serious_violations(page):
    page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        f"{rule['id']}: {rule['nodes'][0]['html'][:120]}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
    ]


def keyboard_faults(page):
    """Tab goes once round the page, from the skip link."""
    watch = page.evaluate_handle(WATCH_THE_KEYBOARD)
    page.locator(".skip-link").press("Shift")
    count = watch.evaluate("watch => watch.count")
    for _ in range(count):
        page.keyboard.press("Tab")
    for _ in range(_STOPS_IN_A_CONTROL * count):
        if watch.evaluate("watch => watch.hasComeRound()"):
            break
        page.keyboard.press("Tab")
    else:
        return ["the focus is trapped"]
    faults = watch.evaluate("watch => watch.faults()")
    page.locator(".skip-link").press("Enter")
    expect(page.locator("main")).to_be_focused()
    return faults


def tablet_faults(page):
    page.set_viewport_size(TABLET)
    width = page.evaluate("document.documentElement.scrollWidth")
    cut_off = page.locator(".scroll :is(a, button, input, select)").evaluate_all(
        """controls => controls.filter(control => control.getBoundingClientRect().right >
            control.closest(".scroll").getBoundingClientRect().right).map(c => c.outerHTML)"""
    )
    page.set_viewport_size(LAPTOP)
    faults = [f"{width} pixels wide on a tablet"] if width > TABLET["width"] else []
    return faults + [f"out of sight on a tablet: {control[:120]}" for control in cut_off]


def test_every_page_passes_axe_works_by_keyboard_and_fits_a_tablet(filled, new_context):
    require("npm")

    def still_context():
        """A region that is refreshed, or a notice that goes, would upset the count."""
        context = new_context()
        context.route("**/projects/*/jobs/", lambda route: route.abort())
        context.add_init_script("window.setInterval = () => 0")
        return context

    faults = [
        f"{visit.route}: {fault}"
        for visit, page in filled.pages(still_context)
        for fault in (*keyboard_faults(page), *serious_violations(page), *tablet_faults(page))
    ]
    assert not faults, "\n".join(faults)


def test_the_checks_find_what_they_look_for(page):
    page.set_content(
        """<a class="skip-link" href="#content">Skip</a><main id="content" tabindex="-1">
        <button tabindex="-1">A</button> <button style="outline: none">B</button>
        <span style="cursor: pointer">C</span> <input> <p style="width: 900px">D</p>
        <div class="scroll" style="width: 9px; overflow: auto"><button>F</button></div>
        <button style="position: fixed; bottom: 0">E</button>
        <div style="position: fixed; inset: 90% 0 0"></div></main>"""
    )
    faults = (*keyboard_faults(page), *serious_violations(page), *tablet_faults(page))
    assert {fault.split(":")[0] for fault in faults} >= {
        "not reached", "no visible focus", "for the mouse only", "the focus is covered",
        "label", "908 pixels wide on a tablet", "out of sight on a tablet",
    }  # fmt: skip


def test_job_notices_cover_no_control(server, page):
    project = server.supervisor.new_project()
    for _ in range(3):  # With no text, each fails, and its notice stays.
        project.api.wait(project.post("seed-sets/", characters=10))
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/models/")
    expect(page.locator(".job[data-state=failed]").first).to_be_visible()
    for size in (LAPTOP, TABLET):
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, 0)")
        notices = page.locator("#jobs").bounding_box()
        assert notices["y"] + notices["height"] <= page.locator("#subpages").bounding_box()["y"]
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator(".job").first).to_be_in_viewport()
        for control in page.locator("main :is(button, a):visible").all():
            control.click(trial=True)
