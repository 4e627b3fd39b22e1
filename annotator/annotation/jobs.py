from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from django.db.models import QuerySet

from annotator.annotation import batches, drawing, handing_out
from annotator.annotation.blinding import blind_held_out, blind_room_of
from annotator.annotation.drawing import Candidate
from annotator.annotation.life import annotators
from annotator.annotation.models import Batch, Item, Purpose
from annotator.annotation.replacing import replace_unshown
from annotator.annotation.selecting import SelectingJob, best_version, characters_of, unshown
from annotator.annotation.splits import barred_fingerprints, closed_to
from annotator.common.bulk import chunks
from annotator.jobs.kinds import FanOut, Finish, JobKind, Outcome, StepDone
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.tagging.drivers import driver_of
from models_engine.messages import Message, Refusal
from models_engine.method.selection import SELECTED, Offer, shortlist, take

CORPUS_LANE = "corpus"
"""Imports and draws both decide which batch a sentence is in, so they take turns."""

_SLOW_SENTENCES_IN_A_STEP = 200
_MOST_TIMES_THE_SET = 2
"""A longer document is not drawn whole: it would be far more work than was asked for."""


class BatchJob(JobKind):
    lane = CORPUS_LANE

    def discard_unpublished(self) -> None:
        for batch in self.job.batches.filter(number=None):
            batches.discard_batch(batch)

    def clean_up(self) -> None:
        super().clean_up()
        self.discard_unpublished()


class Draw(BatchJob, SelectingJob):
    """Queues the whole batch. What is not selected at once is drawn at random, for now."""

    name = "draw"

    def start(self) -> Outcome:
        self.discard_unpublished()
        if self.job.params["strategy"] == SELECTED:
            return self.assess_pool(self.job.params["characters"], then="queue_selected")
        if self.job.params["strategy"] == Batch.RANDOM_DOCUMENTS:
            return self._queue_all(self._whole_documents())
        return self._queue(self._ordered_candidates())

    def queue_selected(self) -> Finish:
        self.discard_unpublished()
        chosen = self.choose(self.assessed_pool())
        if sum(offer.length for offer in chosen) >= self.job.params["characters"]:
            return self._queue(chosen)
        ids = {offer.id for offer in chosen}
        return self._queue(
            chain(chosen, (c for c in self._ordered_candidates() if c.id not in ids))
        )

    def _queue(self, candidates: Iterable[Candidate | Offer]) -> Finish:
        return self._queue_all(take(candidates, self.job.params["characters"]))

    def _queue_all(self, chosen: Sequence[Candidate | Offer]) -> Finish:
        params = self.job.params
        if not chosen:
            raise Refusal("No sentence is left to draw. Import more text first.")
        with self.step.transaction():
            batch = self.job.batches.create(
                project=self.project,
                purpose=params["purpose"],
                strategy=params["strategy"],
                characters=params["characters"],
                overlap_share=params["overlap_share"],
            )
        characters = sum(candidate.length for candidate in chosen)
        room = blind_room_of(self.project, drawn=characters) if batch.purpose == Purpose.SEED else 0
        for done, chunk in enumerate(parts := list(chunks(chosen))):
            self.step.report(done / len(parts))
            with self.step.transaction():
                items = batches.queue_sentences(
                    batch=batch,
                    lengths=[(candidate.id, candidate.length) for candidate in chunk],
                    blind=params["blind"],
                )
                room = blind_held_out(items, room)
        return Finish(lambda: self._publish(batch, chosen))

    def _ordered_candidates(self) -> Iterator[Candidate]:
        params = self.job.params
        candidates = drawing.shuffled_candidates(self.project, params["purpose"], self.job.pk)
        is_seed = params["purpose"] == Purpose.SEED
        return drawing.one_by_one(candidates if is_seed else self._balanced(candidates))

    def _balanced(self, candidates: drawing.Candidates) -> drawing.Candidates:
        strata = drawing.strata_of(self.project, self.job.params["balance_by"])
        return drawing.balanced(candidates, strata, proportional=self.job.params["proportional"])

    def _whole_documents(self) -> list[Candidate]:
        """Their seeds that merely wait give way."""
        project, params = self.project, self.job.params
        purpose, wanted = params["purpose"], params["characters"]
        most = _MOST_TIMES_THE_SET * wanted
        documents = drawing.shuffled_documents(project, purpose, self.job.pk, most)
        if not len(documents):
            raise Refusal(
                "No document of at most %(characters)s characters is free of other sets' "
                "sentences. Ask for a larger set, or draw sentences.",
                characters=f"{most:,}",
            )
        taken = take(drawing.one_by_one(self._balanced(documents)), wanted)
        sentences = list(drawing.sentences_in([document.id for document in taken]))
        drawn: set[int] = set()
        for chunk in chunks(sentence.id for sentence in sentences):
            items = Item.objects.filter(sentence__in=chunk)
            with self.step.transaction():
                batches.lock(items)
                batches.delete_items(project, batches.merely_waiting(items))
            drawn.update(items.values_list("sentence", flat=True))
        closed = closed_to(project, purpose)
        return [s for s in sentences if s.id not in drawn and s.fingerprint not in closed]

    def _publish(self, batch: Batch, chosen: Sequence[Candidate | Offer]) -> dict[str, Any]:
        batches.publish_batch(batch)
        live = best_version(self.project)
        # A slow model has not been asked, and a new one may have gone live meanwhile.
        if batch.strategy == SELECTED and (live and live.pk) != self.job.notes["quick"]:
            select_again(project=self.project)
        characters = sum(candidate.length for candidate in chosen)
        return {"batch": batch.number, "sentences": len(chosen), "characters": characters}


class GiveDocuments(BatchJob):
    """None of it is read blind: only a random sample can stand for the corpus."""

    name = "give-documents"

    def start(self) -> Finish:
        self.discard_unpublished()
        params, barred = self.job.params, barred_fingerprints(self.project)
        found = list(drawing.sentences_in(params["documents"]))
        sentences = [sentence for sentence in found if sentence.fingerprint not in barred]
        with self.step.transaction():
            batch = self.job.batches.create(
                project=self.project,
                purpose=Purpose.SEED,
                strategy=Batch.DOCUMENTS,
                overlap_share=params["overlap_share"],
            )
        for done, chunk in enumerate(parts := list(chunks(sentences))):
            self.step.report(done / len(parts))
            with self.step.transaction():
                handing_out.stage(batch, chunk)
        return Finish(lambda: self._publish(batch, sentences, len(found) - len(sentences)))

    def _publish(
        self, batch: Batch, sentences: Sequence[Candidate], held_back: int
    ) -> dict[str, Any]:
        params = self.job.params
        # If they have left meanwhile, the documents go to whoever asks.
        member = annotators(self.project).filter(pk=params["member"]).first()
        user = member.user if member else None
        items = handing_out.hand_out(batch, params["documents"], sentences, user)
        return {
            "batch": batch.number,
            "sentences": len(items),
            "characters": sum(item.characters for item in items),
            "held_back": held_back,
        }


class Reselect(SelectingJob):
    """Chooses again what nobody has been shown. No import waits while it reads the pool."""

    name = "select"
    lane = "selection"
    priority = 1

    def replaceable(self) -> QuerySet[Item]:
        return unshown(self.project)

    def start(self) -> Outcome:
        return self.assess_pool(characters_of(self.replaceable()), then="choose_from_pool")

    def choose_from_pool(self) -> Outcome:
        notes, pool = self.job.notes, self.assessed_pool()
        if notes["live"] == notes["quick"]:
            return self._hand_over(self.choose(pool))
        short, rest = shortlist(
            pool,
            notes["wanted"],
            self.seen_texts(),
            self.job.pk,
            sample_held_out=self.samples_held_out,
        )
        self.write_offers("rest", rest)
        parts = list(chunks(short, _SLOW_SENTENCES_IN_A_STEP))
        for index, part in enumerate(parts):
            self.write_offers(f"shortlist-{index}", part)
        notes["parts"] = len(parts)
        return FanOut(
            step="assess_shortlist",
            count=len(parts),
            then="choose_from_shortlist",
            title=Message("Asking the live model about the most doubtful sentences"),
            progress=(0.7, 0.95),
            queue=driver_of(self.project.versions.get(pk=notes["live"])).queue.name,
        )

    def assess_shortlist(self) -> StepDone:
        offers = self.read_offers(f"shortlist-{self.step.index}")
        self.write_offers(f"assessed-{self.step.index}", self.assess(offers, by="live"))
        return StepDone()

    def choose_from_shortlist(self) -> Finish:
        parts = range(self.job.notes["parts"])
        assessed = [offer for part in parts for offer in self.read_offers(f"assessed-{part}")]
        chosen = self.choose(assessed) + self.read_offers("rest")
        return self._hand_over(take(chosen, self.job.notes["wanted"]))

    def _hand_over(self, chosen: Sequence[Offer]) -> Finish:
        def enqueue_replacing() -> dict[str, Any]:
            title = Message("Queue the chosen sentences")
            params = {"sentences": [offer.id for offer in chosen]}
            enqueue(Replace, project=self.project, user=None, title=title, params=params)
            return {"sentences": len(chosen)}

        return Finish(enqueue_replacing)


def select_again(*, project: Project) -> None:
    """Chooses anew, if a selected batch has sentences that nobody has been shown."""
    if unshown(project).exists():
        title = Message("Choose the next sentences")
        enqueue(Reselect, project=project, user=None, title=title, merge=True)


class Replace(JobKind):
    name = "replace"
    lane = CORPUS_LANE

    def start(self) -> Finish:
        chosen = self.job.params["sentences"]
        return Finish(lambda: {"new": replace_unshown(project=self.project, sentence_ids=chosen)})
