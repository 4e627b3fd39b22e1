"""What students do at the desk. A part of `Acts`."""

from django.utils import timezone

from annotator.annotation.life import Event
from tests.platform.life.rules import (
    FAULTS,
    STUDENTS,
    Work,
    is_nested,
    spans_of,
    tags_in,
)


class DeskActs:
    def take(self):
        who = self.pick(STUDENTS)
        rows = self.desks[who].take(self.chance.randint(1, 6))
        assert not (rows and who in self.rules.left_out)
        for row in rows:
            assert row["nested"] == self.rules.nested
            assert self.rules.nested or not is_nested(tags_in(row["text"], row["spans"]))
            sentence = self.by_text[row["text"]]
            if row["id"] not in self.work:
                assert all(note in row["note"] for note in sentence.notes)
                shown, labels = self.rules.highlights(sentence), self.rules.in_force
                work = Work(
                    row["id"],
                    who,
                    sentence,
                    sentence.in_pass,
                    shown,
                    labels,
                    len(sentence.fixes),
                    sentence.only_adds,
                )
                self.work[work.id], self.unaided[work.id] = work, shown or {}
                sentence.work.append(work)
                self.compare_highlights(row, is_new=True)
            else:
                self.compare_highlights(row, is_new=False)

    def compare_highlights(self, row, is_new):
        """Only an alias or a remembered name may differ from the export."""
        work, sent = self.work[row["id"]], tags_in(row["text"], row["spans"])
        differing = {name for name, _ in sent.items() ^ self.unaided[work.id].items()}
        if not row["blind"] and (aliased := differing & self.aliases):
            differing, work.shown = differing - aliased, sent
        # Open work loses an undone fix when its highlights are renewed.
        if not is_new and (undone := differing & {f.name for f in work.sentence.fixes if f.undone}):
            differing, work.shown = differing - undone, sent
        if not row["remembers"]:
            assert not differing
            return
        if is_new:
            seeds = [
                s for s in self.drawn() if self.rules.split(s) == "seed" and self.rules.standing(s)
            ]
            assert differing <= {name for seed in seeds for name in seed.names}
            assert not differing & {fix.name for fix in work.sentence.fixes if not fix.undone}
        work.shown = sent

    def accept(self):
        if work := self.pick(w for w in self.work.values() if not w.answer):
            self.submit(work, work.shown or {})

    def correct(self):
        if work := self.pick(w for w in self.work.values() if not w.answer):
            self.submit(work, self.edited(work.sentence, work.shown or {}))

    def revise(self):
        if work := self.pick(w for w in self.work.values() if w.answer):
            self.submit(work, self.edited(work.sentence, work.answer.given))

    def take_flag_back(self):
        if work := self.pick(w for w in self.work.values() if w.is_flag_open):
            work.is_flag_open = False
            self.submit(
                work, work.answer.given if work.answer else work.shown or {}, withdraws_flag=True
            )

    def submit(self, work, tags, **more):
        body = {"submission_id": self.unique("answer"), "active_ms": self.spend(work.who), **more}
        with self.event(Event.ANSWER):
            for _ in range(self.chance.randint(1, 2)):
                receipt = self.desks[work.who].submit(
                    vars(work), spans_of(work.sentence, tags), **body
                )
        self.rules.answer(work, tags)
        status, counting = self.rules.verdict(work.sentence)
        if receipt["counts"]:
            assert work.answer in self.rules.standing(work.sentence)
            assert status != "contested" or counting.agrees(work.answer)
        else:
            assert receipt["message"]
            is_settled = status != "disputed" and not work.sentence.is_evaluation
            assert not (is_settled and counting is work.answer)

    def flag_accepted(self):
        if work := self.pick([work for work in self.work.values() if work.answer]):
            self.skip(work)
            assert self.last_flag(work)["waiting"]

    def last_flag(self, work):
        own = self.desks[work.who].get("my-flags/")["results"]
        return next(flag for flag in own if flag["assignment"] == work.id)

    def skip(self, work=None):
        if work := work or self.pick(self.work.values()):
            work.flag, work.is_flag_open = self.pick([*FAULTS, "unsure", "other"]), True
            note = self.unique("flag") * self.chance.randint(0, 1)
            body = {"submission_id": self.unique("skip"), "active_ms": self.spend(work.who)}
            with self.event(Event.FLAG):
                for _ in range(self.chance.randint(1, 2)):
                    self.desks[work.who].api.put(
                        f"assignments/{work.id}/skip/", reason=work.flag, note=note, **body
                    )
            self.flags.append((work, work.flag, note))

    def ask(self):
        if work := self.pick(self.work.values()):
            self.questions.append(self.unique("question"))
            body = {"question_id": "0-2", "start": 0, "end": 2, "note": self.questions[-1]}
            self.desks[work.who].api.post(f"assignments/{work.id}/questions/", **body)

    def let_leases_end(self):
        self.project.vacancies.update(free_at=timezone.now())
