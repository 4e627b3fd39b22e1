"""Imports, draws and exports. A part of `Acts`."""

from annotator.annotation.life import Event
from tests.platform.life.rules import (
    SETS,
    flat,
    spans_of,
)


class CorpusActs:
    def import_labels(self):
        sentence, role = self.pick(self.rules.sentences), self.pick(SETS[1:])
        tags = self.edited(sentence, {}) | {sentence.names[0]: min(self.rules.labels)}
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

    def export(self):
        assert self.api.export() == self.exported()
