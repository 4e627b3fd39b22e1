"""The job in which a slow version tags the most doubtful sentences, within a time or an amount."""

import math
import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from annotator.annotation.models import Item
from annotator.annotation.splits import in_use, teachable
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of
from annotator.jobs.kinds import FanOut, Finish, StepDone, work_folder
from annotator.slow.portions import SlowJob
from annotator.tagging import overlays
from annotator.tagging.models import ModelVersion, OverlayTags
from annotator.tagging.selectors import live_layer
from annotator.tagging.services import SHARD_CHARACTERS, shards
from annotator.tagging.taggers import tagger_of
from annotator.training.teaching import MOST_TAUGHT_CHARACTERS
from models_engine import storage
from models_engine.messages import Message
from models_engine.method import teaching
from models_engine.method.workspace import step_output
from models_engine.tagger import attempt

_RANKED = 0.1
_SECONDS_IN_A_STEP = 10
_MOST_SENTENCES_IN_A_STEP = 5_000
_RANKED_SENTENCE = np.dtype([("id", "<i8"), ("length", "<i4"), ("doubt", "<f4")])


class Tagging(SlowJob):
    """Each step's tags are shown at once, so a cancelled job loses nothing.

    With `teaches`, some sentences are taken at random, and a quick retrain follows.
    """

    suffix = "tagging"
    priority = 3

    @classmethod
    def lane_for(cls, engine: str) -> str:
        return engine

    @property
    def _seconds(self) -> float:
        return self.job.params.get("seconds", math.inf)

    @property
    def _version(self) -> ModelVersion:
        return self.project.versions.get(number=self.job.params["version"])

    @property
    def _folder(self) -> Path:
        return work_folder(self.job)

    def start(self) -> FanOut:
        pool = shards(blocks_of(self.project))
        if self.job.params["teaches"]:
            random.Random(self.job.pk).shuffle(pool)
            pool = pool[: teaching.POOL_CHARACTERS // SHARD_CHARACTERS]
        self.job.notes = {"shards": pool, "sentences": 0, "characters": 0, "seconds": 0.0}
        return FanOut(
            step="rank_shard",
            count=len(pool),
            then="order",
            title=Message("Finding the most doubtful sentences"),
            progress=(self.start_share, _RANKED),
        )

    def rank_shard(self) -> StepDone:
        version, rows = self._version, []
        for block_id in self.job.notes["shards"][self.step.index]:
            tagged = overlays.tagged_in(version, block_id).slots
            sentences = Sentence.objects.filter(block_id=block_id, retired=False)
            sentences = (teachable if self.job.params["teaches"] else in_use)(
                self.project, sentences
            )
            unread = sentences.exclude(item__status__in=Item.SETTLED).order_by("slot")
            rows += [
                row for row in unread.values_list("pk", "slot", "text") if row[1] not in tagged
            ]
        quick = tagger_of(self.project, live_layer(self.project).version)
        ranked = np.array([(pk, len(text), 0) for pk, _, text in rows], _RANKED_SENTENCE)
        ranked["doubt"] = teaching.doubts_of(quick, [text for *_, text in rows], self.step.report)
        with step_output(self._folder / f"shard-{self.step.index}") as draft:
            storage.write_arrays(draft, {"ranked": ranked})
        return StepDone()

    def order(self) -> FanOut:
        folders = (
            self._folder / f"shard-{index}" for index in range(len(self.job.notes["shards"]))
        )
        parts = [storage.read_array(folder, "ranked") for folder in folders]
        ranked = np.concatenate([np.empty(0, _RANKED_SENTENCE), *parts])
        teaches = self.job.params["teaches"]
        ranked = ranked[
            teaching.most_doubtful_first(ranked["doubt"], teaching.RANDOM_SHARE * teaches)
        ]
        if teaches:
            most = self.job.params.get("characters", MOST_TAUGHT_CHARACTERS)
            ranked = ranked[np.cumsum(ranked["length"], dtype=np.int64) <= most]
        with step_output(self._folder / "order") as draft:
            storage.write_arrays(draft, {"ranked": ranked})
        self.job.notes["candidates"] = len(ranked)
        return self._next()

    def work(self) -> StepDone:
        notes, version = self.job.notes, self._version
        seconds = min(self._seconds - notes["seconds"], _SECONDS_IN_A_STEP)
        if seconds <= 0 or notes["sentences"] == notes["candidates"]:
            return StepDone()
        speed = version.details["characters_per_second"]
        if notes["seconds"]:
            speed = notes["characters"] / notes["seconds"]
        if version.kind.is_metered:  # Cached answers say nothing of its speed.
            speed = version.details["characters_per_second"]
        waiting = storage.read_array(self._folder / "order", "ranked")[notes["sentences"] :]
        waiting = waiting[:_MOST_SENTENCES_IN_A_STEP]
        count = int(np.searchsorted(np.cumsum(waiting["length"]), seconds * speed)) + 1
        ids = waiting["id"][:count].tolist()
        sentences = list(Sentence.objects.filter(pk__in=ids))
        texts = list(dict.fromkeys(sentence.text for sentence in sentences))
        tagger, started = self.tagger(version), perf_counter()
        spans = dict(zip(texts, attempt(tagger, texts), strict=True))
        notes["seconds"] += perf_counter() - started
        notes["sentences"] += len(ids)
        notes["characters"] += int(waiting["length"][:count].sum())
        answered = [(s, found) for s in sentences if (found := spans[s.text]) is not None]
        return self._next(overlays.overlay_rows(version, answered))

    def _next(self, rows: Sequence[OverlayTags] = ()) -> FanOut:
        notes = self.job.notes
        by_time = notes["seconds"] / self._seconds
        done = max(by_time, notes["sentences"] / max(notes["candidates"], 1))
        return self.next_portion(
            Message("Characters tagged: %(count)s", count=notes["characters"]),
            _RANKED + (1 - _RANKED) * done,
            lambda: OverlayTags.objects.bulk_create(rows),
        )

    def finish(self) -> Finish:
        totals = {name: self.job.notes[name] for name in ("sentences", "characters", "seconds")}

        def publish() -> dict[str, Any]:
            self.driver.note_tagging(self.job, totals["seconds"])
            return totals | {"model": self._version.name}

        return Finish(publish)

    def clean_up(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
