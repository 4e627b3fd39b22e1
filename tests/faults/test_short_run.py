"""A few faults in each mode. ``python -m tests.faults`` is the full run."""

import pytest

from tests.faults.campaign import Campaign
from tests.faults.deployment import EMBEDDED, SERVER, Deployment
from tests.faults.faults import possible_in
from tests.faults.observer import half_states
from tests.faults.stages import EXPORT, IMPORT, REANNOTATION, TRAINING

PLANS = {
    EMBEDDED: {IMPORT: ["web", "disk"]},
    SERVER: {
        IMPORT: ["postgresql"],
        TRAINING: ["worker"],
        REANNOTATION: ["redis"],
        EXPORT: ["disk"],
    },
}


@pytest.mark.parametrize("mode", PLANS)
def test_faults_cost_no_submission_and_change_no_result(mode):
    with Deployment(mode) as site:
        plan = {
            stage: [fault for fault in faults if fault in possible_in(site)]
            for stage, faults in PLANS[mode].items()
        }
        campaign = Campaign(site, seed=1, sentences=2_500, hurried=True)
        campaign.run(plan)
        assert not campaign.findings, site.log()
    assert sum(bool(trial.fault) for trial in campaign.trials) == sum(map(len, plan.values()))
    assert campaign.submissions > 10
    assert campaign.setbacks


def test_the_observer_notices_mixed_tags_and_a_model_that_comes_before_its_tags():
    before, after = {"tags": "aa", "models": 0}, {"tags": "bb", "models": 1}
    assert not half_states([("tags", "aa"), ("models", 1), ("tags", "bb")], before, after)
    assert half_states([("tags", "ba")], before, after) == ["tags"]
    assert half_states([("models", 1), ("tags", "aa")], before, after) == ["tags"]
