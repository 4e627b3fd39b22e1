"""People act at random through the API. Every few acts, the product must agree with `rules`.

``ZHUANMING_LIVES=500`` runs that many projects of each kind. A seed always gives the same life.
"""

import os
from collections import Counter
from random import Random

import pytest
from django.utils import timezone

from annotator.annotation.assigning import free_vacancies, open_work, unreachable_items
from annotator.annotation.models import Revision
from annotator.annotation.selectors import labelled
from annotator.annotation.splits import teaching_items
from annotator.concordance.query import Query
from annotator.concordance.searching import all_hits
from annotator.quality.selectors import open_flags
from annotator.training.run import training_input
from annotator.training.sets import current_sets
from models_engine.text.folding import fingerprint
from tests.platform.life.acts import Acts
from tests.platform.life.rules import FAULTS, NESTING, flat, only, tags_in
from tests.platform.support import listed_names, names_in


class Life(Acts):
    """What must hold."""

    def all_holds(self):
        rows = {row["text"]: row for row in self.exported()}
        self.export_follows_the_rules(rows)
        self.search_agrees(rows)
        self.names_agree(rows)
        self.scores_agree(rows)
        self.no_dev_or_test_text_trains(rows)
        self.no_act_has_vanished()
        self.no_sentence_is_stranded()
        self.releases_are_as_they_were()

    def export_follows_the_rules(self, rows):
        assert list(rows) == list(self.by_text)
        statuses = self.statuses()
        for text, sentence in self.by_text.items():
            status, counting = self.rules.verdict(sentence)
            row, unchecked = rows[text], self.rules.labels - counting.labels if counting else set()
            assert tags_in(text, row["spans"]) == self.rules.tags_now(sentence), text
            assert row["provenance"]["tagged_by"] == ("person" if counting else "model"), text
            assert row["provenance"]["set"] == self.rules.split(sentence), text
            assert set(row.get("unchecked_labels", ())) == unchecked, text
            is_silent = counting and NESTING in self.rules.in_force - counting.labels
            assert row.get("unchecked_inner", False) == bool(is_silent), text
            assert status is None or statuses[text] == status, text

    def search_agrees(self, rows):
        label = self.pick(["", *sorted(self.rules.labels)])
        found = {
            (h.line.text, h.line.text[h.start : h.end])
            for h in all_hits(self.project, Query(label=label))
        }
        wanted = set()
        for text, sentence in self.by_text.items():
            taggings = [tags_in(text, rows[text]["spans"])]
            if self.rules.verdict(sentence)[0] == "disputed":
                taggings += [self.rules.tags(sentence, o) for o in self.rules.standing(sentence)]
            wanted |= {(text, n) for tags in taggings for n in tags if label in ("", tags[n])}
        assert found == wanted

    def names_agree(self, rows):
        assert listed_names(self.api) == names_in(rows.values())
        for text, row in rows.items():
            assert all(span.get("entity") == self.entity_of(text, span) for span in row["spans"])

    def scores_agree(self, rows):
        test = [row for row in rows.values() if row["provenance"]["set"] == "test"]
        checked = []
        for row in test:
            labels = self.rules.labels.difference(row.get("unchecked_labels", ()))
            tags = only(tags_in(row["text"], row["spans"]), labels)
            checked += flat(tags) if row.get("unchecked_inner") else tags
        scored = self.project.systems.get(name="fmm").scores.get(
            "test", {"sentences": 0, "gold": 0}
        )
        assert (scored["sentences"], scored["gold"]) == (len(test), len(checked))

    def no_dev_or_test_text_trains(self, rows):
        secret = {fingerprint(s.text) for s in self.rules.sentences if s.is_evaluation}
        given = training_input(self.project, current_sets(self.project), [])
        assert secret <= given.excluded
        learnt = {
            r.text
            for batch in given.seed_batches
            for r in batch
            if fingerprint(r.text) not in given.excluded
        }
        assert learnt == {
            seed.record.text for seed in labelled(self.project, teaching_items(self.project))
        }
        assert learnt == {
            text for text, row in rows.items()
            if row["provenance"]["set"] == "seed"
            and row["provenance"]["status"] in ("corrected", "adjudicated")
        }  # fmt: skip

    def no_act_has_vanished(self):
        given = Revision.objects.filter(item__batch__project=self.project, amends=None)
        stored = [
            (text, tags_in(text, spans))
            for text, spans in given.values_list("item__sentence__text", "spans")
        ]
        for text, sentence in self.by_text.items():
            assert [tags for each, tags in stored if each == text] == [
                o.given for o in sentence.opinions
            ]
        flags = self.project.flags.values_list("assignment", "reason", "note")
        assert list(flags) == [(work.id, reason, note) for work, reason, note in self.flags]
        faults = {
            work.id for work in self.work.values() if work.is_flag_open and work.flag in FAULTS
        }
        assert faults <= {flag.assignment_id for flag in open_flags(self.project)}
        assert list(self.project.questions.values_list("note", flat=True)) == self.questions
        hours = {row["username"]: row["active_ms"] for row in self.api.get("progress/")["members"]}
        assert +Counter(hours) == self.time

    def no_sentence_is_stranded(self):
        """Each is finished, or somebody can take it, or it stands in one of a reviewer's lists."""
        later = timezone.now().replace(year=2999, month=1, day=1)
        people = [m.user for m in self.project.memberships.filter(left_out=False)]
        column, reachable = "item__sentence", set()
        for user in people:
            reachable |= {*free_vacancies(self.project, user, later).values_list(column, flat=True)}
            reachable |= {*open_work(self.project, user).values_list(column, flat=True)}
        listed = {*unreachable_items(self.project).values_list("sentence", flat=True)}
        listed |= {*open_flags(self.project).values_list(f"assignment__{column}", flat=True)}
        for sentence in self.drawn():
            in_pass = [
                w
                for w in sentence.work
                if w.in_pass == sentence.in_pass and w.who not in self.rules.left_out
            ]
            is_answered = any(
                o.in_pass == sentence.in_pass and self.rules.is_heard(o) for o in sentence.opinions
            )
            # A reviewer has taken a flag off the list, or the sentence has tags from before.
            is_left = sentence.is_called_off or any(
                w.flag and (not w.is_flag_open or self.rules.standing(sentence)) for w in in_pass
            )
            assert is_answered or is_left or sentence.id in reachable | listed, sentence.text


class NestedLife(Life):
    nests = True


@pytest.mark.parametrize("seed", range(int(os.environ.get("ZHUANMING_LIVES", 4))))
@pytest.mark.parametrize("kind", [Life, NestedLife])
def test_no_work_is_dropped_or_miscounted_whatever_people_do(kind, seed):
    life = kind()
    try:
        life.start(Random(f"{kind.__name__} {seed}"))
        for _ in range(35):
            life.act()
            life.all_holds()
    finally:
        life.teardown()
