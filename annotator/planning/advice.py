"""Puts a curve into one sentence: what more hours will buy, and how far the target is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from annotator.planning.effort import Effort
from models_engine.messages import Message
from models_engine.method.curves import FARTHEST, Curve, Point

HOURS = 10
SMALLEST_GAIN = 0.005
"""Ten hours that raise F by less are no longer worth it, unless the target is within reach."""


class Target(StrEnum):
    REACHED = "reached"
    WITHIN_REACH = "within_reach"
    BEYOND_CORPUS = "beyond_corpus"
    OUT_OF_REACH = "out_of_reach"
    PINNED = "pinned"


class Pin(NamedTuple):
    """The pinned model, whose tags the corpus keeps whatever later ones learn."""

    model: str
    score: Point | None

    def reaches(self, target: float) -> bool:
        return self.score is not None and self.score.f >= target


TOO_FEW_POINTS = Message(
    "There are too few points for a forecast. It takes three models, the largest trained on "
    "about three times the corrections of the smallest."
)
ON_READ_DOCUMENTS = Message(
    "There is no forecast: F is measured within the documents that the models have learnt from, "
    "and would be lower in the others. Draw a test set and have it corrected."
)


@dataclass(frozen=True)
class Advice:
    curve: Curve
    effort: Effort
    target: float
    corrected: int
    """Seed characters by now, which may be more than the last model learnt from."""
    uncorrected: int
    pin: Pin | None = None

    @property
    def _start(self) -> int:
        return max(self.corrected, self.curve.last.characters)

    @property
    def step(self) -> int:
        """The characters of the next hours; as many again as so far if no time was measured."""
        pace = self.effort.pace
        step = round(HOURS * pace) if pace else self._start
        step = min(step, self.uncorrected or step)  # With no text left, it is about new text.
        return max(min(step, FARTHEST * self.curve.last.characters - self._start), 0)

    @property
    def _step_takes_ten_hours(self) -> bool:
        return self.step == round(HOURS * (self.effort.pace or 0)) > 0

    @property
    def _needed(self) -> list[int | None]:
        """Further characters: likely, fewest and most."""
        need = self.curve.need(self.target)
        return [None if total is None else max(total - self._start, 0) for total in need]

    @property
    def state(self) -> Target:
        if self.pin:
            return Target.REACHED if self.pin.reaches(self.target) else Target.PINNED
        likely = self._needed[0]
        if self.curve.last.f >= self.target:
            return Target.REACHED
        if likely is None:
            return Target.OUT_OF_REACH
        return Target.BEYOND_CORPUS if likely > self.uncorrected else Target.WITHIN_REACH

    @property
    def _gain(self) -> float:
        """Along the fitted curve: the last model's own F holds some luck."""
        return self.curve.at(self._start + self.step).f - self.curve.at(self._start).f

    @property
    def says_stop(self) -> bool:
        is_flat = self._gain < SMALLEST_GAIN and self.state not in (
            Target.WITHIN_REACH,
            Target.PINNED,
        )
        return self.state == Target.REACHED or is_flat

    def to_json(self) -> dict[str, Any]:
        pace = self.effort.pace
        needed = dict(zip(("likely", "fewest", "most"), self._needed, strict=True))
        hours = {name: n / pace if pace and n is not None else None for name, n in needed.items()}
        return {
            "sentence": Message(
                "%(gain)s; %(target)s.", gain=self._purchase(), target=self._distance()
            ),
            "stop": self.says_stop,
            "next": {
                "characters": self.step,
                "gain": self._gain,
                "hours": self.step / pace if pace else None,
                **self.curve.at(self._start + self.step)._asdict(),
            },
            "target": {"f": self.target, "state": self.state, "characters": needed, "hours": hours},
        }

    def _purchase(self) -> Message:
        f, low, high = map(_points, self.curve.at(self._start + self.step))
        change = Message(
            "by %(gain)s, to %(f)s (between %(low)s and %(high)s)",
            gain=_points(self._gain),
            f=f,
            low=low,
            high=high,
        )
        characters = _about(self.step)
        if self._step_takes_ten_hours:
            return Message(
                "The next ten hours, about %(characters)s characters, will probably raise F "
                "%(change)s",
                characters=characters,
                change=change,
            )
        return Message(
            "The next %(characters)s characters will probably raise F %(change)s",
            characters=characters,
            change=change,
        )

    def _distance(self) -> Message:
        target, (likely, fewest, most) = _points(self.target), self._needed
        if self.state == Target.REACHED:
            if ((self.pin and self.pin.score) or self.curve.last).low >= self.target:
                return Message("the target of %(target)s is reached", target=target)
            return Message(
                "the target of %(target)s is reached, though the interval of F still goes below it",
                target=target,
            )
        if self.pin:
            return Message(
                "but the corpus keeps the tags of %(model)s, short of the target of %(target)s, "
                "until it is unpinned",
                model=self.pin.model,
                target=target,
            )
        if likely is None:
            return Message(
                "the target of %(target)s looks out of reach, even with %(times)s times the "
                "corrections",
                target=target,
                times=FARTHEST,
            )
        if not likely:
            return Message("the next training may reach the target of %(target)s", target=target)
        if self.state == Target.BEYOND_CORPUS:
            return Message(
                "the target of %(target)s looks out of reach: it needs about %(characters)s more "
                "characters, and the corpus has %(left)s left",
                target=target,
                characters=_about(likely),
                left=f"{self.uncorrected:,}",
            )
        pace = self.effort.pace

        def amount(characters: int) -> str:
            return _about(characters / pace if pace else characters)

        spread = (
            Message("%(fewest)s or more", fewest=amount(fewest or 0))
            if most is None
            else Message("%(fewest)s to %(most)s", fewest=amount(fewest or 0), most=amount(most))
        )
        if pace:
            return Message(
                "the target of %(target)s is about %(hours)s hours away (%(spread)s)",
                target=target,
                hours=amount(likely),
                spread=spread,
            )
        return Message(
            "the target of %(target)s is about %(characters)s characters away (%(spread)s)",
            target=target,
            characters=amount(likely),
            spread=spread,
        )


def _points(share: float) -> str:
    return f"{100 * share:.1f}"


def _about(amount: float) -> str:
    """Two significant digits: a forecast has no more."""
    rounded = float(f"{amount:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"
