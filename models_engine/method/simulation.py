"""Replays a project on a labelled corpus, with the labels in the place of students.

Each round draws a batch, "corrects" it, runs the training recipe and puts the best model live. A
round's folder appears when it is complete, and a later run takes up from the last one.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from models_engine import storage
from models_engine.loading import FIRST_HIGHLIGHTER, load_tagger, untrained_tagger
from models_engine.messages import Refusal
from models_engine.method import choice, selection
from models_engine.method.held_out import FEWEST_DEV_ENTITIES, blind_room, is_held_out
from models_engine.method.inputs import Stage, TrainingInput
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.method.selection import Offer, take
from models_engine.method.workspace import step_output
from models_engine.registry import SLOW
from models_engine.scoring.checked import comparable, score_records
from models_engine.scoring.edits import count_edits
from models_engine.tagger import Tagger
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import Span

_STATE = "round.json"


@dataclass(frozen=True)
class Scenario:
    """What all the runs of a comparison share."""

    corpus: Sequence[Record]
    test: Sequence[Record]
    training: TrainingInput
    """The labels, engines and other settings. The text is filled in round by round."""
    dev_characters: int = 0
    slow_from: int = 0
    """A slow engine is trained only once this many characters have been read."""


@dataclass(frozen=True)
class Round:
    """The state of a run after a round. Round 0 has only the dev set, if there is one."""

    strategy: str
    draw: int
    round: int
    sentences: int
    characters: int
    edits: int
    live: str
    test_f: float | None
    corpus_f: float | None


@dataclass(frozen=True)
class _Model:
    name: str
    engine: str
    folder: Path | None
    characters: int = 0


class Simulation:
    """One run: a strategy, with the random numbers of one draw."""

    def __init__(self, scenario: Scenario, strategy: str, draw: int, folder: Path) -> None:
        self._scenario, self._strategy, self._draw, self._folder = scenario, strategy, draw, folder
        self._corpus = scenario.corpus
        self._prints = [fingerprint(record.text) for record in self._corpus]
        self._test_prints = {fingerprint(record.text) for record in scenario.test}
        self._batches: list[list[int]] = []
        self._dev: list[int] = []
        self._blind: set[int] = set()
        self._edits = 0
        self._models = [_Model(FIRST_HIGHLIGHTER, FIRST_HIGHLIGHTER, None)]
        self._live = self._quick = self._models[0]
        self._tagger = cache(self._load)
        self._known_tags: dict[_Model, dict[str, list[Span]]] = {}

    def rounds(
        self, goals: Iterable[int], report: Callable[[Stage, float], None] = lambda *_: None
    ) -> Iterator[Round]:
        """Round n reads until `goals[n - 1]` characters have been read in all, dev included."""
        for number, goal in enumerate([self._scenario.dev_characters, *goals]):
            folder = self._folder / f"round-{number}"
            if folder.exists():
                yield self._restore(folder, goal)
            elif number and not self._unread():
                return
            else:
                yield self._play(number, goal, folder, report)

    def _play(
        self, number: int, goal: int, folder: Path, report: Callable[[Stage, float], None]
    ) -> Round:
        seed, engines = 1000 * self._draw + number, list[str]()
        if number:
            batch = self._correct_a_batch(goal - self._characters_read(), seed)
            engines = self._train(number, goal, report)
        else:
            # Dev text is tagged blind, so every entity in it is an edit.
            batch = self._dev = [offer.id for offer in take(self._at_random(seed), goal)]
            self._edits += sum(len(self._corpus[index].spans) for index in batch)
        self._add_models(number, goal, engines)
        self._choose_live()
        result = self._measure(number)
        state = {"goal": goal, "batch": batch, "engines": engines, "quick": self._quick.name}
        state["blind"] = sorted(self._blind)
        with storage.atomic_folder(folder) as draft:
            storage.write_json(draft / _STATE, state | {"round": asdict(result)})
        shutil.rmtree(self._round_folder("work", number, goal), ignore_errors=True)
        return result

    def _restore(self, folder: Path, goal: int) -> Round:
        state: dict[str, Any] = json.loads((folder / _STATE).read_bytes())
        result = Round(**state["round"])
        if state["goal"] != goal:
            raise Refusal(
                "%(folder)s holds a simulation with other rounds. Name a new folder with --out.",
                folder=str(self._folder.parent),
            )
        if result.round:
            self._batches.append(state["batch"])
            self._blind.update(state.get("blind", ()))
        else:
            self._dev = state["batch"]
        self._add_models(result.round, goal, state["engines"])
        by_name = {model.name: model for model in self._models}
        self._live, self._quick = by_name[result.live], by_name[state["quick"]]
        self._edits = result.edits
        return result

    def _read(self) -> list[int]:
        return [*self._dev, *chain(*self._batches)]

    def _characters_read(self) -> int:
        return sum(len(self._corpus[index].text) for index in self._read())

    def _dev_set(self) -> list[Record] | None:
        dev = [self._corpus[index] for index in self._dev]
        return dev if sum(len(record.spans) for record in dev) >= FEWEST_DEV_ENTITIES else None

    def _round_folder(self, kind: str, number: int, goal: int) -> Path:
        """Named by the goal too, so that no other plan takes up what an unfinished round left."""
        return self._folder / f"{kind}-{number}-{goal}"

    def _unread(self) -> list[int]:
        """Without the copies of dev and test text."""
        read, barred = set(self._read()), self._test_prints | {self._prints[i] for i in self._dev}
        return [i for i, mark in enumerate(self._prints) if i not in read and mark not in barred]

    def _offer(self, index: int) -> Offer:
        record = self._corpus[index]
        return Offer(index, record.text, str(record.meta.get("domain") or ""))

    def _at_random(self, seed: int) -> Iterator[Offer]:
        seen = {self._prints[index] for index in self._read()}
        unread = list(self._unread())
        marks = np.array([self._prints[index] for index in unread], np.int64)
        return (self._offer(unread[at]) for at in selection.random_order(marks, seen, seed))

    def _correct_a_batch(self, characters: int, seed: int) -> list[int]:
        batch: list[int] = []
        self._batches.append(batch)
        while characters > 0 and self._strategy == selection.SELECTED:
            chosen = self._select(min(characters, selection.ROUND_CHARACTERS), seed + len(batch))
            if not chosen:
                break
            batch += [offer.id for offer in chosen]
            characters -= sum(offer.length for offer in chosen)
        batch += [offer.id for offer in take(self._at_random(seed), characters)]
        records = [self._corpus[index] for index in batch]
        held_out = (self._offer(i) for i in batch if is_held_out(self._corpus[i].text))
        self._blind.update(offer.id for offer in take(held_out, self._blind_room()))
        tagged = zip(batch, self._tags(self._live, records), strict=True)
        shown = [[] if index in self._blind else spans for index, spans in tagged]
        right, shown = comparable(records, shown)
        self._edits += sum(map(count_edits, shown, right))
        return batch

    def _blind_room(self) -> int:
        unread = sum(len(self._corpus[index].text) for index in self._unread())
        blind = sum(len(self._corpus[index].text) for index in self._blind)
        return 0 if self._dev else blind_room(unread, blind)

    def _select(self, characters: int, seed: int) -> list[Offer]:
        unread = self._unread()
        available = sum(len(self._corpus[index].text) for index in unread)
        (pool,) = selection.pool_of(characters, available, seed, available) or [range(0)]
        offers = [self._offer(index) for index in unread if self._prints[index] in pool]
        offers = selection.assess(self._tagger(self._quick), offers)
        seen = [
            r.text for r in (*map(self._corpus.__getitem__, self._read()), *self._scenario.test)
        ]
        rest: list[Offer] = []
        sampled = self._blind_room() > 0
        if self._live != self._quick:
            short, rest = selection.shortlist(
                offers, characters, seen, seed, sample_held_out=sampled
            )
            offers = selection.assess(self._tagger(self._live), short)
        chosen = selection.choose(offers, characters, seen, seed, sample_held_out=sampled)
        return take(chosen + rest, characters)

    def _train(self, number: int, goal: int, report: Callable[[Stage, float], None]) -> list[str]:
        """Gives the engines of the new models: none, while too little has been corrected."""
        scenario, work = self._scenario, self._round_folder("work", number, goal)
        is_early = self._characters_read() < scenario.slow_from
        engines = [e for e in scenario.training.engines if not (is_early and e in SLOW)]
        options = {
            engine: replace(
                own, previous=[str(m.folder) for m in self._models[::-1] if m.engine == engine]
            )
            for engine, own in scenario.training.options.items()
        }
        given = replace(
            scenario.training,
            seed_batches=[[self._corpus[index] for index in batch] for batch in self._batches],
            dev=self._dev_set(),
            engines=tuple(engines),
            options=options,
            excluded=self._test_prints | {self._prints[index] for index in self._dev},
        )
        if not engines:
            return []
        try:
            Recipe.create(work, given)
        except Refusal:
            return []
        shutil.rmtree(work / "raw", ignore_errors=True)
        recipe = Recipe(work, RawFiles(work / "raw", (record.text for record in self._corpus)))
        recipe.run(report)
        with step_output(self._round_folder("models", number, goal)) as draft:
            for model in recipe.results():
                storage.share_folder(model.folder, draft / model.engine)
        return engines

    def _add_models(self, number: int, goal: int, engines: Sequence[str]) -> None:
        for engine in engines:
            folder = self._round_folder("models", number, goal) / engine
            name = f"{engine}-v{len(self._models)}"
            characters = sum(len(self._corpus[index].text) for index in chain(*self._batches))
            self._models.append(_Model(name, engine, folder, characters))

    def _choose_live(self) -> None:
        seeds = [self._corpus[index] for index in chain(*self._batches)]
        held_out = [i for i in chain(*self._batches) if is_held_out(self._corpus[i].text)]
        judged, fair = self._dev if self._dev_set() else held_out, {*self._dev, *self._blind}
        answers = [choice.Answer(index, self._corpus[index], index in fair) for index in judged]
        contenders = {
            model: choice.Contender(
                dict(zip(judged, self._tags(model, [a.record for a in answers]), strict=True)),
                model.engine if model.folder else None,
                model.characters,
                number,
                frozenset(self._scenario.training.labels),
                f_on_seeds=None if model.folder else self._f(model, seeds),
            )
            for number, model in enumerate(self._models)
        }

        def best(models: Sequence[_Model], incumbent: _Model) -> _Model:
            rivals = {contenders[model]: model for model in models}
            return rivals[choice.choose(list(rivals), contenders[incumbent], answers)]

        self._quick = best([m for m in self._models if m.engine not in SLOW], self._quick)
        incumbent = self._live if self._live.engine in SLOW else self._quick
        self._live = best([self._quick, *(m for m in self._models if m.engine in SLOW)], incumbent)

    def _measure(self, number: int) -> Round:
        """What nobody has read is exported with the tags of the quick model."""
        read = set(self._read())
        right = [self._corpus[index] for index in read]
        others = [record for index, record in enumerate(self._corpus) if index not in read]
        exported = [record.spans for record in right] + self._tags(self._quick, others)
        corpus_f = score_records(right + others, exported).overall.f
        test_f = self._f(self._live, self._scenario.test)
        return Round(
            self._strategy, self._draw, number, len(read), self._characters_read(), self._edits,
            self._live.name, test_f, corpus_f,
        )  # fmt: skip

    def _f(self, model: _Model, records: Sequence[Record]) -> float | None:
        return score_records(records, self._tags(model, records)).overall.f

    def _tags(self, model: _Model, records: Sequence[Record]) -> list[list[Span]]:
        known = self._known_tags.setdefault(model, {})
        if texts := [record.text for record in records if record.text not in known]:
            known.update(zip(texts, self._tagger(model).tag(texts), strict=True))
        return [known[record.text] for record in records]

    def _load(self, model: _Model) -> Tagger:
        if model.folder:
            return load_tagger(model.folder)
        training = self._scenario.training
        return untrained_tagger(FIRST_HIGHLIGHTER, training.labels, training.word_lists)
