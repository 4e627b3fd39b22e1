"""From a novel's upload to its chapters on a student's desk."""

from playwright.sync_api import expect

from tests.browser.support import go_to
from tests.browser.test_uploading import preview

NOVEL = "第一回 出山\n张三走了。他没有回头。\n第二回 入城\n他到了南京。\n第三回 <b>归来\n李四来了。"


def test_chapters_are_cut_given_out_withdrawn_and_edited(server, page, tmp_path):
    project, path = server.supervisor.new_project(), tmp_path / "书.txt"
    student = server.add_member(project, "reader-of-chapters")
    path.write_text(NOVEL, "utf-8")
    importing = preview(server, page, project, path)
    expect(page.locator("#preview")).to_contain_text("This text has chapter headings")
    page.check("[name=chapters]")
    page.get_by_role("button", name="Preview again").click()
    expect(page.locator("#first-documents li")).to_have_count(3)
    importing.click()
    expect(page.get_by_role("button", name="Undo the import")).to_be_visible()

    go_to(page, "documents")
    rows = page.locator("#documents tbody tr")
    page.get_by_role("checkbox", name="第二回").check()
    page.select_option("#chosen [name=member]", label="reader-of-chapters")
    page.get_by_role("button", name="Queue for correction").click()
    expect(rows.nth(1)).to_contain_text("reader-of-chapters")
    assert [row["text"] for row in student.take()] == ["第二回 入城", "他到了南京。"]
    page.get_by_role("checkbox", name="第三回 <b>归来").check()
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#documents .badge")).to_have_count(1)

    rows.first.get_by_role("link", name="Edit").click()
    page.fill("#new-key", "作者")
    page.fill("#new-value", "佚名")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label("作者")).to_have_value("佚名")
    page.fill("[name=name]", "楔子")
    page.press("[name=name]", "Tab")
    expect(page.locator("h1")).to_have_text("楔子")
    page.get_by_role("link", name="All documents").click()
    page.get_by_role("link", name="作者: 佚名").click()
    expect(rows).to_have_count(1)
