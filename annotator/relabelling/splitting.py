"""The job after a split.

From the split on, no earlier reading is complete for either label. This job gives that back to
those with no name in doubt, and has people read the others. So work is never overrated, wherever
the job stops.
"""

from collections.abc import Collection
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, F, Q, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from annotator.annotation.models import Item, Purpose, Revision, SpanFix
from annotator.annotation.opinions import opinions
from annotator.annotation.requeuing import queue_again
from annotator.annotation.selectors import silence_about
from annotator.annotation.settling import history_of, mention_text
from annotator.annotation.splits import EVALUATION, items_of
from annotator.annotation.tags import fixes_by_sentence, with_fixes
from annotator.common.bulk import chunks
from annotator.common.messages import localised
from annotator.concordance.amending import latest_opinions, store_amendment
from annotator.concordance.changes import Outcome, exchange
from annotator.concordance.models import Fix
from annotator.corpus.models import Sentence
from annotator.entities.selectors import entities_of
from annotator.entities.services import edit_entity
from annotator.jobs.kinds import Finish
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import labels, naming
from annotator.projects.models import Label, Project
from annotator.quality.grading import settle_and_grade
from annotator.quality.resettling import ItemsJob, ids_of
from annotator.quality.sending_back import unasked_about
from annotator.relabelling.merging import with_several_revisions
from models_engine.messages import Message
from models_engine.text.spans import Span

_MARKED_AT_ONCE = 1_000


def start(
    *,
    label: Label,
    new: Label,
    user: User,
    moved: Collection[str],
    kept: Collection[str],
    queue: bool,
) -> Job:
    """Call in the transaction of the split."""
    project, now, names = label.project, naming.active(), {"old": label.name, "new": new.name}
    title = Message("Split the label %(new)s off %(old)s", **names)
    note = Message(
        "The label %(new)s was split off %(old)s. Give each %(old)s the one that fits; the other "
        "tags are checked.",
        old=label.shown_title or label.name,
        new=new.shown_title or new.name,
    )
    fix = project.fixes.create(author=user, title=title, summary=_summary()) if moved else None
    params = {
        "labels": [now.code(label.name), now.code(new.name)],
        "split": now.version,
        "moved": sorted(moved),
        "kept": sorted(kept),
        "fix": fix and fix.pk,
        "note": localised(note) if queue else "",
    }
    return enqueue(SplitLabel, project=project, user=user, title=title, params=params)


def recent_split(project: Project) -> Job | None:
    done = project.jobs.filter(kind=SplitLabel.name, state=Job.State.SUCCEEDED)
    return done.filter(finished_at__gt=timezone.now() - timedelta(days=1)).first()


def _summary(changed: int = 0, sets: dict[str, int] | None = None) -> dict[str, Any]:
    """As any bulk fix has."""
    sentences = dict.fromkeys([*Purpose.values, "unread"], 0) | (sets or {})
    return {
        "occurrences": dict.fromkeys(Outcome.values, 0) | {Outcome.CHANGED.value: changed},
        "sentences": sentences,
        "touches_evaluation": any(sentences[purpose] for purpose in EVALUATION),
        "at_desks": 0,
    }


class SplitLabel(ItemsJob):
    name = "split-label"

    def start(self) -> Finish:
        params, now = self.job.params, naming.active()
        self._old, self._new = map(now.name, params["labels"])
        self._moved, self._mark = set(params["moved"]), naming.sorted_mark(params["split"]) + "\n"
        self._kept = set(params["kept"])
        self._involved: set[int] = set()
        self.treat_all(self._mark_the_unaffected(), self._sort, (0.2, 0.6))
        if self._moved:
            self._move_fixes()
            self._move_entities()
        if params["note"]:
            waiting = unasked_about(self.project, self._old, Purpose.values)
            self.treat_all(self._involved.intersection(ids_of(waiting)), self._queue, (0.6, 1))
        counts, summary = self._counts(), self._fix and self._summary_of(self._fix)

        def conclude() -> dict[str, Any]:
            self.project.fixes.filter(pk=params["fix"]).update(summary=summary or {})
            labels.hold(self.project)
            labels.note_change(self.project, naming.SORTED, params["labels"][0])
            return counts

        return Finish(conclude)

    @cached_property
    def _fix(self) -> Fix | None:
        return self.project.fixes.filter(pk=self.job.params["fix"]).first()

    def _mark_the_unaffected(self) -> set[int]:
        """Who looked for the old label and found none, found none of the new one either.

        Gives the items with more to them: one of the labels, or several revisions.
        """
        others = with_several_revisions(self.project)
        revisions = Revision.objects.filter(item__batch__project=self.project)
        parts = list(chunks(revisions.values_list("pk", flat=True), _MARKED_AT_ONCE))
        for done, ids in enumerate(parts):
            self.step.report(0.2 * done / len(parts))
            rows = list(Revision.objects.filter(pk__in=ids).values_list("pk", "item", "spans"))
            others.update(
                item_id
                for _, item_id, spans in rows
                if any(span["label"] in (self._old, self._new) for span in spans)
            )
            with self.step.transaction():
                self._mark_as_sorted([pk for pk, item_id, _ in rows if item_id not in others])
        return others

    def _mark_as_sorted(self, revision_ids: list[int]) -> None:
        """What was in force when they were made stays as it is stored."""
        rows = Revision.objects.filter(pk__in=revision_ids)
        marked = Concat(F("labels"), Value(self._mark), output_field=TextField())
        rows.exclude(labels__contains=f"\n{self._mark}").update(labels=marked)

    def _sort(self, item: Item) -> bool:
        """All who have a say are marked or none: else one who saw no name would win a dispute."""
        history = history_of(self.project, item)
        for opinion in latest_opinions(history.revisions):
            moving = {span for span, text in self._in_doubt(item, opinion) if text in self._moved}
            if moving and self._fix and not self._fix.undone_at:
                history.revisions.append(self._amended(opinion, moving, self._fix))
        heard = [*history.opinions.all, *opinions(history.revisions).all]
        if any(span.label in (self._old, self._new) for each in heard for span in each.tags):
            self._involved.add(item.pk)
        clear = [
            revision
            for revision in history.revisions
            if all(text in self._kept for _, text in self._in_doubt(item, revision))
        ]
        if all(opinion in clear for opinion in heard):
            self._mark_as_sorted([revision.pk for revision in clear])
        settle_and_grade(self.project, item)
        return True

    def _in_doubt(self, item: Item, revision: Revision) -> list[tuple[Span, str]]:
        """Its spans of the old label with their names, unless it was made since the split."""
        spans = [] if self._old in revision.labels else revision.tags
        return [(s, mention_text(item.sentence.text, s)) for s in spans if s.label == self._old]

    def _amended(self, opinion: Revision, moving: set[Span], fix: Fix) -> Revision:
        spans = [s._replace(label=self._new) if s in moving else s for s in opinion.tags]
        stored = Revision.objects.values_list(Cast("labels", TextField()), flat=True)
        amended = store_amendment(opinion, spans, fix, labels=stored.get(pk=opinion.pk))
        return Revision.objects.get(pk=amended.pk)

    def _move_fixes(self) -> None:
        """They lie over every model's tags, and would keep the old label for good."""
        project, fixed = self.project, self.project.span_fixes.filter(label=self._old)
        for ids in chunks(sorted(set(fixed.values_list("sentence", flat=True))), 200):
            with self.step.transaction():
                project.lock()
                texts = dict(Sentence.objects.filter(pk__in=ids).values_list("pk", "text"))
                fixes = fixes_by_sentence(project.span_fixes.filter(sentence__in=ids))
                rows = SpanFix.objects.bulk_create(
                    SpanFix(
                        project=project,
                        sentence_id=pk,
                        start=start,
                        end=end,
                        label=label,
                        exact=project.nested,
                    )
                    for pk, spans in fixes.items()
                    for start, end, label, _ in self._moves(texts[pk], with_fixes([], spans))
                )
                if self._fix:
                    self._fix.span_fixes.add(*rows)

    def _moves(self, text: str, spans: list[Span]) -> list[Span]:
        gone = [s for s in spans if s.label == self._old and mention_text(text, s) in self._moved]
        new = [span._replace(label=self._new) for span in gone]
        return exchange(spans, gone, new) if self.project.nested else new

    def _move_entities(self) -> None:
        project, user = self.project, self.job.created_by
        assert user is not None
        for texts in chunks(sorted(self._moved), 20):
            entities = entities_of(project).filter(label=self._old, name__in=texts)
            if ids := list(entities.values_list("pk", flat=True)):
                with self.step.transaction():
                    for pk in ids:
                        edit_entity(
                            project=project, user=user, entity_id=pk, secret=(), label=self._new
                        )
                    project.links.filter(entity__in=ids, text__in=texts).update(label=self._new)

    def _queue(self, item: Item) -> bool:
        note = self.job.params["note"]
        return queue_again(project=self.project, item_id=item.pk, note=note, adds_labels=True)

    def _counts(self) -> dict[str, int]:
        silent = items_of(self.project).filter(silence_about([self._old]))
        unchecked = self._involved.intersection(ids_of(silent))
        wanted = self.project.vacancies.values("item")
        coming = silent.filter(Q(pk__in=wanted) | Q(status__in=Item.IN_REVIEW))
        queued = unchecked.intersection(ids_of(coming))
        return {
            "sentences": len(self._involved),
            "sorted": len(self._involved - unchecked),
            "queued": len(queued),
            "left": len(unchecked - queued),
        }

    def _summary_of(self, fix: Fix) -> dict[str, Any]:
        changed = Item.objects.filter(pk__in=fix.revisions.values("item"))
        moved = self.project.mentions.filter(item__in=changed, label=self._new).count()
        return _summary(moved, dict(changed.values_list("batch__purpose").annotate(Count("pk"))))
