import csv
import io
from datetime import UTC, date, datetime

import pytest
from openpyxl import load_workbook

from annotator.annotation import tallies
from annotator.annotation.models import Assignment, Revision
from annotator.projects.models import Project
from annotator.upkeep.recounting import shortfall

TEXTS = ["我去南京。", "他去北京市。"]
HOUR = 3_600_000


def sheet(project, query=""):
    content = project.api.download(f"{project.path}work-sheet/?{query}").decode("utf-8-sig")
    return {row["Login"]: row for row in csv.DictReader(io.StringIO(content, newline=""))}


def place(end=4):
    return [{"start": 2, "end": end, "label": "LOC"}]


def move(project, assignment, moment):
    Assignment.objects.filter(pk=assignment["id"]).update(finished_at=moment)
    Revision.objects.filter(assignment=assignment["id"]).update(created_at=moment)
    tallies.add(project.id, shortfall(Project.objects.get(pk=project.id)))


@pytest.fixture
def two_months(project, first, second, settings):
    """`first` is right in the last minute of May, and wrong in the first minute of June."""
    settings.TIME_ZONE = "Asia/Shanghai"
    project.api.patch(project.path, auto_train_characters=0)
    project.add(TEXTS)
    project.draw(overlap_share=1)
    work = {row["text"]: row for row in first.take()}
    for text in TEXTS:
        first.submit(work[text], place(), active_ms=HOUR)
    for row in second.take():
        second.submit(row, place(len(row["text"]) - 1))
    [dispute] = project.get("review/disputes/")["results"]
    path = f"{project.path}review/sentences/{dispute['sentence']}/"
    project.api.put(path, spans=place(5), base_revision=project.api.get(path)["base_revision"])
    move(project, work[TEXTS[0]], datetime(2025, 5, 31, 15, 59, tzinfo=UTC))
    move(project, work[TEXTS[1]], datetime(2025, 5, 31, 16, 0, tzinfo=UTC))
    return work


def test_work_and_quality_fall_on_local_days(project, two_months):
    def figures(query):
        row = sheet(project, query)["first"]
        columns = "Characters", "Hours", "F on graded sentences", "Agreement with others (F)"
        return [row[column] for column in columns]

    assert figures("from=2025-05-01&to=2025-05-31") == ["5", "1.0", "", "100.0"]
    assert figures("from=2025-06-01&to=") == ["6", "1.0", "0.0", "0.0"]
    assert figures("") == figures("from=0001-01-01&to=9999-12-31") == ["11", "2.0", "0.0", "50.0"]
    assert sheet(project)["second"]["F on graded sentences"] == "100.0"
    backwards = project.api.call("GET", f"{project.path}work-sheet/?from=2025-06-02&to=2025-06-01")
    assert backwards.status_code == 400


def test_revising_later_does_not_change_a_month_that_was_paid(project, first, two_months):
    first.submit(two_months[TEXTS[0]], [], active_ms=HOUR // 2)
    assert sheet(project, "to=2025-05-31")["first"]["Hours"] == "1.0"
    assert sheet(project, "from=2025-07-01")["first"]["Hours"] == "0.5"
    assert sheet(project)["first"]["Hours"] == "2.5"


def test_in_the_workbook_text_stays_text_and_figures_are_numbers(project):
    project.post("members/", people="0020240001\t=1+1", quota=7, deadline="2030-01-02")
    answer = project.api.call("GET", f"{project.path}work-sheet/?format=xlsx&to=2030-01-31")
    assert "work-2030-01-31.xlsx" in answer["Content-Disposition"]
    headings, _, cells = load_workbook(io.BytesIO(answer.content)).active.iter_rows()
    row = {heading.value: cell for heading, cell in zip(headings, cells, strict=True)}
    assert [(row[name].value, row[name].data_type) for name in ("Login", "Name", "Hours")] == [
        ("0020240001", "s"),
        ("=1+1", "s"),
        (0, "n"),
    ]
    assert row["Deadline"].value.date() == date(2030, 1, 2)
