import sys

from playwright.sync_api import expect

from tests.browser.desk import Desk, enrol
from tests.browser.support import log_in
from tests.support.encoders import invented_sentences
from tests.support.sentences import unlabelled
from tests.support.server import PASSWORD, Zhuanming


def test_neural_highlights_reach_a_student(tiny_encoder, new_context, tmp_path):
    sentences = invented_sentences(300)
    # Only the neural tagger can know that these names are organisations.
    hard = [row for row in sentences[200:] if row["text"].startswith("股票")]
    env = {"ZHUANMING_NEURAL": "yes", "OMP_NUM_THREADS": "1"}
    with Zhuanming(tmp_path, "--workers", "1", env=env) as server:
        project = server.create_supervisor().new_project()
        project.api.patch(project.path + "neural/", encoder=str(tiny_encoder))
        project.add(sentences[:200], role="seed")
        project.add(unlabelled(hard))
        project.draw()
        if sys.platform != "win32":
            [neural] = [worker for worker in server.workers() if "neural" in worker.cmdline()]
            assert neural.nice() >= 10

        page = new_context().new_page()
        log_in(page, server.url, "supervisor", PASSWORD)
        page.goto(f"{server.url}/projects/{project.id}/models/")
        expect(page.locator("#neural-estimate")).to_contain_text("A round now would train")
        page.get_by_role("button", name="Start a round").click()
        taught = page.locator(".job[data-kind=neural-tagging][data-state=succeeded]")
        expect(taught.first).to_be_attached(timeout=240_000)
        expect(page.locator("#neural")).to_contain_text("neural-v1 highlights")
        assert project.get("neural/")["tagged_characters"] == sum(len(r["text"]) for r in hard)

        student = enrol(server, project, "student")
        page = new_context().new_page()
        log_in(page, server.url, student.username, student.password)
        desk = Desk(page, server.url, project).open()
        exported = project.export(tagged_by="model")
        labels = {row["text"]: row["spans"][0]["label"] for row in exported}
        assert desk.marked == f"{desk.text[:-4]}[{labels[desk.text]} {desk.text[-4:-1]}]。"
        assert list(labels.values()).count("ORG") >= 0.8 * len(hard)
        assert {row["provenance"]["source"] for row in exported} == {"neural-v1"}
        assert project.get("highlights/")["highlighter"] == "neural-v1"
