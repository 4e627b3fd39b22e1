"""No English reaches a Chinese reader, in a project that was made and filled in English."""

from playwright.sync_api import expect

from tests.browser.english import english_on
from tests.browser.support import log_in
from tests.support.server import PASSWORD

LABEL_NAMES = ["PER", "LOC", "ORG"]
WITH_NAMES = ("desk", "preview", "labels", "merge-label", "new-ruling")
"""Pages about the names that files and the guideline's examples use. Others say 人名 for PER."""


def own_words(filled):
    project = filled.project
    files = [row["name"] for row in project.get("imports/")["results"]]
    files += ["text", "title", "domain"]  # Their column, and their metadata.
    return ["supervisor", project.get()["name"], "输出.jsonl", "地名.txt", *files]


def test_every_page_is_in_chinese(filled, new_context):
    own, found = own_words(filled), []
    for visit, page in filled.pages(new_context, locale="zh-CN"):
        if page.locator("#jobs").count():
            expect(page.locator("#jobs > *")).to_be_attached()
        if visit.route == "manual":  # Its text names files, formats and other programs.
            page.locator("article").evaluate("article => article.remove()")
        names = LABEL_NAMES if visit.route in WITH_NAMES or "guideline" in visit.route else []
        found += [f"{visit.route}: {text}" for text in english_on(page, own + names)]
        tags = set(page.locator("mark small").all_text_contents())
        found += [f"{visit.route}: a tag says {name}" for name in tags.intersection(LABEL_NAMES)]
    assert not found, "\n".join(found)


def test_refusals_and_the_login_dialog_are_in_chinese(server, new_context):
    project = server.supervisor.new_project()
    page = new_context(locale="zh-CN").new_page()
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/settings/")
    name, refusal = page.locator("#settings [name=name]"), page.locator(".form-message.error")
    for typed, reason in (("", "请填写"), ("  ", "不能为空")):
        name.fill(typed)
        name.press("Enter")
        expect(refusal).to_contain_text(reason)
        assert not english_on(page, ["supervisor"])

    page.context.clear_cookies()
    name.fill("方志")
    name.press("Enter")
    page.fill("#log-in [name=password]", "错")
    page.keyboard.press("Enter")
    expect(page.locator("#log-in [role=alert]")).not_to_be_empty()
    assert not english_on(page, ["supervisor"])


def test_english_is_found_wherever_it_hides(page):
    page.set_content(
        """<title>one</title><p>导出 two 为 CSV，交给 li。</p><p hidden>three</p>
        <input placeholder="four" title="five" aria-label="six"><dialog>seven</dialog>
        <template><b>eight</b></template><button data-confirm="nine {count}">好</button>
        <script type="application/json">{"key": "code", "hint": "ten words"}</script>
        <code>pip install</code>"""
    )
    hidden = ["one", "导出 two 为 CSV，交给 li。", "three", "four", "five", "six", "seven", "eight"]
    assert english_on(page, ["li"]) == sorted([*hidden, "nine {count}", "ten words"])
