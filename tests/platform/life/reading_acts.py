"""A supervisor reads a document, and corrects it on a page that may be old. A part of `Acts`."""

from typing import NamedTuple

from annotator.annotation.life import Event
from annotator.annotation.models import Revision
from tests.platform.life.rules import Opinion, flat, spans_of, tags_in


class Seen(NamedTuple):
    base: dict
    tags: dict
    in_force: set
    opinions: int
    fixes: int


class ReadingActs:
    def open_document(self):
        document = self.pick(self.api.get("documents/")["results"])
        text, self.page = self.api.get(f"documents/{document['id']}/text/"), {}
        for line in text["sentences"]:
            sentence, shown = self.by_text[line["text"]], tags_in(line["text"], line["spans"])
            counting = self.rules.verdict(sentence)[1]
            assert line["is_read"] == bool(counting)
            assert line["blind"] == (sentence.is_blind or sentence.is_evaluation)
            by_people = tags_in(line["text"], [s for s in line["spans"] if s["by_people"]])
            assert not counting or counting.tags.items() <= by_people.items()
            if not line["blind"]:
                assert shown == self.rules.tags_now(sentence)
            else:
                assert shown == (by_people if counting else {})
            base = {"in_force": text["in_force"]} | {
                key: line[key] for key in ("base_revision", "last_fix")
            }
            counts = len(sentence.opinions), len(sentence.fixes)
            self.page[sentence] = Seen(base, shown, self.rules.in_force, *counts)

    def correct_in_text(self):
        is_fresh = not self.page or self.chance.random() < 0.5
        if is_fresh:
            self.open_document()
        sentence, seen = self.pick(self.page.items())
        tags = self.edited(sentence, seen.tags)
        tags = tags if is_fresh else flat(tags)
        stored = Revision.objects.filter(item__sentence=sentence.id)
        before = stored.count()
        with self.event(Event.ADJUDICATE):
            path = f"sentences/{sentence.id}/reading/"
            response = self.call("PUT", path, spans=spans_of(sentence, tags), **seen.base)
        counts = response.status_code == 200 and response.json()["counts"]
        assert counts or not is_fresh
        if stored.count() == before:
            assert tags == self.rules.verdict(sentence)[1].given if counts else not before
            return
        labels = (seen.in_force & self.rules.in_force) | (set(tags.values()) - self.rules.reshaped)
        if not counts:
            kept = Opinion("conflict", "supervisor", sentence.in_pass, tags, labels, undone=True)
            sentence.opinions.append(kept)
            return
        unseen = [*sentence.opinions[seen.opinions :], *sentence.fixes[seen.fixes :]]
        assert all(act.undone for act in unseen)
        self.decide(sentence, tags, labels)
