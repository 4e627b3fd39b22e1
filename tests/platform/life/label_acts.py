"""What a supervisor does with labels and nesting. A part of `Acts`."""

from tests.platform.life.rules import LABELS, LATE_LABEL, NESTING, PART, flat


class LabelActs:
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
