from playwright.sync_api import expect

from tests.browser.support import go_to, log_in
from tests.support.releases import assert_sound, unzipped
from tests.support.sentences import demo_sentences, unlabelled
from tests.support.server import PASSWORD


def test_a_supervisor_releases_a_dataset_and_names_an_export(server, new_context):
    project = server.supervisor.new_project(auto_train_characters=0)
    project.add(demo_sentences()[:20], role="seed")
    project.add(demo_sentences()[20:45], role="test")
    project.add(unlabelled(demo_sentences()[45:]))
    page = new_context().new_page()
    log_in(page, server.url, "supervisor", PASSWORD)
    page.goto(f"{server.url}/projects/{project.id}/")

    go_to(page, "releases")
    page.get_by_label("The release's name").fill("<b>1.0</b>")
    page.get_by_label("Licence").fill("CC BY 4.0")
    page.get_by_role("button", name="Release the dataset").click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download <b>1.0</b>").click(timeout=120_000)
    files = unzipped(download.value.path().read_bytes())
    assert "machine/train" in assert_sound(files)
    assert "license: cc-by-4.0" in files["README.md"]

    go_to(page, "export")
    page.get_by_text("Export only a part").click()
    page.get_by_label("Tagged by").select_option("model")
    page.get_by_role("button", name="Export", exact=True).click()
    exports = page.locator("#exports")
    expect(exports).to_contain_text("Only sentences that a model tagged.", timeout=120_000)
    expect(exports).to_contain_text("Estimated F")
    exports.get_by_text("Name, keep or delete").click()
    exports.get_by_label("Its name").fill("定稿")
    exports.get_by_role("button", name="Save").click()
    expect(exports.locator(".badge")).to_have_text("kept")
    page.on("dialog", lambda dialog: dialog.accept())
    exports.get_by_role("button", name="Delete").click()
    expect(exports).to_contain_text("Files to download appear here.")
