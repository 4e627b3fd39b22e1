"""Draws simulated rounds as one SVG picture that needs no script, font or other file."""

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape

from models_engine.messages import Message
from models_engine.method.selection import RANDOM, SELECTED
from models_engine.method.simulation import Round
from models_engine.method.simulation_results import runs_of

_WIDTH, _HEIGHT = 370, 230
_LEFT, _TOP, _GAP = 65, 50, 75
_F_RANGE = 25
"""The plot shows this many points below the best F. The first rounds would flatten the rest."""
# Told apart by their dashes too, for print and for readers who confuse colours.
_STROKES = {SELECTED: 'stroke="#0b6bb5"', RANDOM: 'stroke="#c2570c" stroke-dasharray="6 3"'}


def plot(rounds: Sequence[Round], translate: Callable[[Message], str] = str) -> str:
    """Test F and the corpus's F, against characters and against edits. A line is one draw."""
    across = {"characters": Message("Characters read"), "edits": Message("Edits made")}
    up = {"test_f": Message("F on the test set"), "corpus_f": Message("F of the exported corpus")}
    names = {SELECTED: Message("Selected sentences"), RANDOM: Message("Random sentences")}
    parts = []
    for place, strategy in enumerate(runs_of(rounds)):
        x = _LEFT + 200 * place
        parts.append(f'<path d="M{x} 20h30" stroke-width="2" {_STROKES[strategy]}/>')
        parts.append(_text(x + 38, 24, translate(names[strategy]), "start"))
    for row, (score, score_title) in enumerate(up.items()):
        for column, (effort, effort_title) in enumerate(across.items()):
            left, top = _LEFT + column * (_WIDTH + _GAP), _TOP + row * (_HEIGHT + _GAP)
            parts += [
                f'<g transform="translate({left} {top})">',
                *_panel(rounds, effort, score),
                _text(_WIDTH / 2, _HEIGHT + 40, translate(effort_title)),
                '<g transform="rotate(-90)">',
                _text(-_HEIGHT / 2, -40, translate(score_title)),
                "</g></g>",
            ]
    width, height = _LEFT + 2 * _WIDTH + _GAP + 35, _TOP + 2 * _HEIGHT + _GAP + 55
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _panel(rounds: Sequence[Round], effort: str, score: str) -> Iterator[str]:
    def point(result: Round) -> tuple[float, float]:
        return getattr(result, effort), 100 * (getattr(result, score) or 0)

    efforts, scores = zip(*map(point, rounds), strict=True)
    across = _ticks(0, max(efforts))
    up = _ticks(max(min(scores), max(scores) - _F_RANGE), max(scores))

    def place(x: float, y: float) -> tuple[float, float]:
        height = (y - up[0]) / (up[-1] - up[0])
        return round(_WIDTH * x / across[-1], 1), round(_HEIGHT * (1 - height), 1)

    for tick in across:
        x, _ = place(tick, 0)
        yield f'<path d="M{x} 0V{_HEIGHT}" stroke="#ddd"/>{_text(x, _HEIGHT + 18, f"{tick:,}")}'
    for tick in up:
        _, y = place(0, tick)
        yield f'<path d="M0 {y}H{_WIDTH}" stroke="#ddd"/>{_text(-8, y + 4, str(tick), "end")}'
    yield f'<svg width="{_WIDTH + 3}" height="{_HEIGHT}" fill="white">'  # Clips the lines.
    for strategy, runs in runs_of(rounds).items():
        for run in runs:
            places = [place(*point(result)) for result in run]
            points = " ".join(f"{x},{y}" for x, y in places)
            yield f'<g {_STROKES[strategy]} stroke-width="1.5">'
            yield f'<polyline points="{points}" fill="none"/>'
            for x, y in places:
                yield f'<circle cx="{x}" cy="{y}" r="2" stroke-dasharray="none"/>'
            yield "</g>"
    yield "</svg>"


def _ticks(low: float, high: float) -> range:
    """Round whole numbers that span the values in at most six steps."""
    rough = max((high - low) / 5, 1)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = math.floor(low / step)
    return range(first * step, max(math.ceil(high / step), first + 1) * step + 1, step)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
