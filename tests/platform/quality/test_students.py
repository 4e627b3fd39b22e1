import random

import pytest
from django.contrib.auth.models import User

from annotator.annotation import tallies
from annotator.annotation.models import Assignment, Item
from annotator.projects.models import Project
from annotator.quality.counting import of_grades
from annotator.quality.models import Grade, PlantedError
from annotator.quality.students import singled_out
from tests.platform.quality.support import id_of, page, rule, rule_on
from tests.support.sentences import bare, record

CITIES = ["南京市", "上海市", "北京市", "天津市", "杭州市", "广州市"]
MARKED = [f"{day}日，[LOC {city}]下了大雨。" for day in range(1, 21) for city in CITIES]
KNOWN, NEW = MARKED[:30], MARKED[30:]
TRUTH = {row["text"]: row["spans"] for row in map(record, MARKED)}
KNOWN_TEXTS = {record(marked)["text"] for marked in KNOWN}


@pytest.fixture
def checked(project, reviewer):
    """Thirty adjudicated sentences, and a queue of others."""
    project.add(list(TRUTH))
    for text in sorted(KNOWN_TEXTS):
        rule_on(reviewer, {"sentence": id_of(text), "base_revision": None}, TRUTH[text])
    project.draw()
    project.api.patch(project.path, check_share=0.5)


def test_check_items_are_mixed_in_and_look_like_the_rest(checked, first):
    work = first.take(40)
    checks = [each for each in work if each["text"] in KNOWN_TEXTS]
    planted = [each for each in checks if bare(each["spans"]) != TRUTH[each["text"]]]
    assert len({each["text"] for each in work}) == 40
    assert 0 < len(planted) == PlantedError.objects.count() < len(checks) < 30
    assert work[: len(checks)] != checks != work[-len(checks) :]
    ordinary = next(each for each in work if each not in checks)
    for check in checks:
        assert set(check) == set(ordinary)
        assert all(check[name] == ordinary[name] for name in ("blind", "note", "revision", "state"))
        assert check["team_tags"] is not None
    for check in planted:
        assert TRUTH[check["text"]][0] not in bare(check["candidates"])
        for span in check["spans"]:
            assert set(span) == set(ordinary["spans"][0])
            assert {span["start"], span["end"]} <= {0, *check["word_ends"]}


def test_the_teams_tags_leave_out_the_check_items_own(checked, first):
    check = next(each for each in first.take(20) if each["text"] in KNOWN_TEXTS)
    city = next(city for city in CITIES if city in check["text"])
    assert first.api.get(f"assignments/{check['id']}/team-tags/?text={city}") == {"LOC": 4}


def test_answers_to_check_items_alter_nothing_and_none_comes_twice(project, checked, first):
    before = {row["text"]: row for row in project.export() if row["text"] in KNOWN_TEXTS}
    seen = []
    while work := first.take(50):
        seen += [each["text"] for each in work]
        for each in work:
            first.submit(each, [])
    assert sorted(seen) == sorted(TRUTH)
    assert {row["text"]: row for row in project.export() if row["text"] in KNOWN_TEXTS} == before
    assert first.get("my-feedback/")["count"] == 0


def test_a_leavers_check_items_become_nobodys_work(project, checked, first):
    first.take(20)
    project.api.patch(f"{project.path}members/{first.member_id}/", active=False)
    assert {each["text"] for each in project.take(200)} == set(TRUTH) - KNOWN_TEXTS


def test_dev_and_test_text_is_never_a_check_item(project, reviewer, first):
    project.add([record(marked) for marked in KNOWN], role="test")
    for marked in KNOWN[:5]:
        rule(reviewer, marked)
    project.add([record(marked)["text"] for marked in NEW])
    project.draw()
    project.api.patch(project.path, check_share=0.5)
    first.take(40)
    assert not Assignment.objects.filter(is_check=True).exists()


def test_the_dashboard_names_the_careless_student_and_the_habit(project, checked, add_member):
    project.add([f"第{number}天没有下雨。" for number in range(60)])
    project.draw()
    styles = {
        "careful": lambda each: TRUTH[each["text"]],
        "careless": lambda each: bare(each["spans"]),
        "clipping": lambda each: [s | {"end": s["end"] - 1} for s in TRUTH[each["text"]]],
    }
    for name, style in styles.items():
        student = add_member(name)
        for each in student.take(80):
            if each["text"] in KNOWN_TEXTS:
                student.submit(each, style(each), active_ms=300 * len(each["text"]))
    rows = {row["name"]: row for row in project.get("review/students/")["students"]}
    kinds = {name: [finding["kind"] for finding in row["findings"]] for name, row in rows.items()}
    assert kinds == {"careful": [], "careless": ["careless"], "clipping": ["habit"]}
    assert (rows["careful"]["accuracy"]["f"], rows["careful"]["passed_share"]) == (1, 0)
    assert rows["careless"]["passed_share"] == 1
    assert rows["careful"]["characters_per_hour"] == 12_000
    for path in ("", "review/students/"):
        assert "Ends LOC too early, leaving out 市" in page(project, path)
        assert "planted errors pass" in page(project, path)


def test_equally_fallible_students_are_not_singled_out(project, reviewer, add_member):
    project.add([record(KNOWN[0])], role="seed")
    stored, item, dice = Project.objects.get(pk=project.id), Item.objects.get(), random.Random(0)
    users = User.objects.bulk_create(User(username=f"student{number}") for number in range(20))
    for user in users:
        stored.memberships.create(user=user)

    def grade(user, chance):
        facts = {name: dice.random() < chance for name in ("misread", "left_wrong")}
        counts = {"correct": 1, "predicted": 1, "gold": 1, "is_check": False}
        return Grade(project=stored, item=item, user=user, **counts, **facts)

    def store(grades):
        tallies.add(stored.pk, of_grades(Grade.objects.bulk_create(grades), []))

    store(grade(user, 0.2) for user in users for _ in range(dice.randint(3, 60)))
    assert singled_out(stored) == []
    store(grade(users[0], 0.8) for _ in range(60))
    assert [row["name"] for row in singled_out(stored)] == ["student0"]
