"""The rules of what counts, as plainly as they can be put. It knows nothing of the product.

A sentence has a few names in fixed places, so its tags are a dictionary from name to label.
One name, `PART`, lies inside another, `WHOLE`.
"""

from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, pairwise

LABELS, LATE_LABELS = ["人", "地"], ["官", "书 名", "物"]
NAMES = ("阿甲", "乙村", "丙丞")
STUDENTS = ("first", "second", "third")
SETS = ("corpus", "seed", "dev", "test")
FAULTS = ("bad_split", "unreadable")
WHOLE, PART = "乙村", "乙"
PARTNER = {WHOLE: PART, PART: WHOLE}
NESTING = "nesting"
"""Among labels, it says that inner names were looked for."""


def spans_of(sentence, tags):
    places = sorted((sentence.text.index(name), len(name), label) for name, label in tags.items())
    return [{"start": at, "end": at + length, "label": label} for at, length, label in places]


def tags_in(text, spans):
    return {text[span["start"] : span["end"]]: span["label"] for span in spans}


def changed(tags, name, label):
    return {n: each for n, each in (tags | {name: label}).items() if each}


def only(tags, labels):
    return {name: label for name, label in tags.items() if label in labels}


def is_nested(tags):
    return WHOLE in tags and PART in tags


def flat(tags):
    return changed(tags, PART, None) if is_nested(tags) else tags


def seen_flat(tags, other):
    """Of two nested names, somebody who read without nesting speaks of one."""
    if not is_nested(tags):
        return tags
    shared = {name for name in PARTNER if other.get(name) == tags[name]} or {WHOLE}
    return {name: label for name, label in tags.items() if name in shared or name not in PARTNER}


@dataclass(eq=False)
class Fix:
    name: str
    label: str | None
    is_exact: bool = False
    id: int = 0
    undone: bool = False
    is_final: bool = False
    """A split came after it. Undoing it then is more than these rules follow."""

    def over(self, tags, nested):
        """Made without nesting, it replaces what it overlaps, though no inner name of its own."""
        is_exact = self.is_exact and (nested or not self.label)
        keeps_partner = is_exact or (self.label and self.name == WHOLE and is_nested(tags))
        tags = changed(tags, self.name, self.label)
        return tags if keeps_partner else changed(tags, PARTNER.get(self.name), None)


@dataclass(eq=False)
class Opinion:
    kind: str
    who: str
    in_pass: int
    given: dict
    labels: set
    work: "Work | None" = None
    only_adds: bool = False
    undone: bool = False
    fixes: list = field(default_factory=list)
    """Each with the tags that it left."""
    given_labels: set | None = None
    """Where a split has left the tags as given in doubt, and not the fixed ones, or the reverse."""

    @property
    def history(self):
        return [(None, self.given), *(each for each in self.fixes if not each[0].undone)]

    @property
    def tags(self):
        return self.history[-1][1]

    def amend(self, tags, fix):
        in_doubt = {name for name, label in self.tags.items() if label not in self.labels}
        tags = {n: label for n, label in tags.items() if label in self.labels or n in in_doubt}
        if NESTING not in self.labels and tags.get(PART) != self.tags.get(PART):
            tags = flat(tags)
        if tags != self.tags:
            self.fixes.append((fix, tags))

    def fix_if_still(self, before, after, fix, nested):
        """A name is fixed where it still has the label that the fixer saw."""
        own, names = self.tags, {name for name, _ in before.items() ^ after.items()}
        watched = names if nested else names | {PARTNER.get(name) for name in names}
        if WHOLE in names and is_nested(before) and PART not in own:
            watched = watched - {PART}
        if all(own.get(name) == before.get(name) for name in watched):
            for name in names:
                own = changed(own, name, after.get(name))
            self.amend(own, fix)

    @property
    def in_doubt(self):
        return set(self.tags.values()) - self.labels

    def says_more_than(self, other):
        has_begun = self.labels == other.labels and self.in_doubt - other.in_doubt
        return self.labels - other.labels or has_begun

    def agrees(self, other):
        return self.tags_beside(other) == other.tags_beside(self)

    def tags_beside(self, other):
        """A student's tag gives way to one with a label that they did not have."""
        unknown = set(other.tags.values()) - self.labels
        newer = only(other.tags, unknown) if self.kind == "answer" else {}
        tags = only(self.tags, self.labels)
        if NESTING in self.labels - other.labels:
            tags = seen_flat(tags, only(other.tags, other.labels))
        return {
            name: label
            for name, label in only(tags, other.labels).items()
            if other.tags.get(name) == label or not newer.keys() & {name, PARTNER.get(name)}
        }


@dataclass(eq=False)
class Work:
    """A sentence on one student's desk."""

    id: int
    who: str
    sentence: "Sentence"
    in_pass: int
    shown: dict | None
    labels: set
    fixes_seen: int
    only_adds: bool
    answer: Opinion | None = None
    flag: str = ""
    is_flag_open: bool = False


@dataclass(eq=False)
class Sentence:
    text: str
    names: tuple
    machine: dict
    twin_of: str = ""
    id: int = 0
    purpose: str = "corpus"
    is_blind: bool = False
    in_pass: int = 0
    only_adds: bool = False
    is_called_off: bool = False
    notes: list = field(default_factory=list)
    opinions: list = field(default_factory=list)
    fixes: list = field(default_factory=list)
    work: list = field(default_factory=list)

    @property
    def is_evaluation(self):
        return self.purpose in ("dev", "test")


class Rules:
    def __init__(self, sentences, labels):
        self.sentences, self.labels, self.left_out = sentences, set(labels), set()
        self.nested = False
        self.reshaped = set()
        """The labels that have come out of a merge or split."""

    @property
    def in_force(self):
        return self.labels | {NESTING} if self.nested else {*self.labels}

    def is_heard(self, opinion):
        work = opinion.work
        if not work:
            return not opinion.undone
        return not (work.who in self.left_out or (work.is_flag_open and work.flag in FAULTS))

    def since_the_decision(self, opinions):
        ordered = sorted(opinions, key=lambda opinion: opinion.in_pass)
        decisions = [i for i, opinion in enumerate(ordered) if opinion.kind == "decision"]
        return ordered[decisions[-1] :] if decisions else ordered

    def standing(self, sentence, before_pass=float("inf")):
        heard = [o for o in sentence.opinions if self.is_heard(o) and o.in_pass < before_pass]
        recent = self.since_the_decision(heard)
        decision = [o for o in recent if o.kind == "decision"]
        readings = [i for i, o in enumerate(recent) if o.kind != "decision" and not o.only_adds]
        newest = [i for i in readings if recent[i].in_pass == recent[readings[-1]].in_pass]
        others = recent[newest[0] :] if newest else recent[1:] if decision else []
        return decision + list({o.who: o for o in others}.values())

    def verdict(self, sentence, before_pass=float("inf")):
        standing = self.standing(sentence, before_pass)
        if not standing:
            return None, None
        is_decided = standing[0].kind == "decision"
        if all(a.agrees(b) for a, b in combinations(standing, 2)):
            fullest = reduce(lambda a, b: b if b.says_more_than(a) else a, standing)
            return "adjudicated" if is_decided else "corrected", fullest
        if is_decided:
            return "contested", standing[0]
        files = [opinion for opinion in standing if opinion.kind == "file"]
        return "disputed", files[-1] if files else standing[0]

    def tags(self, sentence, opinion, with_guesses=True):
        guesses = with_guesses and not (opinion and sentence.is_evaluation)
        below = {} if not guesses else sentence.machine if self.nested else flat(sentence.machine)
        fixes = [fix for fix in sentence.fixes if not fix.undone]
        for fix in fixes:
            below = fix.over(below, self.nested)
        if not opinion:
            return below
        own, unchecked = opinion.tags, self.in_force - opinion.labels

        def fills(name, label):
            if (partner := PARTNER.get(name)) not in own:
                return label in unchecked
            is_meant_to_nest = (
                below.get(partner) == own[partner]
                or (name == PART and WHOLE in below)
                or any(f.is_exact and (f.name, f.label) == (name, label) for f in fixes)
            )
            is_silent = label in unchecked or (name == PART and NESTING in unchecked)
            return self.nested and is_silent and is_meant_to_nest

        return {name: label for name, label in below.items() if fills(name, label)} | own

    def tags_now(self, sentence):
        return self.tags(sentence, self.verdict(sentence)[1])

    def highlights(self, sentence):
        """None where the sentence comes blind."""
        _, earlier = self.verdict(sentence, before_pass=sentence.in_pass)
        is_secret = sentence.is_evaluation and earlier and earlier.labels >= self.in_force
        return (
            None
            if sentence.is_blind and (not earlier or is_secret)
            else self.tags(sentence, earlier)
        )

    def split(self, sentence):
        folded = sentence.twin_of or sentence.text
        twins = {s.purpose for s in self.sentences if (s.twin_of or s.text) == folded}
        barred_by = {"test": set(), "dev": {"test"}}.get(sentence.purpose, {"dev", "test"})
        is_waiting = sentence.is_evaluation and not self.standing(sentence)
        return "held-back" if is_waiting or twins & barred_by else sentence.purpose

    def answer(self, work, tags):
        earlier, sentence = work.answer, work.sentence
        labels = work.labels
        if earlier:
            labels = earlier.labels if earlier.given_labels is None else earlier.given_labels
        labels = (
            labels
            | (set(tags.values()) - self.reshaped)
            | ({NESTING} if is_nested(tags) else set())
        )
        answer = Opinion("answer", work.who, work.in_pass, tags, labels, work, work.only_adds)
        work.answer = answer
        # Somebody may be given one sentence twice in a pass, once their lease has been taken.
        own = [
            o
            for o in sentence.opinions
            if o.work and (o.who, o.in_pass) == (work.who, work.in_pass)
        ]
        sentence.opinions.append(answer)
        steps = [(None, work.shown)]
        for fix in sentence.fixes[work.fixes_seen :] if work.shown is not None else ():
            steps += [] if fix.undone else [(fix, fix.over(steps[-1][1], self.nested))]
        for (_, before), (fix, after) in pairwise(own[-1].history if own else steps):
            answer.fix_if_still(before, after, fix, self.nested)

    def shown(self, sentence):
        status, counting = self.verdict(sentence)
        return self.standing(sentence) if status == "disputed" else [counting]

    def fixed(self, sentence, opinion, fix):
        """Where people have read, a guessed inner name goes with the name around it."""
        before = self.tags(sentence, opinion)
        after = changed(before, fix.name, fix.label)
        if opinion and is_nested(before) and WHOLE not in after:
            theirs = (self.tags(sentence, o, with_guesses=False) for o in self.shown(sentence))
            if all(tags.get(PART) != after[PART] for tags in theirs):
                return changed(after, PART, None)
        return after

    def outcome_of(self, sentence, fix):
        """Whether the fix reaches the sentence, and whether it changes what is shown there."""
        before = [self.tags(sentence, opinion) for opinion in self.shown(sentence)]
        after = [self.fixed(sentence, opinion, fix) for opinion in self.shown(sentence)]
        changes = before != after
        if fix.name not in sentence.names or (changes and any(tags != after[0] for tags in after)):
            return False, False
        return changes or bool(fix.label), changes

    def apply(self, fix):
        for sentence in self.sentences:
            reaches, changes = self.outcome_of(sentence, fix)
            shown, counting = self.shown(sentence), self.verdict(sentence)[1]
            before, after = self.tags(sentence, shown[0]), self.fixed(sentence, shown[0], fix)
            recent = self.since_the_decision(sentence.opinions)
            for opinion in (
                {(o.in_pass, o.kind, o.who): o for o in recent}.values() if changes else ()
            ):
                if opinion in shown:
                    opinion.amend(after, fix)
                elif counting and NESTING in counting.labels - opinion.labels:
                    views = (seen_flat(tags, opinion.tags) for tags in (before, after))
                    opinion.fix_if_still(*views, fix, self.nested)
                else:
                    opinion.fix_if_still(before, after, fix, self.nested)
            if reaches:
                sentence.fixes.append(fix)

    def has_nested_opinions(self):
        kept = (o for sentence in self.sentences for o in sentence.opinions if not o.undone)
        return any(is_nested(tags) for opinion in kept for _, tags in opinion.history)

    def switch_off(self):
        self.nested = False
        for sentence in self.sentences:
            for work in (work for work in sentence.work if not work.answer):
                work.shown, work.labels = work.shown and flat(work.shown), work.labels - {NESTING}

    def from_file(self, sentence, who, tags):
        """A file without a nested name keeps those that are there."""
        labels, counting = (
            self.labels | ({NESTING} if is_nested(tags) else set()),
            self.verdict(sentence)[1],
        )
        opinion = Opinion("file", who, sentence.in_pass, tags, labels)
        if counting and NESTING in counting.labels - labels:
            unspoken = counting.tags.items() - seen_flat(counting.tags, tags).items()
            opinion.given, opinion.labels = dict(unspoken) | tags, labels | {NESTING}
            opinion.only_adds = self.nested
        return opinion

    def has_from_file(self, sentence, tags):
        files = [o for o in sentence.opinions if o.kind == "file" and not o.undone]
        if not (files and files[-1].labels >= self.labels):
            return False
        if is_nested(tags):
            return files[-1].given == tags
        return flat(files[-1].given) == tags
