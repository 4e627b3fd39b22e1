"""Changed labels in a project that is copied or moved."""

import pytest

from tests.platform.labels.support import exported, label_names, marked, merge, split, swap
from tests.support.api import ProjectApi
from tests.support.project_files import imported
from tests.support.sentences import record


@pytest.fixture
def project(project):
    project.add(map(record, ["[PER 甲一]去[LOC 乙寺]", "[ORG 丙社]在[LOC 丁村]"]), role="seed")
    listed = ("list.txt", "青石渡\tLOC\n远山社\tORG\n".encode())
    project.api.ok("POST", project.path + "word-lists/", {}, file=listed)
    swap(project, "PER", "LOC")
    merge(project, "ORG", "PER")
    split(project, "PER", "Temple", moved=["乙寺"])
    return project


def test_a_copy_has_todays_labels_and_its_lists_follow(supervisor, project):
    copy = ProjectApi(
        supervisor, supervisor.post("projects/", name="续", start_from=project.id)["id"]
    )
    assert label_names(copy) == ["LOC", "PER", "Temple"]
    copy.add(["从青石渡到远山社"])
    copy.draw()
    assert marked(copy.take()[0]) == "从[PER 青石渡]到[PER 远山社]"


def test_a_moved_project_knows_what_is_checked(supervisor, project):
    reused = project.post("labels/", name="ORG")  # The merged label's name, so its code differs.
    project.api.patch(f"{project.path}labels/{reused['id']}/", archived=True)
    moved = imported(
        supervisor, supervisor.download(project.run("exports/", format="project")["url"])
    )
    wanted = {"[LOC 甲一]去[Temple 乙寺]": [], "[PER 丙社]在[PER 丁村]": ["PER", "Temple"]}
    assert exported(moved) == exported(project) == wanted
