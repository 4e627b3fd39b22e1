from tests.support.sentences import record

FLAT, NESTED = "他在[ORG 北京大学]教书。", "他在[ORG [LOC 北京]大学]教书。"
CITY, BARE = "他在[LOC 北京]大学教书。", "他在北京大学教书。"


def marked(row, key="spans"):
    """The inverse of `record`."""
    pieces = []
    for at, character in enumerate(row["text"]):
        pieces += [f"[{span['label']} " for span in row[key] if span["start"] == at]
        pieces += [character, "]" * sum(span["end"] == at + 1 for span in row[key])]
    return "".join(pieces)


def add(project, *sentences, **options):
    return project.add([record(sentence) for sentence in sentences], **options)


def corpus(project):
    return [marked(row) for row in project.export()]


def switch(project, on):
    assert project.api.patch(project.path, nested=on)["nested"] is on
