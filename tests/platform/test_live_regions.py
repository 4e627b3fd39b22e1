"""Whatever other people's acts change on a page lies in a region that the browser refreshes."""

from django.urls import reverse
from lxml import html

from frontend.views.places import PLACES
from tests.platform.support import run_steps
from tests.support.sentences import record

_KEPT_BY_ITS_OWN_SCRIPTS = {"desk"}


def fixed_text(project, route):
    """Without the forms that give an order or a filter: they claim nothing."""
    page = html.fromstring(
        project.api.call("GET", reverse(route, args=[project.id])).content.decode()
    )
    orders = "//form[not(starts-with(@data-api, 'PATCH') or starts-with(@data-api, 'PUT'))]"
    for region in page.xpath(f"//*[@data-live and @id] | //title | //script | {orders}"):
        region.drop_tree()
    return {" ".join(text.split()) for text in page.itertext()}


def test_nothing_outside_the_live_regions_goes_stale(project, first, add_member):
    routes = {page.route for place in PLACES for page in place.pages} - _KEPT_BY_ITS_OWN_SCRIPTS
    before = {route: fixed_text(project, route) for route in routes}

    project.api.patch(project.path, name="改名", overlap_share=1, check_share=0.1)
    project.post("labels/", name="官职")
    project.add([{"text": f"第{n}天到南京。", "meta": {"domain": "游记"}} for n in range(5)])
    project.add([record("他在[LOC 北京]。")], role="test")
    project.draw()
    for member, spans in ((project, [{"start": 4, "end": 6, "label": "LOC"}]), (first, [])):
        *answered, skipped = sorted(member.take(), key=lambda each: each["text"])
        for assignment in answered:
            member.submit(assignment, spans)
        member.api.post(f"assignments/{skipped['id']}/questions/", start=0, end=1, note="标吗？")
        member.api.put(f"assignments/{skipped['id']}/skip/", reason="bad_split")
    add_member("late")
    project.post("entities/", name="南京", label="LOC")
    project.post("guideline/rulings/", rule="整个标出。", text="申城")
    project.export()
    run_steps()

    stale = {route: fixed_text(project, route) ^ before[route] for route in routes}
    found = [f"{route}: {sorted(texts)}" for route, texts in stale.items() if texts]
    assert not found, "\n".join(found)
