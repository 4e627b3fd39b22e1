from tests.platform.support import run_steps
from tests.support.sentences import record


def label_id(project, name):
    return next(label["id"] for label in project.get("labels/") if label["name"] == name)


def label_path(project, name):
    return f"{project.path}labels/{label_id(project, name)}/"


def label_names(project):
    return [label["name"] for label in project.get("labels/")]


def rename(project, old, new):
    return project.api.patch(label_path(project, old), name=new)


def swap(project, first, second):
    for old, new in ((first, "other"), (second, first), ("other", second)):
        rename(project, old, new)


def start_merge(project, old, into, **more):
    path = label_path(project, old) + "merge/"
    return project.api.post(path, into=label_id(project, into), **more)


def merge(project, old, into, **more):
    return project.api.finish(start_merge(project, old, into, **more))


def start_split(project, old, new, **more):
    return project.api.post(label_path(project, old) + "split/", name=new, **more)


def split(project, old, new, **more):
    return project.api.finish(start_split(project, old, new, **more))


def marked(row):
    """The inverse of `record`."""
    text = row["text"]
    marks = [(s["start"], 1, -s["end"], f"[{s['label']} ") for s in row["spans"]]
    marks += [(s["end"], 0, 0, "]") for s in row["spans"]]
    for at, *_, mark in sorted(marks, reverse=True):
        text = text[:at] + mark + text[at:]
    return text


def exported(project):
    """Each sentence in brackets, with the labels that it is not checked for."""
    run_steps()
    return {marked(row): sorted(row.get("unchecked_labels", ())) for row in project.export()}


def answer(desk, *sentences, **more):
    """Takes work, and submits those of the sentences that are in it."""
    wanted = {row["text"]: row["spans"] for row in map(record, sentences)}
    for work in desk.take(50):
        if work["text"] in wanted:
            desk.submit(work, wanted[work["text"]], **more)


def refusal(project, method, path, **body):
    response = project.api.call(method, path, body)
    assert response.status_code == 400
    return response.json()["error"]["message"]
