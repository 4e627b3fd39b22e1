import pytest

from annotator.projects.schemes import scheme_names
from tests.platform.labels.support import label_names, label_path, marked, rename
from tests.support.api import ProjectApi


def created(supervisor, **terms):
    return ProjectApi(supervisor, supervisor.post("projects/", name="试验", **terms)["id"])


def in_chinese(project):
    headers = {"Accept-Language": "zh-CN"}
    return project.api.client.get(f"/api/v1/{project.path}labels/", headers=headers).json()


@pytest.mark.parametrize("scheme", scheme_names())
def test_a_scheme_is_complete_and_speaks_the_readers_language(supervisor, scheme):
    project = created(supervisor, scheme=scheme)
    [offered] = (each for each in supervisor.get("label-schemes/") if each["name"] == scheme)
    english, chinese = project.get("labels/"), in_chinese(project)
    assert [label["name"] for label in offered["labels"]] == label_names(project)
    for field in ("key", "colour", "description"):
        assert len({label[field] for label in english} - {""}) == len(english)
    for label, translated in zip(english, chinese, strict=True):
        assert label["description"][0].isascii()
        assert not (translated["title"].isascii() or translated["description"][0].isascii())


@pytest.mark.parametrize(
    ("scheme", "sentence"),
    [
        ("msra", "[PER 林晓舟]先生在[DATE 1998年5月4日]花了[MONEY 300万元]。"),
        ("resume", "[NAME 林晓舟]先生曾在上海担任[TITLE 副总经理]。"),
        ("medical", "王建国在上海住院。"),
    ],
)
def test_the_rules_highlight_with_a_schemes_labels(supervisor, scheme, sentence):
    text = "".join(part.rpartition(" ")[2] for part in sentence.replace("]", "[").split("["))
    spans = created(supervisor, scheme=scheme).post("tag/", text=text)["spans"]
    assert marked({"text": text, "spans": spans}) == sentence


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ({"labels": "Job title"}, ["Job title"]),
        ({"labels": "Company name，JOB TITLE、 官 职"}, ["Company name", "JOB TITLE", "官 职"]),
        ({"labels": "PER LOC 官职"}, ["PER", "LOC", "官职"]),
        ({"scheme": "paper", "labels": "LOC, Job title"}, ["PER", "LOC", "ORG", "Job title"]),
        ({"scheme": "paper", "labels": ""}, ["PER", "LOC", "ORG"]),
    ],
)
def test_labels_as_people_type_them(supervisor, terms, names):
    assert label_names(created(supervisor, **terms)) == names


def test_only_my_own_labels_cannot_be_none(supervisor):
    asked = {"name": "试验", "scheme": "", "labels": ""}
    assert "at least one" in supervisor.call("POST", "projects/", asked).json()["error"]["message"]


def test_a_supervisors_own_words_take_the_place_of_the_schemes(project):
    project.api.patch(label_path(project, "PER"), description="Gods too.")
    project.api.patch(label_path(project, "LOC"), description="")
    rename(project, "ORG", "团体")
    person, place, body = in_chinese(project)
    assert (person["title"], person["description"]) == ("人名", "Gods too.")
    assert (place["description"], body["title"]) == ("", "")
