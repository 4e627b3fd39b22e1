"""Names inside names, by keys and by mouse. The model's analysis is scripted."""

import random

import pytest
from playwright.sync_api import expect

from models_engine.text.spans import span_problem, spans_from_json
from tests.browser.scripted import scripted_desk, sentence
from tests.support.sentences import record


@pytest.fixture(scope="module")
def desk(server, browser):
    yield from scripted_desk(server, browser, "nesting")


def nested(marked, **more):
    return sentence(marked, nested=True, **more)


OUTER = nested("在|[ORG 青河|大学]|读书")
INNER = nested("在|[LOC 青河]|大学|东门|等", likeliest="ORG")
BOTH = nested("在|[ORG [LOC 青河]|大学]|[PER 东门]|等", doubt=0)
THREE = nested("[ORG [ORG [LOC 青河]|大学]|医院]|到|了")
TWINS = nested("[LOC [ORG 白宫]]|说")
ROW = nested("[ORG [LOC 青河]|[LOC 白山]|铁路]|通车")

BY_KEYS = {
    "inside": (OUTER, "i", "在[ORG [LOC 青河]大学]读书"),
    "the next part instead": (OUTER, "i i 1", "在[ORG 青河[PER 大学]]读书"),
    "inside a name that the model takes for one word": (
        nested("[ORG 北京大学]|开学"),
        "i",
        "[ORG [LOC 北京]大学]开学",
    ),
    "inside a word": (nested("[ORG 肺炎]"), "i", "[ORG [LOC 肺]炎]"),
    "around": (INNER, "o", "在[ORG [LOC 青河]大学]东门等"),
    "further around": (INNER, "o o", "在[ORG [LOC 青河]大学东门]等"),
    "around what the model nearly chose": (
        nested("[LOC 青河]|大学|东门", others=["[PER 青河大学东门]"]),
        "o",
        "[PER [LOC 青河]大学东门]",
    ),
    "three deep": (INNER, "o 3 o 2", "在[LOC [ORG [LOC 青河]大学]东门]等"),
    "one more type": (nested("[ORG 白宫]|说"), "v", "[LOC [ORG 白宫]]说"),
    "retype one of two": (TWINS, "ArrowDown 1", "[LOC [PER 白宫]]说"),
    "a type is never there twice": (TWINS, "3", "[LOC [ORG 白宫]]说"),
    "the next type is a free one": (TWINS, "l", "[ORG [PER 白宫]]说"),
    "delete one of two": (TWINS, "x", "[ORG 白宫]说"),
    "down goes inside": (THREE, "ArrowDown ArrowDown 1", "[ORG [ORG [PER 青河]大学]医院]到了"),
    "up goes outside": (THREE, "ArrowUp ArrowUp 1", "[ORG [PER [LOC 青河]大学]医院]到了"),
    "walk to a word inside": (OUTER, "ArrowRight ArrowRight 1", "在[ORG 青河[PER 大学]]读书"),
    "a word inside by its letter": (OUTER, "w d", "在[ORG [LOC 青河]大学]读书"),
    "an inner name by its letter": (THREE, "w s x", "[ORG [LOC 青河]大学医院]到了"),
    "delete the outer": (BOTH, "x", "在[LOC 青河]大学[PER 东门]等"),
    "delete on a word deletes nothing": (OUTER, "ArrowRight x", "在[ORG 青河大学]读书"),
    "an end takes a neighbour in whole": (BOTH, "f", "在[ORG [LOC 青河]大学[PER 东门]]等"),
    "a start passes an inner name whole": (BOTH, "s", "在[LOC 青河][ORG 大学][PER 东门]等"),
    "an inner name cannot leave": (BOTH, "ArrowDown a", "在[ORG [LOC 青河]大学][PER 东门]等"),
    "an inner name grows": (BOTH, "ArrowDown f", "在[ORG [LOC 青河大]学][PER 东门]等"),
    "no name is there twice": (THREE, "ArrowDown Shift+F", "[ORG [ORG [LOC 青河]大学医院]到]了"),
    "split keeps the inner whole": (BOTH, "c", "在[LOC [ORG 青河]][ORG 大学][PER 东门]等"),
    "merge inner names": (ROW, "ArrowDown m", "[ORG [LOC 青河白山]铁路]通车"),
    "merge outer names": (BOTH, "m", "在[PER [LOC 青河]大学东门]等"),
    "a reading keeps the inner": (
        nested("[ORG [LOC 青河]|大学]|医院", others=["[ORG 青河大学医院]"]),
        "r",
        "[ORG [LOC 青河]大学医院]",
    ),
    "a suggestion inside": (
        nested("[ORG 青河|大学]", others=["[LOC 青河]"]),
        "Space",
        "[ORG [LOC 青河]大学]",
    ),
    "same string": (
        nested("[LOC 南京]|的|[ORG 南京大学]|和|[PER 南京]"),
        "t",
        "[LOC 南京]的[ORG [LOC 南京]大学]和[LOC 南京]",
    ),
    "same string, with both types": (
        nested("[LOC [ORG 白宫]]|和|[ORG 白宫]"),
        "t",
        "[LOC [ORG 白宫]]和[LOC [ORG 白宫]]",
    ),
    "undo and redo": (INNER, "o v x z z z y", "在[ORG [LOC 青河]大学]东门等"),
    "no key nests in a flat project": (sentence("[ORG 青河|大学]|好"), "i o v", "[ORG 青河大学]好"),
}


def click_tag(desk, title, **options):
    desk.sentence.locator(".tag", has_text=title).first.click(**options)


BY_MOUSE = {
    "drag inside": (OUTER, lambda d: d.drag(1.1, 2.9), "在[ORG [LOC 青河]大学]读书"),
    "drag around": (INNER, lambda d: d.drag(1.1, 4.9), "在[ORG [LOC 青河]大学]东门等"),
    "a drag replaces only what it crosses": (
        ROW,
        lambda d: (d.drag(3.1, 5.9), d.button("PER")),
        "[ORG [LOC 青河]白[PER 山铁路]]通车",
    ),
    "a drag over just a name": (INNER, lambda d: d.drag(1.1, 2.9), "在[LOC 青河]大学东门等"),
    "a click takes the innermost": (
        THREE,
        lambda d: (d.click(0), d.button("PER")),
        "[ORG [ORG [PER 青河]大学]医院]到了",
    ),
    "a click on a tag": (
        TWINS,
        lambda d: (d.click(0), click_tag(d, "LOC"), d.button("Delete")),
        "[ORG 白宫]说",
    ),
    "right-click on a tag": (
        BOTH,
        lambda d: click_tag(d, "ORG", button="right"),
        "在[LOC 青河]大学[PER 东门]等",
    ),
    "the handle of an outer name": (
        BOTH,
        lambda d: d.drag_handle("start", 0),
        "[ORG 在[LOC 青河]大学][PER 东门]等",
    ),
    "a handle rests beside a name": (
        BOTH,
        lambda d: d.drag_handle("end", 6),
        "在[ORG [LOC 青河]大学[PER 东门]]等",
    ),
    "a handle stays in the outer name": (
        ROW,
        lambda d: (d.click(2), d.drag_handle("end", 7)),
        "[ORG [LOC 青河][LOC 白山铁路]]通车",
    ),
    "buttons": (
        nested("[ORG 青河|大学]|医院"),
        lambda d: [d.button(name) for name in ("Add inside", "One more type")],
        "[ORG [LOC [PER 青河]]大学]医院",
    ),
}


@pytest.mark.parametrize(("shown", "keys", "expected"), BY_KEYS.values(), ids=BY_KEYS)
def test_keys_edit_nested_names(desk, shown, keys, expected):
    desk.show(shown)
    desk.press(keys)
    assert desk.marked == expected
    assert desk.accept() == record(expected)["spans"]


@pytest.mark.parametrize(("shown", "gesture", "expected"), BY_MOUSE.values(), ids=BY_MOUSE)
def test_the_mouse_edits_nested_names(desk, shown, gesture, expected):
    desk.show(shown)
    gesture(desk)
    assert desk.marked == expected
    assert desk.accept() == record(expected)["spans"]


def test_whatever_is_pressed_the_server_would_take_it_and_undo_leads_back(desk):
    shown = nested(
        "在|[ORG [LOC 青河]|大学]|、|[PER 东门]|等|青河|𠮷| |人", others=["在青[LOC 河大]"]
    )
    desk.show(shown)
    keys = [*"iiooovasdfASDFcmtrxl123 ", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"]
    states = desk.sentence.evaluate(
        """(root, keys) => keys.map((key) => {
            const code = key === " " ? "Space" : key;
            root.dispatchEvent(new KeyboardEvent("keydown", {
                key, code, shiftKey: /^[A-Z]$/.test(key), bubbles: true,
            }));
            return [...root.querySelectorAll(".entity")].map(({ dataset: { start, end, label } }) =>
                ({ start: Number(start), end: Number(end), label }));
        })""",
        random.Random(1).choices(keys, k=400) + ["z"] * 400,
    )
    assert len({str(spans) for spans in states}) > 100
    for spans in states:
        assert span_problem(shown["text"], spans_from_json(spans), nested=True) is None
    assert desk.accept() == shown["spans"]


def test_nesting_three_deep_moves_no_text_and_no_tag_hides_another(desk):
    desk.show(INNER)
    before = desk.point(6)
    desk.press("o 3 v")
    assert desk.point(6) == before
    desk.assert_tags_are_legible(3)


def test_deeper_names_from_a_file_are_shown_reached_and_kept(desk):
    desk.show(nested("[ORG [ORG [LOC [LOC [PER 中山]路]小学]分校]食堂]"))
    desk.assert_tags_are_legible(5)
    desk.press("ArrowUp 3")
    assert desk.accept() == record("[ORG [ORG [LOC [LOC [ORG 中山]路]小学]分校]食堂]")["spans"]


def test_a_name_that_wraps_has_its_type_on_every_line(desk):
    desk.show(nested("[ORG 字[LOC " + "字" * 45 + "]]"))
    expect(desk.sentence.locator(".tag")).to_have_text(["ORG", "LOC", "ORG", "LOC"])
    desk.assert_tags_are_legible(4)


def test_the_same_string_elsewhere_keeps_the_names_inside_and_around_it(desk):
    desk.show(nested("[ORG 青河|大学]"), nested("[PER [LOC 青河]|大学|校长]"))
    desk.press("t")
    desk.accept()
    assert desk.marked == "[PER [ORG [LOC 青河]大学]校长]"


def test_a_screen_reader_and_the_list_of_keys_tell_of_nesting_only_where_it_is_on(desk):
    desk.show(TWINS, sentence("[LOC 南京]"))
    spans = desk.page.get_by_role("list", name="Highlights").get_by_role("listitem")
    expect(spans).to_have_text(["白宫, LOC", "白宫, ORG, inside 白宫"])
    expect(desk.page.locator("#keys")).to_contain_text("Add a name inside")
    desk.accept()
    expect(desk.page.locator("#keys")).not_to_contain_text("Add a name inside")
    expect(desk.page.get_by_role("button", name="Add inside")).to_be_hidden()
