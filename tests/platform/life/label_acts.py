"""What a supervisor does with labels and nesting. A part of `Acts`."""

from annotator.annotation.life import Event
from tests.platform.life.relabelling import change_labels, relabel, split
from tests.platform.life.rules import LABELS, LATE_LABELS, NAMES, NESTING, PART, flat


class LabelActs:
    def add_label(self):
        if len(self.rules.labels) < 3 and len(self.work) > 5:
            self.rules.labels.add(self.api.post("labels/", name=self.unused_name())["name"])

    def unused_name(self):
        """Often one that another label has had."""
        return self.pick(name for name in LABELS + LATE_LABELS if name not in self.rules.labels)

    def pick_label(self):
        label = self.pick(self.api.get("labels/"))
        return label["name"], label["id"]

    def rename_label(self):
        (old, pk), new = self.pick_label(), self.unused_name()
        self.api.api.patch(f"{self.api.path}labels/{pk}/", name=new)
        self.relabel(old, new)

    def merge_labels(self):
        (old, pk), (into, into_pk) = self.pick_label(), self.pick_label()
        if pk == into_pk or {pk, into_pk} in self.halves or {old, into} <= self.entities.keys():
            return
        synonyms = self.chance.random() < 0.3
        with self.event(Event.RECOUNT):
            self.api.post(f"labels/{pk}/merge/", into=into_pk, synonyms=synonyms)
        if not synonyms:
            change_labels(self.rules, lambda s: s if {old, into} <= s else s - {old, into})
        self.relabel(old, into)
        self.rules.reshaped.add(into)

    def split_label(self):
        if len(self.rules.labels) > 3 or len(self.work) < 4:
            return
        (old, pk), new = self.pick_label(), self.unused_name()
        ways = {name: self.pick(["moved", "kept", "kept", ""]) for name in (*NAMES, PART)}
        moved = [n for n in ways if ways[n] == "moved" and old not in self.entities]
        kept = [name for name in ways if ways[name] == "kept"]
        for fix in self.fixes:
            fix.is_final = True
        involved, self.page = split(self.rules, old, new, moved, kept), {}
        with self.queuing(f"{new} was split off {old}", only_adds=True, event=None) as queued:
            result = self.api.run(f"labels/{pk}/split/", name=new, moved=moved, kept=kept)
        assert set(queued) <= set(involved)
        assert result["sentences"] == len(involved)
        assert all(old not in self.rules.verdict(s)[1].labels for s in queued)
        self.halves.append({pk, self.api.get("labels/")[-1]["id"]})

    def delete_label(self):
        name, pk = self.pick_label()
        if self.call("DELETE", f"labels/{pk}/").status_code == 400:
            return
        opinions = (o for sentence in self.rules.sentences for o in sentence.opinions)
        assert not any(name in tags.values() for o in opinions for _, tags in o.history)
        self.relabel(name, gone := self.unique("deleted"))
        self.rules.labels.remove(gone)
        for work in self.work.values():
            work.labels = work.labels - {gone}

    def relabel(self, old, new):
        called, self.page = relabel(self.rules, old, new), {}
        self.unaided = {pk: {n: called(x) for n, x in t.items()} for pk, t in self.unaided.items()}
        self.entities = {called(x): e | {"label": called(x)} for x, e in self.entities.items()}
        self.settled = {(text, n, called(x)): to for (text, n, x), to in self.settled.items()}

    def guide_rules(self):
        """Nothing here matches, so highlighting everything again must change no tag."""
        label = self.pick_label()[0]
        self.call("PATCH", "rule-labels/", labels={"email": self.pick([label, None])})
        if patterns := self.api.get("patterns/"):
            self.call("DELETE", f"patterns/{patterns[0]['id']}/")
        else:
            self.api.post("patterns/", text="《…》", label=label)

    def ask_about_label(self):
        name, pk = self.pick_label()
        with self.queuing(f"label {name} ", only_adds=True) as queued:
            self.call("POST", f"labels/{pk}/queue/")
        assert all(name not in self.rules.verdict(s)[1].labels for s in queued)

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
