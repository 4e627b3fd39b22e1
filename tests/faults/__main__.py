"""The full run: ``python -m tests.faults``. It prints each trial, then the counts."""

import argparse
import sys
import time
from collections import Counter
from itertools import cycle, islice
from random import Random

from tests.faults.campaign import Campaign
from tests.faults.deployment import EMBEDDED, SERVER, Deployment
from tests.faults.faults import FAULTS, possible_in
from tests.faults.stages import STAGES


def plan_of(faults, stages, rounds, chance):
    """Deals the faults out in turn, so that each stage gets all of them."""
    turns = cycle(faults)
    return {stage: chance.sample(list(islice(turns, rounds)), rounds) for stage in stages}


def tell(trial):
    where = f"{trial.fault} in {trial.step}" if trial.fault else "no fault counted"
    print(
        f"{time.strftime('%X')} {trial.stage}: {where}; {trial.ending}", *trial.findings, flush=True
    )


def sum_up(mode, campaign):
    landed = [trial for trial in campaign.trials if trial.fault]
    counts = Counter((trial.fault, trial.stage) for trial in landed)
    print(f"\n## {mode}: {len(landed)} faults\n\n| Fault |", " | ".join(STAGES), "|")
    for fault in sorted({trial.fault for trial in landed}):
        print(f"| {fault} |", " | ".join(str(counts[fault, stage]) for stage in STAGES), "|")
    print("\nSteps hit:", dict(Counter(f"{trial.stage}/{trial.step}" for trial in landed)))
    print("Endings:", dict(Counter(trial.ending for trial in landed)))
    print("Looks by the observer:", sum(trial.looks for trial in landed))
    print("Acknowledged submissions:", campaign.submissions)
    print("Students' requests sent again:", dict(campaign.setbacks))
    print(f"Findings: {len(campaign.findings)}", *campaign.findings, sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=[EMBEDDED, SERVER], action="append")
    parser.add_argument("--fault", choices=FAULTS, action="append")
    parser.add_argument("--stage", choices=STAGES, action="append")
    parser.add_argument("--rounds", type=int, default=11, help="faults in each stage of each mode")
    parser.add_argument("--sentences", type=int, default=5_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    findings = 0
    for mode in options.mode or [EMBEDDED, SERVER]:
        with Deployment(mode) as site:
            if not site.volume.can_fill:
                print("No disk will be filled: mounting a tmpfs takes root on Linux.")
            faults = [fault for fault in possible_in(site) if fault in (options.fault or FAULTS)]
            campaign = Campaign(site, seed=options.seed, sentences=options.sentences, tell=tell)
            finished = False
            try:
                stages = options.stage or STAGES
                campaign.run(plan_of(faults, stages, options.rounds, Random(options.seed)))
                finished = True
            finally:
                if campaign.findings or not finished:
                    print(site.log(), file=sys.stderr)
        sum_up(mode, campaign)
        findings += len(campaign.findings)
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
