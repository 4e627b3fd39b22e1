"""A small project in which people act at random through the API, and `rules` keeps count."""

from collections import Counter
from contextlib import contextmanager, nullcontext

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction

from annotator.annotation import life
from annotator.annotation.life import Event
from annotator.annotation.models import Item
from annotator.corpus.selectors import sentences_of
from annotator.exchange.snapshot import Snapshot
from annotator.projects import naming
from annotator.projects.models import Project
from models_engine.formats.jsonl import record_to_json
from tests.platform.life.corpus_acts import CorpusActs
from tests.platform.life.desk_acts import DeskActs
from tests.platform.life.document_acts import DocumentActs
from tests.platform.life.label_acts import LabelActs
from tests.platform.life.linking import LinkingActs
from tests.platform.life.moving_acts import MovingActs
from tests.platform.life.people_acts import PeopleActs
from tests.platform.life.reading_acts import ReadingActs
from tests.platform.life.release_acts import ReleaseActs
from tests.platform.life.review_acts import ReviewActs
from tests.platform.life.rules import (
    LABELS,
    NAMES,
    PART,
    STUDENTS,
    WHOLE,
    Fix,
    Rules,
    Sentence,
    spans_of,
)
from tests.platform.support import LocalApi, assert_tallies_equal_a_recount, run_steps

ACTS = {
    "take": 5, "accept": 4, "correct": 5, "revise": 4, "skip": 2, "take_flag_back": 1,
    "close_flag": 1, "adjudicate": 3, "make_ruling": 2, "fix": 3, "undo": 1, "leave_out": 2,
    "send_back": 1, "return_to_queue": 1, "add_label": 2, "ask_about_label": 2, "draw": 1,
    "import_labels": 2, "undo_import": 1, "let_leases_end": 1, "ask": 1, "export": 1,
    "guide_rules": 1, "rename_label": 2, "merge_labels": 1, "split_label": 1, "delete_label": 1,
    "flag_accepted": 1,
    "mend_name_and_login": 1, "paste_list_again": 1,
    "release": 2, "name_and_delete_export": 0.3, "try_a_model": 0.3,
    "give_document": 2, "draw_documents": 1, "edit_document": 1, "withdraw_for_a_while": 1,
    "merge_names": 1, "settle_name": 1,
    "open_document": 1, "correct_in_text": 3,
    "archive_for_a_while": 1, "move": 0.3,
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


class Acts(
    CorpusActs,
    DeskActs,
    DocumentActs,
    LabelActs,
    LinkingActs,
    MovingActs,
    PeopleActs,
    ReadingActs,
    ReleaseActs,
    ReviewActs,
):
    nests = False
    """Whether its project ever has nesting on."""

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
        self.halves = []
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
                naming.activate(naming.Naming())
                transaction.savepoint_rollback(self.savepoint)

    def act(self):
        acts = ACTS | NESTING_ACTS if self.nests else ACTS
        for name in self.chance.choices(list(acts), list(acts.values()), k=3):
            print(name)
            getattr(self, name)()
            self.catch_up()

    # What the acts share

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
        self.project.refresh_from_db(fields=["label_changes"])
        naming.activate(self.project.naming)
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
    def queuing(self, note, only_adds=False, event=Event.QUEUE_AGAIN):
        """Afterwards, the list holds the sentences that were queued with this note."""
        queued, asked = [], self.items().filter(note__contains=note)
        before = set(asked.values_list("sentence__text", "pass_number"))
        waiting = {*self.project.vacancies.values_list("item__sentence__text", flat=True)}
        with self.event(event) if event else nullcontext():
            yield queued
        for text, number in set(asked.values_list("sentence__text", "pass_number")) - before:
            sentence = self.by_text[text]
            is_to_be_reread = text in waiting and sentence.in_pass and not sentence.only_adds
            sentence.only_adds, sentence.is_called_off = only_adds and not is_to_be_reread, False
            sentence.in_pass, sentence.notes = number, [*sentence.notes * (text in waiting), note]
            queued.append(sentence)
