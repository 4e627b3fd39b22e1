"""What reviewers do with people's work. A part of `Acts`."""

from annotator.annotation.life import Event
from annotator.quality.selectors import open_flags
from tests.platform.life.rules import NAMES, PART, STUDENTS, WHOLE, Fix, Opinion, spans_of


class ReviewActs:
    def close_flag(self):
        if flag := self.pick(open_flags(self.project)):
            path, answer = f"{self.api.path}review/flags/{flag.pk}/", self.pick(["", "看过了"])
            with self.event(Event.CLOSE_FLAG):
                if answer:
                    self.api.api.put(path + "answer/", answer=answer)
                else:
                    self.api.api.delete(path)
            assert self.last_flag(self.work[flag.assignment_id])["answer"] == answer
            self.work[flag.assignment_id].is_flag_open = False

    def adjudicate(self):
        sentence = self.pick(self.drawn() * 3 + self.rules.sentences)
        path = f"review/sentences/{sentence.id}/"
        tags = self.edited(sentence, self.rules.tags_now(sentence))
        body = {
            "base_revision": self.api.get(path)["base_revision"],
            "reason": self.unique("reason"),
        }
        with self.event(Event.ADJUDICATE):
            self.api.api.put(self.api.path + path, spans=spans_of(sentence, tags), **body)
        for work in sentence.work:
            if work.is_flag_open and work.flag != "bad_split":
                told = "" if sentence.is_evaluation else body["reason"]
                assert self.last_flag(work)["answer"] == told
        self.decide(sentence, tags, self.rules.in_force)

    def decide(self, sentence, tags, labels):
        sentence.opinions.append(Opinion("decision", "supervisor", sentence.in_pass, tags, labels))
        sentence.notes = []
        for work in sentence.work:
            work.is_flag_open &= work.flag == "bad_split"

    def fix(self):
        names, nested = NAMES + (WHOLE, PART, PART) * self.rules.nested, self.rules.nested
        fix = Fix(self.pick(names), self.pick([None, *sorted(self.rules.labels)]), nested)
        shown = (self.rules.tags(s, o) for s in self.rules.sentences for o in self.rules.shown(s))
        is_bare = any(PART in tags and WHOLE not in tags for tags in shown)
        if fix.name == WHOLE and is_bare and not (nested and fix.label):
            return  # It would reach the shorter name as well, which `rules` does not follow.
        action = {"action": "tag", "new_label": fix.label} if fix.label else {"action": "remove"}
        action["spare"] = [WHOLE, PART]
        with self.event(Event.FIX):
            response = self.call("POST", "fixes/", text=fix.name, note=self.unique("fix"), **action)
        if response.status_code == 400:
            assert not any(self.rules.outcome_of(s, fix)[1] for s in self.rules.sentences)
            return
        fix.id = response.json()["id"]
        self.fixes.append(fix)
        self.rules.apply(fix)

    def undo(self):
        live = [fix for fix in self.fixes if not fix.undone]
        if fix := self.pick(fix for fix in live if not fix.is_final):
            with self.event(Event.UNDO):
                fix.undone = self.call("POST", f"fixes/{fix.id}/undo/").status_code == 200
            assert fix.undone or fix is not live[-1]

    def make_ruling(self):
        name, note = self.pick(NAMES), self.unique("rule")
        touched = [
            s for s in self.drawn()
            if name in s.names and self.rules.standing(s) and self.rules.split(s) == "seed"
        ]  # fmt: skip
        shown = self.api.get(f"guideline/touched/?text={name}")["seed"]
        assert {line["sentence"] for line in shown} == {s.id for s in touched}
        wanted = [s for s in touched if self.chance.random() < 0.8]
        choices = self.pick([
            {"exclude": [s.id for s in touched if s not in wanted]},
            {"exclude": ["holds"], "include": [s.id for s in wanted]},
        ])  # fmt: skip
        with self.queuing(note) as queued:
            self.api.post("guideline/rulings/", rule=note, text=name, **choices)
        assert set(queued) == set(wanted)

    def send_back(self):
        author, reader, note = self.pick(STUDENTS), self.pick(STUDENTS), self.unique("again")
        with self.queuing(note) as queued:
            self.call(
                "POST",
                "review/send-backs/",
                author=self.members[author],
                reader=self.members[reader],
                note=note,
            )
        for standing in map(self.rules.standing, queued):
            assert author in {o.who for o in standing}
            assert len(standing) == 1 or any(o.only_adds for o in standing)

    def return_to_queue(self):
        sentence, note = self.pick(self.drawn()), self.unique("return")
        with self.queuing(note) as queued:
            self.call("POST", f"review/sentences/{sentence.id}/return/", note=note)
        assert queued == (
            [] if sentence.is_evaluation and self.rules.standing(sentence) else [sentence]
        )
        for work in sentence.work if queued else ():
            work.is_flag_open = False

    def leave_out(self):
        who = self.pick([*STUDENTS, *sorted(self.rules.left_out) * 3])
        self.rules.left_out ^= {who}
        with self.event(Event.RECOUNT):
            self.api.api.patch(
                f"{self.api.path}members/{self.members[who]}/", left_out=who in self.rules.left_out
            )
