"""What a supervisor does with whole documents. A part of `Acts`."""

from annotator.annotation.assigning import open_work
from annotator.annotation.selectors import queue_of
from annotator.training.sets import current_sets


class DocumentActs:
    def pick_document(self):
        """Its row in the list, and its sentences."""
        row = self.pick(self.api.get("documents/")["results"])
        own = [self.by_text[r["text"]] for r in self.exported() if r["document_id"] == row["id"]]
        settled = [s for s in own if self.rules.verdict(s)[0] not in (None, "disputed")]
        assert row["checked_characters"] == sum(len(sentence.text) for sentence in settled)
        return row, own

    def give_document(self):
        (row, own), who = self.pick_document(), self.pick([None, *self.members])
        before = {sentence: self.rules.split(sentence) for sentence in own}
        terms = {"member": self.members.get(who), "overlap_share": self.chance.randint(0, 1)}
        response = self.call("POST", "seed-sets/", documents=[row["id"]], **terms)
        assert (response.status_code == 400) == (who in self.rules.left_out)
        self.catch_up()
        if response.status_code == 400:
            return
        for sentence, split in before.items():
            assert self.rules.split(sentence) == ("seed" if split == "corpus" else split)
        holder = self.api.get(f"documents/{row['id']}/")["member"]
        assert (holder and holder["name"]) == who
        fresh = [sentence.id for sentence, split in before.items() if split == "corpus"]
        theirs = self.project.vacancies.filter(item__sentence__in=fresh, reserved_for__isnull=False)
        queued = theirs.order_by("id").values_list("item__sentence", "reserved_for__username")
        assert list(queued) == [(pk, who) for pk in fresh if who]

    def draw_documents(self):
        purpose = self.pick(["dev", "test"])
        before = {sentence: sentence.purpose for sentence in self.rules.sentences}
        self.api.post("evaluation-sets/", purpose=purpose, characters=10, by_documents=True)
        for sentence in before:
            sentence.purpose = "corpus"
        self.catch_up()
        moved = [sentence for sentence in before if sentence.purpose != before[sentence]]
        assert not any(sentence.work or sentence.opinions for sentence in moved)
        documents = {self.by_text[row["text"]]: row["document_id"] for row in self.exported()}
        drawn = {documents[sentence] for sentence in moved}
        assert {s.purpose for s in before if documents[s] in drawn} <= {purpose, "corpus"}

    def edit_document(self):
        row, own = self.pick_document()
        name, meta = self.unique("name"), {"domain": self.pick(["史", "子"])}
        self.api.api.patch(f"{self.api.path}documents/{row['id']}/", name=name, meta=meta)
        named = [r for r in self.exported() if (r["document"], r.get("meta")) == (name, meta)]
        assert [record["text"] for record in named] == [sentence.text for sentence in own]

    def withdraw_for_a_while(self):
        """Others go on working. Once it is back, all that must hold says that nothing is lost."""
        row, own = self.pick_document()
        ids, before = {sentence.id for sentence in own}, self.exported()
        self.api.post("documents/withdrawals/", documents=[row["id"]])
        assert self.exported() == [r for r in before if r["document_id"] != row["id"]]
        drawn = set(self.items().filter(sentence__in=ids))
        for act in self.chance.sample([self.take, self.accept, self.revise, self.draw], 2):
            act()
            self.catch_up()
        assert set(self.items().filter(sentence__in=ids)) == drawn
        assert not queue_of(self.project).filter(item__sentence__in=ids)
        for user in self.users.values():
            assert not open_work(self.project, user).filter(item__sentence__in=ids)
        sets = current_sets(self.project)
        assert not ids & {each.sentence_id for each in (*sets.seeds, *sets.tuning, *sets.test)}
        self.api.post("documents/withdrawals/", documents=[row["id"]], withdrawn=False)
