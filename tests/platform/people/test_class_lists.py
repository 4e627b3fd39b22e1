"""Lists as teachers paste them, their preview, and pasting one again."""

import pytest
from django.contrib.auth.models import User

from annotator.projects.class_list import read_class_list
from annotator.projects.models import AuditEvent

TWO = [("2021001", "张三"), ("2021002", "欧阳小四")]


def read(pasted):
    return [(person.username, person.name) for person in read_class_list(pasted).people]


def refusal(project, path="members/", **body):
    answer = project.api.call("POST", project.path + path, body)
    assert answer.status_code == 400
    return answer.json()["error"]["message"]


def members(project):
    return {member["username"]: member for member in project.get("members/")["results"]}


@pytest.mark.parametrize(
    "pasted",
    [
        "2021001 张三\n2021002 欧阳小四",
        "\ufeff学号\t姓名\r\n2021001\t张三\r\n\r\n2021002\t欧阳小四\t\r\n",
        "２０２１００１，张三\n2021002；欧阳小四",
        "张三\u30002021001\n欧阳小四 2021002",
        "张\u3000三 2021001\n欧阳小四、\u202d2021002\u202c",
        "一班\n序号\t姓名\t性别\t学 号\n1\t张 三\t女\t2021001\n2\t欧阳小四\t男\t2021002\n合计\t2",
        "语言学一班名单\n1\t2021001\t张三\n2\t2021002\t欧阳小四\n共2人",
        '"Student ID","Name"\n"2021001.0","张三"\n,\n"\'2021002","欧阳小四"',
        "序号\t学号\t姓名\t序号\t学号\t姓名\n1\t2021001\t张三\t2\t2021002\t欧阳小四\n3\t\t\t4",
        "\t学号\t姓名\n1\t2021001\t张三\n2\t2021002\t欧阳小四",
        "姓名\t性别\t一卡通\n张三\t女\t2021001\n欧阳小四\t男\t2021002",
        "1\t2021001\t张三\t女\t汉语2101班\n2\t2021002\t欧阳小四\t男\t汉语2101班",
        "2021001 张三 女\n2021002 欧阳小四 男",
        "#接龙\n请填写 学号 姓名\n例 王五 2020000\n\n1. 张三 2021001\n2. 欧阳小四2021002",
        "请大家今晚填好，谢谢\n1、2021001张三\n2、欧阳小四（2021002）",
        "1.2021001 张三\n2.欧阳小四＋2021002",
        "（1）张三：2021001\n② 2021002-欧阳小四",
        "学号：2021001 姓名：张三\n姓名：欧阳小四，学号：2021002",
        "张三\t2 021 001\n欧阳小四\t2,021,002",
        "1.\t张三\t2021001\n2.\t欧阳小四\t2021002",
    ],
)
def test_a_class_list_is_read_however_it_was_pasted(pasted):
    assert read(pasted) == TWO


@pytest.mark.parametrize(
    ("pasted", "people"),
    [
        ("li Li Ming\nno\n1.li\nid", [("li", "Li Ming"), ("no", ""), ("1.li", ""), ("id", "")]),
        ("Li Ming 2021001\n张三 zhangsan", [("2021001", "Li Ming"), ("zhangsan", "张三")]),
        ("序号\t姓名\t性别\n1\t张三\t女", [("张三", "")]),
        ("学号\t性别\n2021001\t女", [("2021001", "")]),
        ("2021001 阿依古丽 买买提\n学生1 甲", [("2021001", "阿依古丽 买买提"), ("学生1", "甲")]),
    ],
)
def test_other_logins_and_names_are_taken_as_they_stand(pasted, people):
    assert read(pasted) == people


@pytest.mark.parametrize(
    "pasted",
    [
        "a 甲\nA 乙",
        "a\nb/c",
        "a\n2.02E+11",
        "a\n2.021001E+11 乙",
        "a\nb\t乙\t男",
        "a\n2021001 张三 13800000000",
        "学号\t姓名\n\t乙",
    ],
)
def test_a_faulty_class_list_is_refused_with_its_line(project, pasted):
    assert "Line 2" in refusal(project, people=pasted)
    assert User.objects.count() == 1


def test_a_preview_stores_nothing_and_says_what_adding_then_does(project):
    User.objects.create_user("colleague", first_name="同事")
    _, _, gone = project.post("members/", people="same\nOther\ngone", quota=5)
    project.api.patch(f"{project.path}members/{gone['id']}/", active=False)
    project.api.patch(f"{project.path}members/{members(project)['Other']['id']}/", quota=9)
    asked = {
        "people": "学号 姓名\nfresh 新人\nCOLLEAGUE\nsame\nother\ngone\nFresh 新人",
        "quota": 5,
    }
    before = User.objects.count(), AuditEvent.objects.count(), members(project)
    preview = project.post("members/preview/", **asked)
    assert (User.objects.count(), AuditEvent.objects.count(), members(project)) == before
    assert preview["passed_over"] == ["学号 姓名"]
    outcomes = [(row["username"], row["outcome"]) for row in preview["people"]]
    assert outcomes == [
        ("fresh", "new"),
        ("colleague", "joins"),
        ("same", "unchanged"),
        ("Other", "changed"),
        ("gone", "stays_removed"),
    ]
    assert "quota: 9 → 5" in preview["people"][3]["note"]
    added = project.post("members/", **asked)
    assert [(row["username"], row["outcome"]) for row in added] == outcomes
    assert [bool(row["password"]) for row in added] == [True, False, False, False, False]
    assert not members(project)["gone"]["active"]


def test_a_preview_shows_every_line_that_cannot_be_added(project):
    project.post("members/", people="a 张三\nb 李四")
    asked = {"people": "a 王五\nb 赵六\nc 钱七"}
    preview = project.post("members/preview/", **asked)["people"]
    assert [row["outcome"] for row in preview] == ["refused", "refused", "new"]
    assert "someone of another name" in refusal(project, **asked)
    assert "c" not in members(project)


def test_pasting_again_sets_what_is_given_and_keeps_the_rest(project):
    def terms(login):
        member = members(project)[login]
        return member["name"], member["role"], member["quota"], member["deadline"]

    project.post("members/", people="a", quota=5, deadline="2030-01-01")
    project.post("members/", people="a 张三\nsupervisor", role="reviewer", quota=7, deadline=None)
    assert terms("a") == ("张三", "reviewer", 7, "2030-01-01")
    assert terms("supervisor") == ("supervisor", "supervisor", 7, None)
    project.post("members/", people="a\nb")
    assert terms("a") == ("张三", "reviewer", 7, "2030-01-01")
    assert terms("b") == ("b", "student", None, None)
