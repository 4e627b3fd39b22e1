"""No sentence is accepted before it could have been seen, and a fast reader loses nothing."""

import pytest
from playwright.sync_api import expect

from tests.browser.desk import glance, needs_click_count, stop_the_clock
from tests.browser.scripted import scripted_desk, sentence

TEXTS = [f"第{number}句" for number in "一二三四"]


@pytest.fixture(scope="module")
def shared_desk(server, browser):
    yield from scripted_desk(server, browser, "seeing")


@pytest.fixture
def desk(shared_desk):
    """On the first of `TEXTS`, which has been seen. The page's time stands still."""
    shared_desk.show(*map(sentence, TEXTS))
    glance(shared_desk.page)
    stop_the_clock(shared_desk.page)
    yield shared_desk
    shared_desk.page.clock.resume()
    shared_desk.is_saved()


def press_enter(desk, *pauses):
    for pause in pauses:
        desk.page.clock.run_for(pause)
        desk.page.keyboard.press("Enter")


@needs_click_count
@pytest.mark.parametrize("pause", [0, 150, 450])
def test_a_double_click_accepts_one_sentence(desk, pause):
    desk.page.get_by_role("button", name="Accept Enter").hover()
    for count in (1, 2):
        desk.page.mouse.down(click_count=count)
        desk.page.mouse.up(click_count=count)
        desk.page.clock.run_for(pause)
    assert desk.text == TEXTS[1]
    expect(desk.page.locator("#message")).to_contain_text("not accepted yet")


@pytest.mark.parametrize("pauses", [[5, 5], [200], [40] * 20], ids=["bounce", "twice", "stuck"])
def test_a_key_that_comes_again_accepts_one_sentence(desk, pauses):
    press_enter(desk, 0, *pauses)
    assert desk.text == TEXTS[1]


def test_a_fast_reader_loses_no_press(desk):
    press_enter(desk, 0, 350)
    desk.page.keyboard.press("ArrowRight")
    press_enter(desk, 0)
    assert desk.text == TEXTS[3]


@needs_click_count
def test_a_skip_does_not_carry_on_into_the_next_sentence(desk):
    desk.page.route("**/skip/", lambda route: route.fulfill(status=204), times=1)
    desk.press("k 3")
    press_enter(desk, 0, 5)
    desk.work.pop(0)
    desk.page.mouse.move(*desk.point(1.5))
    desk.page.mouse.down(click_count=2)
    desk.page.mouse.up(click_count=2)
    assert desk.marked == TEXTS[1]
