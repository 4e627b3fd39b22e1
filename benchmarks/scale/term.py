"""A simulated class's term. Import this once Django is set up.

Ordinary answers are written in bulk, as `desk.submit` would leave them. Rulings, check items,
second thoughts, skips and questions go through the services.
"""

import random
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache
from itertools import islice
from unittest.mock import patch

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotator.annotation import batches, counting, drawing, settling, splits, tallies
from annotator.annotation.models import Assignment, Batch, Flag, Item, Mention, Purpose, Revision
from annotator.annotation.opinions import opinions, verdict
from annotator.common.bulk import chunks
from annotator.corpus.models import Sentence
from annotator.guideline.questions import ask
from annotator.projects.models import Project, Role
from annotator.quality import adjudicating, cases, grading
from annotator.quality.counting import of_pairs
from annotator.quality.models import PairTally
from annotator.tagging.selectors import LayerReader, live_layer
from annotator.training.services import rescore
from annotator.workflows import desk
from benchmarks.scale.submissions import STUDENT
from models_engine.method.selection import RANDOM
from models_engine.text.spans import Span, spans_to_json

STUDENTS = 20
WEEKS, DAYS_A_WEEK = 10, 5
EVALUATION_SENTENCES = 500
"""In the dev set, and in the test set. Two students answer each."""

OVERLAP = 0.1
CHANGED = 0.1
"""Of the answers to a sentence with highlights."""
# Of a day's sentences:
CHECKED = 0.01
SKIPPED = 0.01
REVISED = 0.005
ASKED_ABOUT = 0.001
REVIEWED = 0.8
"""Of the disputes, and of the skips."""


class Term:
    def __init__(self, project_id: int) -> None:
        self.project, self.chance = Project.objects.get(pk=project_id), random.Random(0)
        self.layer, self.labels = live_layer(self.project), self.project.label_names()
        self.reviewer = self.project.memberships.filter(role=Role.SUPERVISOR)[0].user
        self.students = [User.objects.create_user(f"{STUDENT}-{n}") for n in range(STUDENTS)]
        for student in self.students:
            self.project.memberships.create(user=student, quota=10**7)
        self.ruled: list[Item] = []

    def simulate(self, submissions: int) -> None:
        sentences, now = self._drawn(2 * submissions), timezone.now()
        for purpose in (Purpose.DEV, Purpose.TEST):
            with patch("django.utils.timezone.now", lambda: now - timedelta(weeks=WEEKS)):
                self._day(self._batch(purpose), list(islice(sentences, EVALUATION_SENTENCES)))
        for day in range(days := WEEKS * DAYS_A_WEEK):
            week, weekday = divmod(day, DAYS_A_WEEK)
            if not weekday:
                batch = self._batch(Purpose.SEED)
            wanted = (submissions - self._submitted()) / (days - day) / (1 + OVERLAP + CHECKED)
            ago = timedelta(weeks=WEEKS - 1 - week, days=DAYS_A_WEEK - 1 - weekday)
            with patch("django.utils.timezone.now", return_value=now - ago):
                self._day(batch, list(islice(sentences, round(wanted))))
        self._queue(list(islice(sentences, submissions // 10)))
        rescore(project=self.project)
        with connection.cursor() as cursor:
            # Over a term, PostgreSQL would have done this by itself.
            if connection.vendor == "postgresql":
                cursor.execute("VACUUM ANALYZE")

    def _submitted(self) -> int:
        return self.project.assignments.filter(state=Assignment.State.SUBMITTED).count()

    def _drawn(self, most: int) -> Iterator[Sentence]:
        """Distinct texts from all over the corpus."""
        seen = set(splits.fingerprints_in(self.project, *Purpose.values))
        rows = drawing.undrawn(self.project).order_by("fingerprint")[:most]
        distinct = {mark: pk for pk, mark in rows.values_list("pk", "fingerprint")}
        ids = [pk for mark, pk in distinct.items() if mark not in seen]
        self.chance.shuffle(ids)
        self.reader = LayerReader(self.layer)
        # The sentences of any day lie in all the blocks.
        self.reader._block = cache(self.reader._read_block)
        for chunk in chunks(ids):
            yield from map(Sentence.objects.in_bulk(chunk).__getitem__, chunk)

    @transaction.atomic
    def _batch(self, purpose: str) -> Batch:
        batch = self.project.batches.create(purpose=purpose, strategy=RANDOM)
        batches.publish_batch(batch)
        return batch

    @transaction.atomic
    def _queue(self, sentences: Sequence[Sentence]) -> None:
        batch = self.project.batches.create(purpose=Purpose.SEED, strategy=RANDOM)
        lengths = [(sentence.pk, sentence.length) for sentence in sentences]
        batches.queue_sentences(batch=batch, lengths=lengths)
        batches.publish_batch(batch)

    @transaction.atomic
    def _day(self, batch: Batch, sentences: Sequence[Sentence]) -> None:
        items, answers = self._answer(batch, sentences)
        for item in items:
            if item.status == Item.Status.DISPUTED and self.chance.random() < REVIEWED:
                self._rule(item)
        if batch.purpose != Purpose.SEED:
            return
        for answer in answers:
            assert answer.assignment
            if self.chance.random() < REVISED:
                desk.submit(assignment=answer.assignment, spans=answer.tags[1:])
            if self.chance.random() < ASKED_ABOUT:
                ask(assignment=answer.assignment, start=0, end=1, label="", note="", question_id="")
        for item in items:
            if self.chance.random() < SKIPPED:
                self._skip(self._assign_to_another(item))
            if self.ruled and self.chance.random() < CHECKED:
                check = self._assign_to_another(self.chance.choice(self.ruled), is_check=True)
                spans = self._corrected(self._highlights(check.item.sentence))
                desk.submit(assignment=check, spans=spans, active_ms=self._ms(check.item))

    def _answer(
        self, batch: Batch, sentences: Sequence[Sentence]
    ) -> tuple[list[Item], list[Revision]]:
        blind = batch.purpose != Purpose.SEED
        given: list[tuple[Item, list[Revision]]] = []
        for sentence in sentences:
            copies = 1 + (blind or self.chance.random() < OVERLAP)
            item = Item(
                batch=batch,
                sentence=sentence,
                characters=sentence.length,
                copies=copies,
                blind=blind,
            )
            authors = sorted(self.chance.sample(self.students, copies), key=lambda user: user.pk)
            given.append((item, [self._unsaved_answer(item, author) for author in authors]))
            item.status = verdict(opinions(given[-1][1])).status
        items = Item.objects.bulk_create(item for item, _ in given)
        answers = [answer for _, own in given for answer in own]
        work = Assignment.objects.bulk_create(a.assignment for a in answers if a.assignment)
        Revision.objects.bulk_create(answers)
        first = Revision.objects.order_by("id").values("pk")
        new = Item.objects.filter(pk__gte=items[0].pk)
        new.update(current=Subquery(first.filter(item=OuterRef("pk"))[:1]))
        assignments = Assignment.objects.filter(item__gte=items[0].pk)
        assignments.update(latest=Subquery(first.filter(assignment=OuterRef("pk"))[:1]))
        Mention.objects.bulk_create(
            mention
            for item, own in given
            if item.status in Item.SETTLED
            for mention in settling.mentions(self.project, item, own[0].tags)
        )
        pairs = PairTally.objects.bulk_create(
            tally for item, own in given for tally in grading.compared(self.project, item, own)
        )
        counted = counting.of_items(new) + counting.of_assignments(work) + of_pairs(pairs)
        tallies.add(self.project.pk, counted)
        return items, answers

    def _unsaved_answer(self, item: Item, author: User) -> Revision:
        highlights, active_ms = self._highlights(item.sentence), self._ms(item)
        assignment = Assignment(
            project=self.project,
            item=item,
            user=author,
            state=Assignment.State.SUBMITTED,
            shown=[] if item.blind else spans_to_json(highlights),
            shown_source="" if item.blind else self.layer.source,
            active_ms=active_ms,
            finished_at=timezone.now(),
        )
        return Revision(
            item=item,
            assignment=assignment,
            author=author,
            kind=Revision.Kind.ANSWER,
            spans=batches.stored_form(self._corrected(highlights)),
            labels=frozenset(self.labels),
            submission_id=self.chance.randbytes(20).hex(),
            active_ms=active_ms,
            guideline_version=self.project.guideline_version,
        )

    def _highlights(self, sentence: Sentence) -> list[Span]:
        return self.reader.tags(sentence.block_id, sentence.slot).spans

    def _corrected(self, spans: list[Span]) -> list[Span]:
        """Now and then the first entity is deleted, given another label or shortened."""
        if not spans or self.chance.random() > CHANGED:
            return spans
        first, *others = spans
        relabelled = first._replace(label=self.chance.choice(self.labels))
        shortened = first._replace(end=max(first.end - 1, first.start + 1))
        return [*self.chance.choice([(), (relabelled,), (shortened,)]), *others]

    def _ms(self, item: Item) -> int:
        return item.characters * self.chance.randint(100, 300)

    def _rule(self, item: Item) -> None:
        adjudicating.adjudicate(
            project=self.project,
            user=self.reviewer,
            sentence=item.sentence,
            spans=self._highlights(item.sentence),
            base_revision=cases.base_revision(item.revisions.all()),
            reason="See the guideline.",
        )
        if not item.blind:
            self.ruled.append(item)

    def _assign_to_another(self, item: Item, *, is_check: bool = False) -> Assignment:
        had_it = set(item.assignments.values_list("user", flat=True))
        others = [student for student in self.students if student.pk not in had_it]
        return item.assignments.create(
            project=self.project,
            user=self.chance.choice(others or self.students),
            is_check=is_check,
            shown=spans_to_json(self._highlights(item.sentence)),
            shown_source=self.layer.source,
        )

    def _skip(self, assignment: Assignment) -> None:
        desk.skip(assignment=assignment, reason=Flag.Reason.UNSURE, note="Which?")
        if self.chance.random() < REVIEWED:
            adjudicating.close_flag(flag=assignment.flags.get(), user=self.reviewer, answer="")
