"""The acts on the register, and the links that must follow from them."""

from tests.platform.life.rules import PART, WHOLE


class LinkingActs:
    """At most one entity of each label stands at a time, so no alias is ambiguous."""

    def start_register(self):
        self.entities, self.settled = {}, {}
        self.aliases = set()
        """All that ever were: the desk may have shown them, in place of what lay inside."""

    def merge_names(self):
        label = self.pick(sorted(self.rules.labels))
        if entity := self.entities.pop(label, None):
            self.api.post(f"entities/changes/{entity['change']}/undo/")
            return
        names = list(self.pick(self.rules.sentences).names)[:2]
        self.entities[label] = self.api.post("entities/merge/", label=label, names=names)
        self.aliases.update(names, [PART] * (WHOLE in names))

    def settle_name(self):
        if not (entity := self.pick(self.entities.values())):
            return
        sentence, chosen = self.pick(self.rules.sentences), self.pick([entity["id"], None])
        name, label = self.pick(sentence.names), entity["label"]
        start = sentence.text.index(name)
        place = {"start": start, "end": start + len(name), "label": label}
        self.api.api.put(f"{self.api.path}sentences/{sentence.id}/link/", **place, entity=chosen)
        self.settled.pop((sentence.text, name, label), None)  # After a merge the newest counts.
        self.settled[sentence.text, name, label] = chosen

    def entity_of(self, text, span):
        name, entity = text[span["start"] : span["end"]], self.entities.get(span["label"])
        chosen = self.settled.get((text, name, span["label"]), "nothing")
        if not entity or chosen is None:
            return None
        is_linked = chosen == entity["id"] or name in (entity["name"], *entity["aliases"])
        return entity["name"] if is_linked else None
