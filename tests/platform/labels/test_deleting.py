import pytest

from tests.platform.labels.support import answer, exported, label_names, label_path, marked, refusal
from tests.platform.support import run_steps
from tests.support.sentences import record


def delete(project, name):
    project.api.delete(label_path(project, name))


def test_a_label_that_only_the_machine_has_used_goes_with_its_tags(project, first):
    project.add(["他去了南京市。"])
    project.draw()
    assert marked(first.take()[0]) == "他去了[LOC 南京市]。"
    delete(project, "LOC")
    assert label_names(project) == ["PER", "ORG"]
    assert project.get("search/?text=南京市")["results"][0]["spans"] == []
    assert marked(first.take()[0]) == "他去了南京市。"
    assert exported(project) == {"他去了南京市。": []}


def test_a_new_label_with_a_deleted_ones_name_was_not_in_force_before(project):
    project.add([record("[PER 张三]来了")], role="seed")
    delete(project, "ORG")
    project.post("labels/", name="ORG")
    assert exported(project) == {"[PER 张三]来了": ["ORG"]}


def replaced_answer(project):
    project.add(["甲乙丙"])
    project.draw()
    [work] = project.take()
    for spans in (record("[ORG 甲乙]丙")["spans"], []):
        project.submit(work, spans)


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (replaced_answer, "people's work"),
        (lambda project: project.add([record("[ORG 甲乙]丙")]), "imported file"),
        (lambda project: project.post("patterns/", text="《…》", label="ORG"), "pattern"),
        (lambda project: project.post("entities/", name="甲乙", label="ORG"), "register"),
        (lambda project: project.upload(["甲乙丙"]), "Wait"),
    ],
)
def test_a_label_in_use_is_not_deleted(project, use, reason):
    use(project)
    assert reason in refusal(project, "DELETE", label_path(project, "ORG"))
    assert "ORG" in label_names(project)


def test_the_last_label_stays(supervisor):
    project = supervisor.new_project(labels=["PER"])
    assert "at least one" in refusal(project, "DELETE", label_path(project, "PER"))
    assert label_names(project) == ["PER"]


@pytest.mark.parametrize(("is_reused", "name"), [(False, "ORG"), (True, "ORG 2")])
def test_work_that_was_on_its_way_brings_the_label_back_archived(project, first, is_reused, name):
    project.add(["甲乙丙"])
    project.draw()
    [work] = first.take()
    delete(project, "ORG")
    if is_reused:
        project.post("labels/", name="ORG")
    run_steps()
    answer(first, "[ORG 甲乙]丙", naming=work["naming"])
    assert list(exported(project)) == [f"[{name} 甲乙]丙"]
    assert [label["name"] for label in project.get("labels/") if label["archived"]] == [name]
