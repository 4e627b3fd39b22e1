from playwright.sync_api import expect

from tests.browser.support import log_in
from tests.support.sentences import demo_sentences
from tests.support.server import PASSWORD

HAS_THE_ACCENT_COLOUR = """(accent) => {
    const canvas = document.querySelector(".chart canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((_, at) => at % 4 === 0 && accent.every((part, i) => data[at + i] === part));
}"""


def test_measuring_the_curve_fills_the_open_page_in_light_and_dark(server, page):
    project, sentences = server.supervisor.new_project(), demo_sentences()
    project.add(sentences[:100], role="seed")
    project.add(sentences[100:160], role="test")
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/outlook/")
    expect(page.locator("#forecast")).to_contain_text("too few points")

    page.get_by_role("button", name="Measure the curve").click()
    expect(page.locator("#forecast")).to_contain_text("will probably raise F", timeout=300_000)
    expect(page.locator("#outlook tbody tr")).to_have_count(4)
    page.wait_for_function(HAS_THE_ACCENT_COLOUR, arg=[0x0F, 0x6A, 0x6A])
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(HAS_THE_ACCENT_COLOUR, arg=[0x6F, 0xCF, 0xC6])
