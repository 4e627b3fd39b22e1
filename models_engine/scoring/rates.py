"""Exact one-sided tests of whether something happens too often."""

from math import exp, lgamma, log
from typing import NamedTuple


class Rate(NamedTuple):
    events: int
    trials: int

    @property
    def share(self) -> float | None:
        return self.events / self.trials if self.trials else None


def chance_of_excess(own: Rate, others: Rate) -> float:
    """Fisher's test: how likely at least `own.events` would be, were both rates the same."""
    events = own.events + others.events
    ways = _log_choose(own.trials + others.trials, events)
    return sum(
        exp(_log_choose(own.trials, count) + _log_choose(others.trials, events - count) - ways)
        for count in range(own.events, min(own.trials, events) + 1)
    )


def chance_of_majority(rate: Rate) -> float:
    """The sign test: how likely at least `rate.events` would be, were the true rate a half."""
    return sum(
        exp(_log_choose(rate.trials, count) - rate.trials * log(2))
        for count in range(rate.events, rate.trials + 1)
    )


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
