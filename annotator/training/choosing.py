"""Decides whose highlights students see. Only dev or held-out text has a say, never test."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from annotator.annotation.models import Item
from annotator.annotation.selectors import labelled
from annotator.annotation.splits import teaching_items
from annotator.common.bulk import chunks
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import live_layer, suggested_for
from annotator.tagging.taggers import has_files, tagger_of, whole_tagger
from annotator.training.models import System
from annotator.training.scoring import predicted_spans, seen_by
from annotator.training.sets import FAIRLY_READ, Sets
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.method.choice import Answer, Contender, choose
from models_engine.scoring.checked import score_records, within_scope
from models_engine.text.spans import Span

_SEEDS_FOR_THE_RULES = 1_000


class Choice:
    """Among systems that have just been scored on the `sets`."""

    def __init__(
        self, project: Project, systems: Sequence[System], sets: Sets, pinned: ModelVersion | None
    ) -> None:
        self._project, self._systems, self._sets, self._pinned = project, systems, sets, pinned
        self._layer = live_layer(project)
        self._contenders: dict[System, Contender] = {}
        self._places: dict[int, tuple[int, int]] = {}
        fair: dict[int, bool] = {}
        for chunk in chunks(sentence.sentence_id for sentence in sets.tuning):
            items = Item.objects.filter(sentence__in=chunk).annotate(is_fair=FAIRLY_READ)
            for pk, block_id, slot, is_fair in items.values_list(
                "sentence", "sentence__block", "sentence__slot", "is_fair"
            ):
                self._places[pk] = block_id, slot
                fair[pk] = is_fair
        self._answers = [
            Answer(s.sentence_id, s.record, fair.get(s.sentence_id, False)) for s in sets.tuning
        ]

    def live(self, *, afresh: bool = False, newcomer: str | None = None) -> System:
        """The quick model for the whole corpus.

        `afresh` gives the incumbent no advantage, and a `newcomer` takes that over.
        """
        if self._pinned and not self._pinned.is_slow:
            return next(system for system in self._versions if system.version == self._pinned)
        baselines = (system for system in self._systems if system.kind == System.Kind.BASELINE)
        rules = [system for system in baselines if system.name == FIRST_HIGHLIGHTER]
        quick = [system for system in self._versions if not system.is_slow]
        quick = [s for s in quick if self._is_judged(s) or not self._sets.tuning]
        quick = [s for s in quick if not s.is_brought or (s.version and s.version.labels)]
        only_trigrams = self._project.live_policy == Project.LivePolicy.TRIGRAM
        if only_trigrams:
            own = [s for s in quick if s.version and not s.is_brought]
            trigrams = [s for s in own if s.version and s.version.engine == "trigram"]
            quick = trigrams or [s for s in quick if s.is_brought]
        incumbent = None if afresh else self._layer.source
        if any(system.name == newcomer for system in quick):
            incumbent = newcomer
        while True:
            candidates = quick if quick and only_trigrams else rules + quick
            best = self._best(candidates, incumbent)
            if best.version is None or whole_tagger(best.path):
                return best
            quick.remove(best)

    def overlays(self, live: System, newcomer: str | None = None) -> list[dict[str, Any]]:
        """For `Layer.overlays`: the slow versions that go before the `live` model, best first."""
        slow = [system for system in self._versions if system.is_slow]
        shown = {overlay["source"]: overlay for overlay in self._layer.overlays}
        ranked: list[System] = []
        if self._pinned:
            ranked = [system for system in slow if system.version == self._pinned]
        else:
            better = [system for system in slow if self._leads(system, live, system.name in shown)]
            while better:
                ranked.append(self._best(better, newcomer or self._layer.sources[0]))
                better.remove(ranked[-1])
        return [
            {
                "version": system.version_id,
                "source": system.name,
                "beaten_uploads": self.beaten_uploads(system, shown.get(system.name)),
            }
            | (
                {"labels": sorted(system.version.labels)}
                if system.is_brought and system.version
                else {}
            )
            for system in ranked
        ]

    def _leads(self, system: System, live: System, is_shown: bool) -> bool:
        """A model that we trained must prove itself. A brought one stays until ours has."""
        is_open = self._project.live_policy == Project.LivePolicy.BEST
        if system.is_brought:
            may_lead = (is_open or not live.version) and bool(self._contender(system).labels)
        else:
            may_lead = is_open and self._is_judged(system)
        holder = system if is_shown or system.is_brought else live
        return may_lead and self._best([system, live], holder.name) == system

    def beaten_uploads(self, system: System, overlay: dict[str, Any] | None = None) -> list[int]:
        """The uploads whose suggestions give way to the system. None do before any training."""
        if not system.version and all(each.is_brought for each in self._versions):
            return []
        before = overlay["beaten_uploads"] if overlay else self._layer.beaten_uploads
        model = self._contender(system)
        return sorted(
            upload_id
            for upload_id, theirs in self._suggestions.items()
            if choose([model, theirs], model if upload_id in before else theirs, self._answers)
            is model
        )

    @cached_property
    def _versions(self) -> list[System]:
        versions = [system for system in self._systems if system.kind == System.Kind.VERSION]
        return [system for system in versions if has_files(system.path)]

    @cached_property
    def _suggestions(self) -> dict[int, Contender]:
        suggested, labels = suggested_for(self._places.values()), self._project.in_force()
        tags: dict[int, dict[int, list[Span]]] = defaultdict(dict)
        for sentence_id, place in self._places.items():
            for upload_id, spans in suggested[place]:
                tags[upload_id][sentence_id] = within_scope(spans, labels)
        return {upload_id: Contender(found, is_foreign=True) for upload_id, found in tags.items()}

    def _f_of_the_rules(self) -> float | None:
        first = teaching_items(self._project).order_by("id").values_list("pk", flat=True)
        items = Item.objects.filter(pk__in=list(first[:_SEEDS_FOR_THE_RULES]))
        records = [seed.record for seed in labelled(self._project, items)]
        tagged = tagger_of(self._project, None).tag([record.text for record in records])
        return score_records(records, tagged).overall.f

    def _is_judged(self, system: System) -> bool:
        """Not one that has learnt these sentences, or has yet to tag them."""
        return self._sets.tuning_name in system.scores

    def _best(self, candidates: Sequence[System], incumbent: str | None) -> System:
        by_contender = {self._contender(system): system for system in candidates}
        holder = next((c for c, system in by_contender.items() if system.name == incumbent), None)
        return by_contender[choose(list(by_contender), holder, self._answers)]

    def _contender(self, system: System) -> Contender:
        if system not in self._contenders:
            self._contenders[system] = self._describe(system)
        return self._contenders[system]

    def _describe(self, system: System) -> Contender:
        labels = frozenset(self._project.label_names())
        tags = {
            s.sentence_id: predicted_spans(system, s.sentence_id, labels)
            for s in seen_by(system, self._sets.tuning)
        }
        if not (version := system.version):
            return Contender(tags, f_on_seeds=self._f_of_the_rules())
        return Contender(
            tags,
            engine=version.engine,
            characters=version.seed_characters if version.learns_from_seeds else 0,
            number=version.number,
            # The rules give what a quick model from elsewhere lacks.
            labels=labels
            if version.is_uploaded and not version.is_slow
            else labels & version.labels,
            is_taught=version.is_taught,
            is_foreign=system.is_brought,
        )
