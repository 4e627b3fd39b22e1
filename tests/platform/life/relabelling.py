"""What changes of labels do to `rules`. Unlike the product, it simply rewrites everything."""

from tests.platform.life.rules import Fix, Rules


def change_labels(rules, change):
    """Each set of labels that somebody was asked about."""
    for sentence in rules.sentences:
        for each in (*sentence.opinions, *sentence.work):
            each.labels = change(each.labels)
        for opinion in sentence.opinions:
            opinion.given_labels = opinion.given_labels and change(opinion.given_labels)


def relabel(rules, old, new):
    """Gives the function from the old names to the new."""

    def called(label):
        return new if label == old else label

    def in_tags(tags):
        return tags and {name: called(label) for name, label in tags.items()}

    def in_set(labels):
        return set(map(called, labels))

    change_labels(rules, in_set)
    rules.labels, rules.reshaped = in_set(rules.labels), in_set(rules.reshaped)
    for sentence in rules.sentences:
        sentence.machine = in_tags(sentence.machine)
        for fix in sentence.fixes:
            fix.label = called(fix.label)
        for work in sentence.work:
            work.shown = in_tags(work.shown)
        for opinion in sentence.opinions:
            opinion.given = in_tags(opinion.given)
            opinion.fixes = [(fix, in_tags(tags)) for fix, tags in opinion.fixes]
    return called


class _EveryoneHeard(Rules):
    def is_heard(self, opinion):
        return not opinion.undone


def split(rules, old, new, moved, kept):
    """Gives the sentences in which people have used the old label."""

    def is_sorted(tags):
        return all(name in kept for name, label in tags.items() if label == old)

    def after(labels, is_clear):
        return labels | {new} if is_clear and old in labels else labels - {old}

    involved = []
    for sentence in rules.sentences:
        heard = [*rules.standing(sentence), *_EveryoneHeard([], []).standing(sentence)]
        involved += [sentence] * any(old in opinion.tags.values() for opinion in heard)
        _move(rules, sentence, old, new, moved)
        is_clear = all(is_sorted(opinion.tags) for opinion in heard)
        for each in sentence.opinions:
            given = each.labels if each.given_labels is None else each.given_labels
            each.given_labels = after(given, is_clear and is_sorted(each.given))
            each.labels = after(each.labels, is_clear and is_sorted(each.tags))
        for work in sentence.work:
            work.labels = work.labels - {old}
    rules.labels.add(new)
    rules.reshaped |= {old, new}
    return involved


def _move(rules, sentence, old, new, moved):
    def moving(tags):
        return {name: new for name, label in tags.items() if label == old and name in moved}

    recent = rules.since_the_decision([o for o in sentence.opinions if not o.undone])
    for opinion in {(o.in_pass, o.kind, o.who): o for o in recent}.values():
        if changes := moving(opinion.tags):
            opinion.fixes.append((Fix("", new), opinion.tags | changes))
    fixed = {}
    for fix in (fix for fix in sentence.fixes if not fix.undone):
        fixed = fix.over(fixed, rules.nested)
    sentence.fixes += [Fix(name, new, rules.nested) for name in moving(fixed)]
