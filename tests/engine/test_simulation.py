import csv
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from annotator.cli.main import cli
from models_engine.formats.writing import write_records
from models_engine.method import selection
from models_engine.method.inputs import TrainingInput
from models_engine.method.recipe import Recipe
from models_engine.method.simulation import Round, Scenario, Simulation
from models_engine.method.simulation_results import effort_to_reach, mean_effort
from models_engine.scoring.edits import count_edits
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.support.invented import LABELS, invented


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    with (tmp_path / "corpus.bio").open("wb") as stream:
        write_records(invented(400, 0), "bio", stream)
    (tmp_path / "words.txt").write_text("医生\n建议\n服用\n", encoding="utf-8")


def simulate(*arguments, corpus="corpus.bio", out="out", engine="trigram"):
    small = ["--engine", engine, "--lexicon", "words.txt", "--replace-lexicon"]
    arguments = ["simulate", corpus, "--out", out, *small, *arguments]
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def rows(path):
    return list(csv.DictReader((path / "results.csv").read_text("utf-8").splitlines()))


def spans(*places):
    return [Span(start, end, label) for start, end, label in places]


@pytest.mark.parametrize(
    ("shown", "right", "edits"),
    [
        ([(0, 2, "A")], [(0, 2, "A")], 0),
        ([(0, 2, "A")], [(2, 4, "A")], 2),
        ([(0, 2, "A")], [(0, 2, "B")], 1),
        ([(0, 2, "A")], [(1, 4, "B")], 1),
        ([(0, 2, "A"), (2, 4, "A")], [(0, 4, "B")], 2),
        ([(0, 3, "A"), (3, 6, "A")], [(0, 1, "A"), (2, 4, "A"), (8, 9, "A")], 3),
    ],
)
def test_an_edit_adds_deletes_or_changes_one_span(shown, right, edits):
    assert count_edits(spans(*shown), spans(*right)) == edits


def test_a_simulation_writes_a_table_and_a_plot_of_rising_scores(tmp_path):
    result = simulate("--rounds", "100,900,100%", "--target", "99.99")
    assert result.exit_code == 0, result.stderr
    for strategy in ("selected", "random"):
        start, too_few, trained, *_ = (
            r for r in rows(tmp_path / "out") if r["strategy"] == strategy
        )
        assert (start["characters"], start["edits"]) == ("0", "0")
        assert (too_few["live"], trained["live"]) == ("rules", "trigram-v1")
        assert 900 <= int(trained["characters"]) < 930
        for column in ("test_f", "corpus_f"):
            assert float(trained[column]) > float(start[column]) + 30
    assert rows(tmp_path / "out")[-1]["corpus_f"] == "100.00"
    picture = ElementTree.parse(tmp_path / "out/results.svg")
    assert len(picture.findall(".//{*}polyline")) == 8


def test_a_simulation_goes_on_where_it_stopped_and_ends_the_same(tmp_path, monkeypatch):
    options = ["--strategy", "selected", "--dev-characters", "300", "--rounds"]
    simulate(*options, "900,1200", out="whole")
    simulate(*options, "900")
    runs, run = [], Recipe.run
    monkeypatch.setattr(Recipe, "run", lambda *arguments: runs.append(run(*arguments)))
    simulate(*options, "900,1200")
    assert len(runs) == 1
    assert rows(tmp_path / "out") == rows(tmp_path / "whole")
    assert int(rows(tmp_path / "out")[0]["edits"]) >= 20
    assert "other rounds" in simulate(*options, "1000").stderr
    assert "other text or settings" in simulate("--rounds", "900").stderr


def test_the_neural_tagger_joins_when_told_and_then_chooses(tiny_encoder, tmp_path, monkeypatch):
    assessors, assess = [], selection.assess
    monkeypatch.setattr(
        selection,
        "assess",
        lambda tagger, offers: assessors.append(type(tagger).__name__) or assess(tagger, offers),
    )
    options = ["--encoder", str(tiny_encoder), "--neural-from", "2000", "--strategy", "selected"]
    simulate(*options, "--rounds", "1000,2000,100%", engine="neural")
    assert [row["live"] for row in rows(tmp_path / "out")][:3] == ["rules", "rules", "neural-v1"]
    assert assessors[:4] == ["RulesTagger"] * 3 + ["NeuralTagger"]


def test_neither_test_labels_nor_unread_labels_steer_a_run(tmp_path):
    def first_batch(corpus, test, name):
        scenario = Scenario(corpus, test, TrainingInput(LABELS, []))
        *_, last = Simulation(scenario, "selected", 1, tmp_path / name).rounds([200])
        return last.sentences, last.characters

    corpus, test = invented(200, 0), invented(20, 1)
    bare = [[Record(record.text) for record in part] for part in (corpus, test)]
    assert first_batch(corpus, test, "labelled") == first_batch(*bare, "bare")


@pytest.mark.parametrize(
    ("arguments", "given", "message"),
    [
        (["--rounds", "10,000,20,000"], {}, "rising amounts"),
        (["--rounds", "many"], {}, "1%,2%"),
        (["--dev-characters", "100000"], {}, "must go past"),
        (["--minutes", "3"], {}, "--engine neural"),
        ([], {"corpus": "words.txt"}, "holds no tags"),
        ([], {"out": "."}, "holds other files"),
    ],
)
def test_a_simulation_that_cannot_run_says_why(arguments, given, message):
    result = simulate(*arguments, **given)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_effort_to_reach_a_score_is_read_between_rounds():
    start = Round("random", 1, 0, 0, 0, 0, "crf-v1", 0.5, 0.5)
    run = [start, replace(start, characters=1000, edits=80, test_f=0.9)]
    assert effort_to_reach(run, 0.6) == pytest.approx((250, 20))
    assert effort_to_reach([start, replace(run[1], live="neural-v2")], 0.6) == (1000, 80)
    assert mean_effort([run, [start]], 0.6) is None
