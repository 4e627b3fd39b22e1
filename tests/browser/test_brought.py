import subprocess
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol
from tests.browser.support import log_in
from tests.support.endpoints import KEY, MockEndpoint
from tests.support.server import PASSWORD, Zhuanming

ANSWER = '{"entities": [{"text": "云梦泽", "label": "<b>水</b>"}]}'


def test_a_supervisor_agrees_and_maps_and_a_student_sees_the_highlights(new_context, tmp_path):
    with MockEndpoint() as mock:
        mock.answers["昨夜梦见云梦泽。"] = ANSWER
        mock.name_in(tmp_path)
        with Zhuanming(tmp_path, "--workers", "1") as server:
            project = server.create_supervisor().new_project(labels=["人", "水域"])
            project.add(["昨夜梦见云梦泽。"])
            project.draw()
            page = new_context().new_page()
            log_in(page, server.url, "supervisor", PASSWORD)
            page.goto(f"{server.url}/projects/{project.id}/models/")
            card = page.locator("#language-model")
            expect(card).to_contain_text("text leaves this server")
            card.get_by_label("I agree").check()
            card.get_by_role("button", name="Use it").click()
            card.get_by_label("<b>水</b>").select_option("水域", timeout=120_000)
            card.get_by_role("button", name="Save the mapping").click()
            expect(card).to_contain_text("llm-v2", timeout=120_000)
            expect(card).to_contain_text("has tagged: 8", timeout=120_000)

            student = enrol(server, project, "student")
            page = new_context().new_page()
            log_in(page, server.url, student.username, student.password)
            assert Desk(page, server.url, project).open().marked == "昨夜梦见[水域 云梦泽]。"

            backup = tmp_path / "backup.zip"
            subprocess.run([*server.command, "backup", backup], env=server.env, check=True)
    with ZipFile(backup) as packed:
        saved = b"".join(map(packed.read, packed.namelist()))
    assert b"mock-1" in saved
    assert KEY.encode() not in saved + server.log.read_bytes()
