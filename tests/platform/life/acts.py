"""A small project in which people act at random through the API, and `rules` keeps count."""

from collections import Counter
from contextlib import contextmanager

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
)

from annotator.annotation import life
from annotator.annotation.life import Event
from annotator.annotation.models import Item
from annotator.corpus.selectors import sentences_of
from annotator.exchange.snapshot import Snapshot
from annotator.projects.models import Project
from annotator.quality.selectors import open_flags
from models_engine.formats.jsonl import record_to_json
from tests.platform.life.document_acts import DocumentActs
from tests.platform.life.linking import LinkingActs
from tests.platform.life.reading_acts import ReadingActs
from tests.platform.life.rules import (
    FAULTS,
    NESTING,
    PART,
    WHOLE,
    Fix,
    Opinion,
    Rules,
    Sentence,
    Work,
    flat,
    is_nested,
    spans_of,
    tags_in,
)
from tests.platform.support import LocalApi, assert_tallies_equal_a_recount, run_steps

LABELS, LATE_LABEL = ["人", "地"], "官"
NAMES = ("阿甲", "乙村", "丙丞")
STUDENTS = ("first", "second", "third")
SETS = ("corpus", "seed", "dev", "test")
ACTS = {
    "take": 5, "accept": 4, "correct": 5, "revise": 4, "skip": 3, "take_flag_back": 1,
    "close_flag": 1, "adjudicate": 3, "make_ruling": 2, "fix": 3, "undo": 1, "leave_out": 2,
    "send_back": 1, "return_to_queue": 1, "add_label": 2, "ask_about_label": 2, "draw": 1,
    "import_labels": 2, "undo_import": 1, "let_leases_end": 1, "ask": 1, "export": 1,
    "guide_rules": 1,
    "give_document": 2, "draw_documents": 1, "edit_document": 1, "withdraw_for_a_while": 1,
    "merge_names": 1, "settle_name": 1,
    "open_document": 1, "correct_in_text": 3,
}  # fmt: skip
"""How often each act comes up."""
NESTING_ACTS = {"switch_nesting": 3, "ask_about_inner_names": 2}


def corpus(nests):
    """The last two are reprints, in full-width digits."""
    sentences = []
    for number in range(6):
        names = NAMES[number % 3], NAMES[(number + 1) % 3]
        machine = dict(zip(names[: number % 3], LABELS, strict=False))
        text = f"{names[0]}见{names[1]}共{number}回。"
        if nests and WHOLE in names:
            names += (PART,)
            machine |= {PART: LABELS[1]} if WHOLE in machine else {}
        sentences.append(Sentence(text, names, machine))
    return sentences + [
        Sentence(s.text.replace(str(n), "０１"[n]), s.names, s.machine, twin_of=s.text)
        for n, s in enumerate(sentences[:2])
    ]


class Acts(DocumentActs, LinkingActs, ReadingActs, RuleBasedStateMachine):
    nests = False
    """Whether its project ever has nesting on."""

    @initialize(chance=st.randoms(use_true_random=True))
    def start(self, chance):
        self.savepoint, self.chance = transaction.savepoint(), chance
        # Draws are seeded by ids, which PostgreSQL would carry on from earlier tests.
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
                cursor.execute(statement)
        self.api = LocalApi(User.objects.create_user("supervisor")).new_project(labels=LABELS)
        self.project = Project.objects.get(pk=self.api.id)
        self.rules = Rules(corpus(self.nests), LABELS)
        self.work, self.unaided, self.page = {}, {}, {}
        self.start_register()
        if self.nests:
            self.switch_nesting()
        self.by_text = {s.text: s for s in self.rules.sentences}
        self.members = {
            m["username"]: m["id"] for m in self.api.post("members/", people="\n".join(STUDENTS))
        }
        self.users = {name: User.objects.get(username=name) for name in STUDENTS}
        self.desks = {name: self.api.seen_by(LocalApi(user)) for name, user in self.users.items()}
        self.api.add(
            {"text": s.text, "spans": spans_of(s, s.machine), "document": f"篇{number // 2}"}
            for number, s in enumerate(self.by_text.values())
        )
        for pk, text in sentences_of(self.project).values_list("pk", "text"):
            self.by_text[text].id = pk
        self.fixes, self.flags, self.questions = [], [], []
        self.time, self.imports = Counter(), []
        if self.nests and chance.random() < 0.75:
            self.switch_nesting()
        self.draw(chance.choice(["dev", "test"]))
        self.draw("seed", 30)

    def teardown(self):
        if hasattr(self, "savepoint"):
            try:
                assert_tallies_equal_a_recount()
            finally:
                transaction.savepoint_rollback(self.savepoint)

    @rule()
    def act(self):
        """Hypothesis would leave most kinds of act out of each run, and they have to meet."""
        acts = ACTS | NESTING_ACTS if self.nests else ACTS
        for name in self.chance.choices(list(acts), list(acts.values()), k=3):
            note(name)
            getattr(self, name)()
            self.catch_up()

    # What people do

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

    def skip(self):
        if work := self.pick(self.work.values()):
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

    def close_flag(self):
        if flag := self.pick(open_flags(self.project)):
            with self.event(Event.CLOSE_FLAG):
                self.api.api.delete(f"{self.api.path}review/flags/{flag.pk}/")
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
        if fix := self.pick(live):
            with self.event(Event.UNDO):
                fix.undone = self.call("POST", f"fixes/{fix.id}/undo/").status_code == 200
            assert fix.undone or fix is not live[-1]

    def make_ruling(self):
        name, note = self.pick(NAMES), self.unique("rule")
        touched = [
            s for s in self.drawn()
            if name in s.names and self.rules.standing(s) and self.rules.split(s) == "seed"
        ]  # fmt: skip
        with self.queuing(note) as queued:
            self.api.post("guideline/rulings/", rule=note, text=name)
        assert set(queued) == set(touched)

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

    def add_label(self):
        if LATE_LABEL not in self.rules.labels and len(self.work) > 5:
            self.late_label = self.api.post("labels/", name=LATE_LABEL)["id"]
            self.rules.labels.add(LATE_LABEL)

    def guide_rules(self):
        """Nothing here matches, so highlighting everything again must change no tag."""
        label = self.pick(LABELS)
        self.call("PATCH", "rule-labels/", labels={"email": self.pick([label, None])})
        if patterns := self.api.get("patterns/"):
            self.call("DELETE", f"patterns/{patterns[0]['id']}/")
        else:
            self.api.post("patterns/", text="《…》", label=label)

    def ask_about_label(self):
        if LATE_LABEL in self.rules.labels:
            with self.queuing(LATE_LABEL, only_adds=True) as queued:
                self.call("POST", f"labels/{self.late_label}/queue/")
            assert all(LATE_LABEL not in self.rules.verdict(s)[1].labels for s in queued)

    def switch_nesting(self):
        rules = self.rules
        response = self.call("PATCH", "", nested=not rules.nested)
        if response.status_code == 400:
            is_fixed = any(fix.name == PART and not fix.undone for fix in self.fixes)
            assert rules.nested and (rules.has_nested_opinions() or is_fixed)
        elif rules.nested:
            assert not rules.has_nested_opinions()
            rules.switch_off()
            self.unaided = {key: flat(tags) for key, tags in self.unaided.items()}
        else:
            rules.nested = True
        self.project.refresh_from_db()

    def ask_about_inner_names(self):
        with self.queuing("may now nest", only_adds=True) as queued:
            self.call("POST", "inner-spans/queue/")
        assert self.rules.nested or not queued
        assert all(NESTING not in self.rules.verdict(s)[1].labels for s in queued)

    def import_labels(self):
        sentence, role = self.pick(self.rules.sentences), self.pick(SETS[1:])
        tags = self.edited(sentence, {}) | {sentence.names[0]: LABELS[0]}
        tags = tags if self.rules.nested else flat(tags)
        record = {"text": sentence.text, "spans": spans_of(sentence, tags)}
        with self.event(Event.ANSWER):
            result = self.api.add([record], role=role)
        is_repeat = self.rules.has_from_file(sentence, tags)
        if SETS.index(role) < SETS.index(sentence.purpose):
            assert result["labels_left_out"] == 1
        elif not (is_repeat and role == sentence.purpose):
            opinion = self.rules.from_file(sentence, result["import"], tags)
            sentence.opinions.append(opinion)
            sentence.notes = []
            self.imports += [opinion] * (sentence.purpose != "corpus")

    def undo_import(self):
        if opinion := self.pick(o for o in self.imports if not o.undone):
            with self.event(Event.UNDO):
                opinion.undone = self.call("DELETE", f"imports/{opinion.who}/").status_code == 202

    def draw(self, purpose=None, characters=10):
        purpose, copies = (
            purpose or self.pick(["seed", "seed", "dev", "test"]),
            self.chance.randint(1, 2),
        )
        if purpose == "seed":
            self.api.post(
                "seed-sets/",
                characters=characters,
                strategy="random",
                overlap_share=copies / 2 - 0.25 * self.chance.randint(0, 2),
            )
        else:
            self.api.post(
                "evaluation-sets/", purpose=purpose, characters=characters, annotators=copies
            )
        self.catch_up()

    def let_leases_end(self):
        self.project.vacancies.update(free_at=timezone.now())

    def export(self):
        assert self.api.export() == self.exported()

    # Helpers

    def pick(self, options):
        options = list(options)
        return self.chance.choice(options) if options else None

    def unique(self, word):
        return f"{word}-{self.chance.getrandbits(32)}"

    def spend(self, who):
        milliseconds = self.chance.randint(1, 5_000)
        self.time[who] += milliseconds
        return milliseconds

    def edited(self, sentence, tags):
        label = self.pick([None, *sorted(self.rules.labels)])
        return Fix(self.pick(sentence.names), label, is_exact=True).over(tags, self.rules.nested)

    def drawn(self):
        return [sentence for sentence in self.rules.sentences if sentence.purpose != "corpus"]

    def call(self, method, path, **body):
        response = self.api.api.call(method, self.api.path + path, body)
        assert response.status_code in (200, 201, 202, 204, 400), response.content
        return response

    def items(self):
        return Item.objects.filter(batch__project=self.project)

    def statuses(self):
        return dict(self.items().values_list("sentence__text", "status"))

    def exported(self):
        return [record_to_json(r) for r in Snapshot(self.project).records((), lambda _: None)]

    def catch_up(self):
        """Which sentences a draw takes is for chance to say."""
        run_steps()
        for text, purpose, blind in self.items().values_list(
            "sentence__text", "batch__purpose", "blind"
        ):
            self.by_text[text].purpose, self.by_text[text].is_blind = purpose, blind
        for sentence in self.rules.sentences:
            _, earlier = self.rules.verdict(sentence, before_pass=sentence.in_pass)
            if sentence.only_adds and earlier and earlier.labels >= self.rules.in_force:
                sentence.is_called_off = True
            if sentence.only_adds and not self.rules.standing(sentence):
                sentence.in_pass, sentence.only_adds, sentence.notes = (
                    sentence.in_pass + 1,
                    False,
                    [],
                )

    @contextmanager
    def event(self, event):
        before = self.statuses()
        yield
        run_steps()
        for text, status in self.statuses().items():
            if status != before.get(text, status):
                assert status in life.outcomes(event, before[text]), (event, before[text], status)

    @contextmanager
    def queuing(self, note, only_adds=False):
        """Afterwards, the list holds the sentences that were queued with this note."""
        queued, asked = [], self.items().filter(note__contains=note)
        before = set(asked.values_list("sentence__text", "pass_number"))
        waiting = {*self.project.vacancies.values_list("item__sentence__text", flat=True)}
        with self.event(Event.QUEUE_AGAIN):
            yield queued
        for text, number in set(asked.values_list("sentence__text", "pass_number")) - before:
            sentence = self.by_text[text]
            is_to_be_reread = text in waiting and sentence.in_pass and not sentence.only_adds
            sentence.only_adds, sentence.is_called_off = only_adds and not is_to_be_reread, False
            sentence.in_pass, sentence.notes = number, [*sentence.notes * (text in waiting), note]
            queued.append(sentence)
