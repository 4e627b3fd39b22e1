from annotator.training import selectors
from tests.faults import text
from tests.platform.support import run_steps


def test_a_run_that_ends_while_the_models_are_listed_shows_its_model_as_live(
    supervisor, monkeypatch
):
    project = supervisor.new_project(labels=text.LABELS)
    project.add(text.seeds(), role="seed")
    project.post("training-runs/", engines=["trigram"])
    visible_systems = selectors.visible_systems

    def after_the_run(row):
        monkeypatch.setattr(selectors, "visible_systems", visible_systems)
        run_steps()
        return visible_systems(row)

    monkeypatch.setattr(selectors, "visible_systems", after_the_run)
    rows = project.get("models/")["results"]
    assert [row["name"] for row in rows if row["live"]] == ["trigram-v1"]
