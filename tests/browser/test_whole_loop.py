"""From the one-time link to an export, in the pages, with a real worker, in both modes."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.desk import glance
from tests.browser.support import go_to, log_in
from tests.support.api import ProjectApi
from tests.support.sentences import bare, demo_sentences, record
from tests.support.server import PASSWORD, Zhuanming
from tests.support.services import postgresql, redis

SLOW = 240_000  # The first run on a machine compiles the engine.
NEW_NAME = "一起看海"


@pytest.fixture(params=["embedded", "server"])
def fresh_server(request, tmp_path):
    with ExitStack() as stack:
        env = {}
        if request.param == "server":
            env["DATABASE_URL"] = stack.enter_context(postgresql())
            env["REDIS_URL"] = stack.enter_context(redis())
        yield stack.enter_context(Zhuanming(tmp_path / "home", env=env))


def job(page, kind):
    return page.locator(f".job[data-kind={kind}][data-state=succeeded]")


def correct_in_parallel(student_views, answers):
    def correct(student):
        done = []
        while work := student.take(3):
            for assignment in work:
                student.submit(assignment, answers[assignment["text"]])
                done.append(assignment["text"])
        return done

    with ThreadPoolExecutor(len(student_views)) as pool:
        return [text for done in pool.map(correct, student_views) for text in done]


def test_corrections_train_a_model_whose_highlights_reach_students_and_the_export(
    fresh_server, new_context, tmp_path
):
    taught = [record(f"[ORG {NEW_NAME}]在第{n}天开了会。") for n in range(30)]
    answers = {row["text"]: row["spans"] for row in demo_sentences()[::3] + taught}
    unseen = record(f"他说[ORG {NEW_NAME}]在招人。")
    corpus = tmp_path / "语料.txt"
    corpus.write_bytes("\r\n".join(answers).encode("gbk"))

    page = new_context().new_page()
    page.goto(fresh_server.setup_link())
    for name, value in {"username": "lead", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Create the account").click()
    page.get_by_label("Project name").fill("新闻")
    page.get_by_role("button", name="Create the project").click()
    go_to(page, "corpus")
    page.set_input_files("[name=file]", corpus)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator(".sentences li").first).to_have_text(next(iter(answers)))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("button", name="Undo the import")).to_be_visible(timeout=SLOW)

    go_to(page, "people")
    page.fill("[name=people]", "s1")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Add them").click()
    password = page.locator("#passwords code").inner_text()
    go_to(page, "batches")
    page.get_by_role("button", name="Draw a batch").click()
    expect(page.locator("#seed-sets")).to_contain_text(f"0 / {len(answers)}")

    project = ProjectApi(fresh_server.log_in("lead", PASSWORD), 1)
    student = project.seen_by(fresh_server.log_in("s1", password))
    student.api.patch("me/", practice_done=True)
    desk = new_context().new_page()
    log_in(desk, fresh_server.url, "s1", password)
    expect(desk.locator("#sentence .char").first).to_be_visible()
    glance(desk)
    desk.keyboard.press("Enter")
    expect(desk.locator("#today")).to_contain_text("1")
    expect(desk.locator("#save-state")).to_have_attribute("data-state", "saved")
    submitted = student.get("my-work/")["results"]
    desk.goto("about:blank")
    student.submit(submitted[0], answers[submitted[0]["text"]])
    others = [fresh_server.add_member(project, f"s{n}") for n in range(2, 6)]
    done = correct_in_parallel([student, project, *others], answers)
    assert sorted([*done, submitted[0]["text"]]) == sorted(answers)

    project.add([unseen["text"]])
    assert bare(project.export()[-1]["spans"]) != unseen["spans"]
    go_to(page, "models")
    page.get_by_role("button", name="Train now").click()
    expect(job(page, "training")).to_be_attached(timeout=SLOW)
    expect(page.locator("#comparison")).to_contain_text("held-out corrections")
    expect(page.locator("[data-system=trigram-v1] .component").first).to_be_visible()

    project.draw()
    desk.goto(f"{fresh_server.url}/projects/1/desk/")
    expect(desk.locator("#sentence .char")).to_have_count(len(unseen["text"]))
    expect(desk.locator("#sentence .entity")).to_contain_text("ORG")

    go_to(page, "export")
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.locator("#exports a").nth(1).wait_for()
        page.locator("#exports a").first.click()
    *corrected, last = map(json.loads, download.value.path().read_text("utf-8").splitlines())
    assert {row["text"]: row["spans"] for row in corrected} == answers
    assert {row["provenance"]["tagged_by"] for row in corrected} == {"person"}
    assert (bare(last["spans"]), last["provenance"]["tagged_by"]) == (unseen["spans"], "model")
    assert "Traceback" not in fresh_server.log.read_text("utf-8")
