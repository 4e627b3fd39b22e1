"""Training, scores, highlights and selection in a nested project."""

import pytest

from models_engine.formats.jsonl import record_to_json
from models_engine.scoring.counts import score
from models_engine.text.spans import inner_spans, outer_spans, spans_from_json, spans_to_json
from tests.platform.nesting.support import switch
from tests.platform.quality.support import page
from tests.platform.support import run_steps
from tests.support.invented import NESTED_LABELS, invented_nested

RIGHT = {record.text: record for record in invented_nested(330, 0)}
RECORDS = list(RIGHT.values())
SEEDS, TEST, EARLIER_TEST, CORPUS = RECORDS[:160], RECORDS[160:200], RECORDS[200:220], RECORDS[220:]


@pytest.fixture
def project(supervisor):
    return supervisor.new_project(labels=NESTED_LABELS)


def inner_recall(rows):
    right = (inner_spans(RIGHT[row["text"]].spans) for row in rows)
    return score(right, (inner_spans(spans_from_json(r["spans"])) for r in rows)).overall.recall


def test_a_run_learns_scores_and_shows_inner_spans(project, first):
    earlier = [{"text": r.text, "spans": spans_to_json(outer_spans(r.spans))} for r in EARLIER_TEST]
    project.add(earlier, role="test")
    switch(project, True)
    project.add([record.text for record in CORPUS])
    project.add(list(map(record_to_json, TEST)), role="test")
    project.add(list(map(record_to_json, SEEDS)), role="seed")
    live = project.run("training-runs/")["live"]

    systems = {row["name"]: row for row in project.get("models/")["results"]}
    assert systems["rules"]["scores"]["test"]["inner"]["predicted"] == 0
    versions = [row for row in systems.values() if "version" in row]
    assert {row["engine"] for row in versions} == {"trigram", "crf"}
    for row in (*versions, *(part for one in versions for part in one["components"])):
        scores = row["scores"]["test"]
        assert scores["inner"]["gold"] == sum(len(inner_spans(record.spans)) for record in TEST)
        assert scores["outer"]["gold"] + scores["inner"]["gold"] == scores["gold"]
        assert scores["inner"]["f"] > 0.85
    assert "version" in systems[live]
    assert '<th colspan="3" class="group">Inner</th>' in page(project, "models/")
    assert inner_recall(project.export(tagged_by="model")) > 0.9

    project.draw(400, strategy="selected")
    assert inner_recall(first.take(20)) > 0.9


def test_the_desks_own_model_highlights_inner_spans(project, first):
    switch(project, True)
    project.add([record.text for record in CORPUS])
    project.draw()
    for _ in range(6):
        for row in first.take(10)[:10]:
            first.submit(row, spans_to_json(RIGHT[row["text"]].spans))
    run_steps()
    assert project.get("highlights/")["desk_sentences"] >= 50
    assert inner_recall(first.take(20)) > 0.7
