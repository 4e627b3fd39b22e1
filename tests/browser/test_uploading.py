"""Uploading and previewing in the browser."""

from playwright.sync_api import expect

from tests.browser.support import log_in
from tests.support.sentences import record
from tests.support.server import PASSWORD


def test_a_file_past_the_limit_is_refused_before_it_is_sent(server, page, tmp_path):
    project, sent = server.supervisor.new_project(), []
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/word-lists/")
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(int(page.get_attribute("[name=file]", "data-largest")) + 1)
    page.on("request", lambda request: sent.append(request.method))
    page.set_input_files("[name=file]", tmp_path / "large.txt")
    page.get_by_role("button", name="Add the list").click()
    expect(page.locator(".form-message")).to_contain_text("MB. Split it.")
    assert "POST" not in sent


def preview(server, page, project, path, role="corpus"):
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/corpus/")
    page.set_input_files("[name=file]", path)
    page.select_option("[name=role]", role)
    page.get_by_role("button", name="Upload and preview").click()
    return page.get_by_role("button", name="Import", exact=True)


def test_a_typed_encoding_is_previewed_before_it_can_be_imported(server, page, tmp_path):
    project, path = server.supervisor.new_project(), tmp_path / "a.txt"
    path.write_bytes("北京大学".encode("gbk"))
    importing = preview(server, page, project, path)
    expect(page.locator(".sentences li")).to_have_text("北京大学")
    page.fill("[name=encoding]", "big5")
    expect(importing).to_be_disabled()
    page.press("[name=encoding]", "Enter")
    as_big5 = path.read_bytes().decode("big5")
    expect(page.locator(".sentences li")).to_have_text(as_big5)
    importing.click()
    expect(page.get_by_role("button", name="Undo the import")).to_be_visible()
    assert [row["text"] for row in project.export()] == [as_big5]


def test_labels_of_a_failed_import_are_mapped_created_and_dropped_on_its_page(server, page):
    project = server.supervisor.new_project()
    row = record("[name 林晓岚]在[time 昨天]读了[BOOK 史记]。")
    project.api.wait(project.upload([row], role="seed"))
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/corpus/")
    page.get_by_role("link", name="Not imported yet").click()
    page.wait_for_load_state()
    page.get_by_label("name", exact=True).select_option("PER")
    page.get_by_label("time", exact=True).select_option("")
    page.get_by_role("checkbox", name="LOC").check()
    page.get_by_role("button", name="Preview again").click()
    expect(page.locator("#preview")).to_contain_text("New labels: BOOK.")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("button", name="Undo the import")).to_be_visible()
    [exported] = project.export()
    assert exported["spans"] == record("[PER 林晓岚]在昨天读了[BOOK 史记]。")["spans"]
    assert exported["unchecked_labels"] == ["LOC"]


def test_an_offered_pattern_is_previewed_and_added_and_a_type_gets_another_label(server, page):
    project = server.supervisor.new_project(labels=["人名", "书名", "company"])
    project.add(["他读《红楼梦》，又读《<b>诗》。", "再读《红楼梦》。"])
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/word-lists/")
    page.get_by_role("button", name="《…》").click()
    expect(page.locator("#pattern-preview mark")).to_have_text(["红楼梦", "<b>诗"])
    page.get_by_role("button", name="Add the pattern").click()
    expect(page.locator("#patterns tbody")).to_contain_text("书名")
    expect(page.locator("#pattern-preview")).to_be_hidden()
    page.get_by_label("Persons").select_option("")
    page.get_by_role("button", name="Go back to the proposed labels").click()
    expect(page.get_by_label("Persons")).to_have_value("人名")


def test_nested_names_are_switched_on_from_a_preview_and_then_stay_on(server, page, tmp_path):
    project, path = server.supervisor.new_project(), tmp_path / "a.txt"
    path.write_text("他在[O [L 北京]大学]教书。\n她去了[L 南京]。\n", "utf-8")
    importing = preview(server, page, project, path, role="seed")
    expect(page.get_by_label("Keep the outer ones (spans left out: 1)")).to_be_visible()
    expect(importing).to_be_disabled()
    page.get_by_label("Switch nested names on").check()
    page.get_by_role("button", name="Preview again").click()
    expect(page.locator("#preview")).to_contain_text("Labelled sentences for the seed set: 2")
    importing.click()
    expect(page.get_by_role("button", name="Undo the import")).to_be_visible()
    assert len(project.export()[0]["spans"]) == 2
    page.goto(f"{server.url}/projects/{project.id}/labels/")
    page.get_by_label("Nested names").click()
    expect(page.locator("#alerts")).to_contain_text("cannot be switched off")
    expect(page.get_by_label("Nested names")).to_be_checked()
