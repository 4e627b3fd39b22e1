"""Every edit by keys and by mouse. The model's analysis is scripted; the page is the real one."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.browser.desk import composing, glance, needs_input_method
from tests.browser.scripted import scripted_desk, sentence
from tests.support.sentences import record


@pytest.fixture(scope="module")
def desk(server, browser):
    yield from scripted_desk(server, browser, "editing")


FAMILY, VARIANT = "👨\u200d👩\u200d👧", "\U000e0100"
TEACHER = sentence("[LOC 苏州]|的|[LOC 江山]|老师|来|了", doubt=1)
SCHOOL = sentence(
    "在|[LOC 青河]|大学|[PER 东门]|等", doubt=0, others=["在[ORG 青河大学]", "在[LOC 青河大学东门]"]
)
MISSED = sentence(
    "[PER 陈立]|和|白云|、|高原|来|了", others=["陈立和[PER 白云]", "陈立和白云、[PER 高原]"]
)
MEETING = sentence("他们|到|南京|开会")
CITIES = sentence("[LOC 北京|上海]|都|下雨")
PARTS = sentence("[LOC 北京]|[ORG 大学]|开学")

BY_KEYS = {
    "accept": (TEACHER, "", "[LOC 苏州]的[LOC 江山]老师来了"),
    "type of the most doubtful span": (TEACHER, "1", "[LOC 苏州]的[PER 江山]老师来了"),
    "next type": (TEACHER, "l", "[LOC 苏州]的[ORG 江山]老师来了"),
    "type of another span": (TEACHER, "ArrowUp 3", "[ORG 苏州]的[LOC 江山]老师来了"),
    "focus wraps": (TEACHER, "ArrowDown 3", "[ORG 苏州]的[LOC 江山]老师来了"),
    "start left": (TEACHER, "a", "[LOC 苏州][LOC 的江山]老师来了"),
    "start right": (TEACHER, "s", "[LOC 苏州]的江[LOC 山]老师来了"),
    "end left": (TEACHER, "d", "[LOC 苏州]的[LOC 江]山老师来了"),
    "end right": (TEACHER, "f", "[LOC 苏州]的[LOC 江山老]师来了"),
    "end by a word": (TEACHER, "Shift+F", "[LOC 苏州]的[LOC 江山老师]来了"),
    "a span never shrinks to nothing": (TEACHER, "d d s", "[LOC 苏州]的[LOC 江]山老师来了"),
    "a boundary stops at the text's end": (TEACHER, "f " * 6, "[LOC 苏州]的[LOC 江山老师来了]"),
    "a boundary pushes the neighbour back": (TEACHER, "a a", "[LOC 苏][LOC 州的江山]老师来了"),
    "delete": (TEACHER, "x", "[LOC 苏州]的江山老师来了"),
    "undo": (TEACHER, "1 f x z Control+z", "[LOC 苏州]的[PER 江山]老师来了"),
    "redo": (TEACHER, "1 f z z y", "[LOC 苏州]的[PER 江山]老师来了"),
    "next reading": (SCHOOL, "r", "在[ORG 青河大学][PER 东门]等"),
    "a reading swallows a neighbour": (SCHOOL, "r r", "在[LOC 青河大学东门]等"),
    "readings come full circle": (SCHOOL, "r r r", "在[LOC 青河]大学[PER 东门]等"),
    "near miss": (MISSED, "Space", "[PER 陈立]和[PER 白云]、高原来了"),
    "dismissed near miss": (MISSED, "ArrowDown x Space", "[PER 陈立]和白云、[PER 高原]来了"),
    "add by walking": (MEETING, "ArrowLeft ArrowLeft Space", "他们到[LOC 南京]开会"),
    "add by letter": (MEETING, "w d", "他们到[LOC 南京]开会"),
    "a wrong letter adds nothing": (MEETING, "w m", "他们到南京开会"),
    "add part of a word": (MEETING, "ArrowRight Shift+ArrowLeft 1", "[PER 他]们到南京开会"),
    "split at a word": (CITIES, "c", "[LOC 北京][LOC 上海]都下雨"),
    "split elsewhere": (CITIES, "c c", "[LOC 北][LOC 京上海]都下雨"),
    "split drops a comma": (sentence("[PER 陈立|、|白云]"), "c", "[PER 陈立]、[PER 白云]"),
    "merge": (PARTS, "m", "[ORG 北京大学]开学"),
    "boundaries pass over spaces": (sentence("[ORG Red]| |Sea"), "f", "[ORG Red S]ea"),
    "a variant keeps its selector": (
        sentence("[PER 小]葛\U000e0100来"),
        "f",
        "[PER 小葛\U000e0100]来",
    ),
    "the end passes a family": (sentence(f"[PER 王]{FAMILY}来"), "f", f"[PER 王{FAMILY}]来"),
    "the start passes a flag": (sentence("🇨🇳🇯🇵[ORG 队]"), "a", "🇨🇳[ORG 🇯🇵队]"),
    "the end comes back whole": (sentence("[PER 王👍🏽]"), "d d", "[PER 王]👍🏽"),
    "no cut in a keycap": (sentence("[LOC 1\ufe0f\u20e3号]"), "c", "[LOC 1\ufe0f\u20e3][LOC 号]"),
    "a model's cut is mended": (sentence(f"[PER 小葛]{VARIANT}来"), "", f"[PER 小葛{VARIANT}]来"),
    "a variant is another string": (
        sentence(f"[PER 小葛]|，|小葛{VARIANT}"),
        "t",
        f"[PER 小葛]，小葛{VARIANT}",
    ),
    "same string": (
        sentence("[LOC 南京]|好|，|[PER 南京]|美|，|[ORG 南京大学]|在|南京"),
        "t",
        "[LOC 南京]好，[LOC 南京]美，[ORG 南京大学]在[LOC 南京]",
    ),
    "one character, only as a word": (
        sentence("[LOC 中]|方|，|其中|中|方"),
        "t",
        "[LOC 中]方，其中[LOC 中]方",
    ),
}

BY_MOUSE = {
    "type": (TEACHER, lambda d: d.button("PER"), "[LOC 苏州]的[PER 江山]老师来了"),
    "focus": (TEACHER, lambda d: (d.click(0), d.button("ORG")), "[ORG 苏州]的[LOC 江山]老师来了"),
    "drag the end": (TEACHER, lambda d: d.drag_handle("end", 7), "[LOC 苏州]的[LOC 江山老师]来了"),
    "drag the start": (
        TEACHER,
        lambda d: d.drag_handle("start", 4),
        "[LOC 苏州]的江[LOC 山]老师来了",
    ),
    "stretch": (TEACHER, lambda d: d.click(5, "Shift"), "[LOC 苏州]的[LOC 江山老]师来了"),
    "delete": (TEACHER, lambda d: d.click(0, button="right"), "苏州的[LOC 江山]老师来了"),
    "undo and redo": (
        TEACHER,
        lambda d: [d.button(name) for name in ("PER", "Delete", "Undo", "Undo", "Redo")],
        "[LOC 苏州]的[PER 江山]老师来了",
    ),
    "reading": (SCHOOL, lambda d: d.button("青河大学东门"), "在[LOC 青河大学东门]等"),
    "near miss": (MISSED, lambda d: d.click(6), "[PER 陈立]和白云、[PER 高原]来了"),
    "a click takes the word": (MEETING, lambda d: d.click(4), "他们到[LOC 南京]开会"),
    "a drag takes just that word": (MEETING, lambda d: d.drag(3.1, 4.9), "他们到[LOC 南京]开会"),
    "a sloppy drag": (MEETING, lambda d: d.drag(2.85, 5.15), "他们到[LOC 南京]开会"),
    "a backward drag": (MEETING, lambda d: d.drag(4.5, 3.5), "他们到[LOC 南京]开会"),
    "a drag ignores words": (MEETING, lambda d: d.drag(4.1, 5.9), "他们到南[LOC 京开]会"),
    "one character": (MEETING, lambda d: d.click(4, "Control"), "他们到南[LOC 京]开会"),
    "the likeliest type": (
        sentence("请|白云|来", likeliest="PER"),
        lambda d: d.drag(1.2, 2.8),
        "请[PER 白云]来",
    ),
    "past characters above U+FFFF": (
        sentence("𠮷|😀|去|了|南京"),
        lambda d: d.drag(4.1, 5.9),
        "𠮷😀去了[LOC 南京]",
    ),
    "a drag takes a whole family": (
        sentence(f"去{FAMILY}家"),
        lambda d: d.drag(0.1, 1.6),
        f"[LOC 去{FAMILY}]家",
    ),
    "a handle leaves a whole family": (
        sentence(f"[LOC 去{FAMILY}家]"),
        lambda d: d.drag_handle("start", 1.8),
        f"去{FAMILY}[LOC 家]",
    ),
    "a cut follows a variant": (
        sentence(f"[PER 小葛{VARIANT}明]"),
        lambda d: (
            d.page.locator("#sentence .char")
            .nth(1)
            .click(modifiers=["Control"], position={"x": 25, "y": 15})
        ),
        f"[PER 小葛{VARIANT}][PER 明]",
    ),
    "two touching spans": (
        sentence("北京|上海|都|下雨"),
        lambda d: (d.drag(0, 2), d.drag(2, 4)),
        "[LOC 北京][LOC 上海]都下雨",
    ),
    "white space is left out": (
        sentence("　|　|南京|下雨"),
        lambda d: d.drag(0.2, 3.8),
        "　　[LOC 南京]下雨",
    ),
    "split": (CITIES, lambda d: d.click(3, "Control"), "[LOC 北京上][LOC 海]都下雨"),
    "merge": (PARTS, lambda d: d.button("Merge"), "[ORG 北京大学]开学"),
}


@pytest.mark.parametrize(("shown", "keys", "expected"), BY_KEYS.values(), ids=BY_KEYS)
def test_keys_edit_the_sentence(desk, shown, keys, expected):
    desk.show(shown)
    desk.press(keys)
    assert desk.marked == expected
    assert desk.accept() == record(expected)["spans"]


@pytest.mark.parametrize(("shown", "gesture", "expected"), BY_MOUSE.values(), ids=BY_MOUSE)
def test_the_mouse_edits_the_sentence(desk, shown, gesture, expected):
    desk.show(shown)
    gesture(desk)
    assert desk.marked == expected
    assert desk.accept() == record(expected)["spans"]


def test_graphemes_are_those_of_the_browsers_own_segmenter(desk):
    pieces = [*"葛aé 1\r\n👨👩❤🏴🇨🇳\u200d\ufe0f\u20e3\u0301\U0001f3fd\U000e0067ｶﾞ", VARIANT]
    chance = random.Random(1)
    # A mark on a line break is a grapheme of its own there, and harmless here.
    texts = ["".join(chance.choices(pieces, k=8)) for _ in range(500)]
    texts = [re.sub("[\r\n]+", "\r\n字", text) for text in texts]
    differing = desk.page.evaluate(
        """async (texts) => {
            const { boundaries } = await import("/static/frontend/editor/graphemes.js");
            return texts.filter((text) => {
                let at = 0;
                const segments = [...new Intl.Segmenter().segment(text)];
                const ends = segments.map(({ segment }) => (at += [...segment].length));
                return [...new Set(boundaries(text))].join() !== [0, ...ends].join();
            });
        }""",
        texts,
    )
    assert differing == []


@pytest.mark.parametrize("nested", [False, True])
def test_tags_of_short_neighbours_are_shown_whole(desk, nested):
    crowd = "".join(f"[Organisation {char}]" for char in "中美日韩") + "和[PER 王][LOC 京]"
    desk.show(sentence(crowd * 6, nested=nested))
    desk.assert_tags_are_legible(36)
    wide = desk.page.viewport_size
    try:
        desk.page.set_viewport_size(wide | {"width": 700})
        for _ in range(3):
            desk.page.evaluate("new Promise(requestAnimationFrame)")
        desk.assert_tags_are_legible(36)
    finally:
        desk.page.set_viewport_size(wide)


def test_the_focus_of_a_long_sentence_stays_on_screen(desk):
    desk.show(sentence("[LOC 南京]" + "字" * 590 + "[LOC 上海]" + "字" * 60, doubt=1))
    is_uncovered = """(cell) => {
        const { x, y, width, height } = cell.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === cell;
    }"""
    for keys in ("", "ArrowUp", "ArrowDown", "? ?", "f " * 55):
        desk.press(keys)
        assert desk.sentence.locator(".focused .char").last.evaluate(is_uncovered), keys


def test_tagging_moves_no_text(desk):
    desk.show(MEETING)
    before = desk.point(6)
    desk.click(0)
    assert desk.marked == "[LOC 他们]到南京开会"
    assert desk.point(6) == before


def test_a_drag_runs_over_a_line_break_and_long_text_wraps(desk):
    desk.show(sentence("字" * 2427))
    first_row = desk.point(0)[1]
    wrap = next(index for index in range(30, 80) if desk.point(index)[1] > first_row)
    desk.drag(wrap - 1.9, wrap + 1.9)
    assert desk.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert desk.accept() == [{"start": wrap - 2, "end": wrap + 2, "label": "LOC"}]


def test_two_letters_reach_a_word_of_a_long_sentence(desk):
    desk.show(sentence("|".join("字" * 40 + "京")))
    desk.press("w")
    code = desk.sentence.locator(".jump").last.text_content()
    assert len(code) == 2
    desk.press(" ".join(code.lower()))
    assert desk.marked == "字" * 40 + "[LOC 京]"


def test_the_same_string_is_tagged_in_open_work_but_not_in_blind_work(desk):
    desk.show(MEETING, sentence("南京|很|热"), sentence("南京|很|冷", blind=True))
    desk.click(3)
    desk.button("Tag 1 more of “南京”")
    desk.accept()
    assert desk.marked == "[LOC 南京]很热"
    assert desk.accept() == [{"start": 0, "end": 2, "label": "LOC"}]
    assert desk.marked == "南京很冷"


def test_undo_takes_back_tagging_the_same_string_elsewhere(desk):
    desk.show(MEETING, sentence("南京|很|热"))
    desk.press("w d t z")
    desk.accept()
    assert desk.marked == "南京很热"


def test_the_teams_tags_follow_the_focus_and_never_show_where_withheld(desk):
    team = desk.page.locator("#team")
    desk.show(TEACHER | {"team_tags": {"江山": {"LOC": 1, "PER": 7}}}, CITIES | {"team_tags": None})
    expect(team).to_have_text("Team on “江山”: PER ×7 · LOC ×1")
    desk.press("ArrowUp")
    expect(team).to_have_text("Team on “苏州”: ORG ×4")
    desk.accept()
    desk.page.clock.fast_forward(1000)
    expect(team).to_be_empty()


@needs_input_method
def test_keys_work_while_an_input_method_is_on(desk):
    desk.show(TEACHER)
    keyboard = desk.page.context.new_cdp_session(desk.page)
    with desk.page.expect_response("**/submission/"):
        for key, code in [("Process", "KeyF"), ("１", "Digit1"), ("Process", "Enter")]:
            event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
            keyboard.send("Input.dispatchKeyEvent", event)
    assert desk.submitted[-1] == record("[LOC 苏州]的[PER 江山老]师来了")["spans"]


@needs_input_method
def test_no_shortcut_fires_while_composing_a_note(desk):
    desk.show(TEACHER)
    desk.press("k 4")
    desk.page.focus("#skip-note")
    with composing(desk.page, "xi", "西"):
        pass
    expect(desk.page.locator("#skip-note")).to_have_value("西")
    expect(desk.page.get_by_label("Another reason")).to_be_checked()
    desk.button("Cancel")
    assert desk.marked == "[LOC 苏州]的[LOC 江山]老师来了"


@needs_input_method
def test_the_guideline_is_searched_only_for_what_was_composed(desk):
    desk.show(MEETING)
    desk.press("Shift+G")
    nothing = desk.page.locator("#guideline-empty")
    with composing(desk.page, "qqq", "鑫鑫"):
        expect(nothing).to_be_hidden()
    expect(nothing).to_be_visible()
    expect(desk.page.locator("#guideline-search")).to_be_focused()
    desk.press("Escape g")


def test_a_held_enter_accepts_one_sentence(desk):
    desk.show(TEACHER, MEETING, CITIES)
    with desk.page.expect_response("**/submission/"):
        for _ in range(3):
            glance(desk.page)
            desk.page.keyboard.down("Enter")
    desk.page.keyboard.up("Enter")
    assert desk.text == MEETING["text"]


def test_an_abandoned_desk_lets_its_leases_end_and_a_used_one_renews_them(desk):
    desk.show(TEACHER, MEETING)
    asked = desk.times_asked
    desk.page.clock.fast_forward(600_000)
    desk.page.wait_for_timeout(100)
    assert desk.times_asked == asked
    with desk.page.expect_response("**/assignments/"):
        desk.accept()
    assert desk.times_asked == asked + 1


def test_text_that_looks_like_html_stays_text(desk):
    html = "<img src=x onerror=alert(1)>&amp;%(count)s"
    desk.show(sentence(f"[ORG {html}]，{html}", before=[html], after=["</p><b>"], note=html))
    assert desk.marked == f"[ORG {html}]，{html}"
    expect(desk.page.locator("#before")).to_have_text(html)
    expect(desk.page.locator("#sent-back")).to_contain_text(html)
    expect(desk.page.get_by_role("button", name=f"Tag 1 more of “{html}”")).to_be_visible()
    assert desk.page.locator("main img, main b").count() == 0


def test_a_screen_reader_is_told_the_spans_and_each_edit(desk):
    desk.show(TEACHER)
    spans = desk.page.get_by_role("list", name="Highlights").get_by_role("listitem")
    expect(spans).to_have_text(["苏州, LOC", "江山, LOC, doubtful"])
    desk.press("1")
    expect(desk.page.locator("#sentence [aria-live]")).to_have_text("江山, PER")
