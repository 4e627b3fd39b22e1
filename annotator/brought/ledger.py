"""A project's account with an endpoint. It is written at once, whatever becomes of the step."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max, Sum
from django.utils import timezone

from annotator.brought.models import Allowance, Answer
from annotator.projects.models import Project
from models_engine.llm.answers import Reading
from models_engine.llm.client import MOST_FAILURES, Outage
from models_engine.llm.endpoints import Endpoint
from models_engine.llm.ledger import Question, cap_reached
from models_engine.messages import Message, Refusal
from models_engine.tagger import TryLater
from models_engine.text.folding import fingerprint, fingerprints

_MOST_OWN_LABELS = 60


def tokens_left_at(endpoint: Endpoint) -> int:
    spent = Allowance.objects.filter(endpoint=endpoint.name).aggregate(sum=Sum("tokens", default=0))
    return endpoint.most_tokens - spent["sum"]


def is_capped(allowance: Allowance, endpoint: Endpoint) -> bool:
    left = min(allowance.most_tokens - allowance.tokens, tokens_left_at(endpoint))
    return left < max(allowance.wanted_tokens, 1)


class ProjectLedger:
    def __init__(self, project: Project, endpoint: Endpoint, barred: Collection[int]) -> None:
        """An answer that leant on a `barred` sentence is asked for again."""
        self._project, self._endpoint, self._barred = project, endpoint, barred
        self._row = project.allowances.filter(endpoint=endpoint.name)

    def recall(self, question: Question) -> str | None:
        known = Answer.objects.filter(project=self._project, question=question.key).first()
        is_clean = known and not any(mark in self._barred for mark in known.examples)
        return known.content if known and is_clean else None

    def reserve(self, question: Question) -> None:
        self._wait_for_our_turn()
        tokens = question.most_tokens
        # Booked first, so that two workers cannot both take the last of it.
        self._row.update(tokens=F("tokens") + tokens)
        allowance = self._row.get()
        if allowance.tokens > allowance.most_tokens:
            reason = cap_reached(allowance.most_tokens)
        elif tokens_left_at(self._endpoint) < 0:
            reason = Message(
                "The projects have used the %(tokens)s tokens that the administrator allows for "
                "“%(name)s”, and nothing more is sent.",
                tokens=self._endpoint.most_tokens,
                name=self._endpoint.name,
            )
        else:
            sent = F("characters") + question.characters
            self._row.update(requests=F("requests") + 1, characters=sent, wanted_tokens=0)
            return
        self._row.update(tokens=F("tokens") - tokens, wanted_tokens=tokens)
        raise Refusal(reason)

    def _wait_for_our_turn(self) -> None:
        """A pause that the endpoint asked of one project holds for all."""
        rows = Allowance.objects.filter(endpoint=self._endpoint.name)
        until = rows.aggregate(until=Max("paused_until"))["until"]
        if until and (seconds := (until - timezone.now()).total_seconds()) > 0:
            message = Message("Waiting for the endpoint “%(name)s”", name=self._endpoint.name)
            raise TryLater(message, seconds)

    def refund(self, tokens: int) -> None:
        self._row.update(tokens=F("tokens") - tokens)

    @transaction.atomic
    def record(self, question: Question, content: str | None, reading: Reading) -> None:
        allowance = self._row.select_for_update().get()
        own = [*allowance.own_labels, *sorted(reading.own_labels.difference(allowance.own_labels))]
        self._row.update(
            counts=Counter(allowance.counts) + reading.counts, own_labels=own[:_MOST_OWN_LABELS]
        )
        if content is not None:
            self._row.update(failures=0)
            facts = {
                "content": content,
                "fingerprint": fingerprint(question.text),
                "examples": fingerprints(example.text for example in question.examples),
            }
            Answer.objects.update_or_create(facts, project=self._project, question=question.key)

    def pause(self, outage: Outage) -> None:
        failures = self._row.get().failures + 1
        seconds = outage.pause(failures)
        until = timezone.now() + timedelta(seconds=seconds)
        self._row.update(failures=failures % MOST_FAILURES, paused_until=until)
        if failures >= MOST_FAILURES:
            raise Refusal(outage.message)
        raise TryLater(outage.message, seconds)
