"""Reads a pasted class list: one person a line, a login and optionally a name."""

import re
import unicodedata
from typing import NamedTuple, NoReturn

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from models_engine.formats.lists import (
    ROWS_ABOVE_HEADINGS,
    SPACES,
    Row,
    heading_of,
    rows_of,
    without_title,
)
from models_engine.messages import Refusal

MAX_PEOPLE = 200
# The earlier a heading stands here, the more it is preferred.
_LOGIN_HEADINGS = (
    *("login", "username", "用户名", "账号", "帐号", "登录名", "登录账号", "帳號", "用戶名"),
    *("学号", "學號", "学生学号", "学工号", "学号/工号", "工号/学号", "工号", "学籍号", "考号"),
    *("studentid", "studentnumber", "studentno", "id"),
)
_NAME_HEADINGS = (
    *("姓名", "学生姓名", "學生姓名", "中文姓名", "真实姓名", "名字"),
    *("name", "fullname", "studentname"),
)
_NUMBER_HEADINGS = ("序号", "序號", "no", "#")
_OTHER_HEADINGS = (
    *("性别", "性別", "班级", "班級", "年级", "专业", "專業", "学院", "院系", "备注", "備註"),
    *("电话", "联系电话", "手机", "手机号", "联系方式", "成绩", "签名"),
    *("gender", "sex", "class", "phone", "note", "notes"),
)
_HEADINGS = {*_LOGIN_HEADINGS, *_NAME_HEADINGS, *_NUMBER_HEADINGS}

_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_CHINESE_NAME = rf"[{_HAN}][{_HAN}·•.]*[{_HAN}]"
_STUDENT_NUMBER = r"[A-Za-z]{0,4}\d{5,}[A-Za-z]?\d*"
_BETWEEN = r"\s*[-—–+＋:：/|(（\[【]*\s*"
_RUN_TOGETHER = (
    re.compile(rf"(?P<name>{_CHINESE_NAME}){_BETWEEN}(?P<login>{_STUDENT_NUMBER})[)）\]】]?"),
    re.compile(rf"(?P<login>{_STUDENT_NUMBER}){_BETWEEN}(?P<name>{_CHINESE_NAME})[)）\]】]?"),
)
_PADDED_NAME = re.compile(rf"(?<!\S)([{_HAN}])[ \u3000\xa0]+([{_HAN}])(?!\S)")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060]")
_CHAIN = re.compile(r"\s*#\s*(?:接龙|接龍|Group Note)")
_ROW_NUMBER = re.compile(
    r"\s*(?:[(（]?\d{1,3}(?:[)）、]|[.．](?![\dA-Za-z])|[.．](?=[A-Za-z]*\d{5,}(?![\deE]|[eE]\+)))"
    r"|[①-⑳])[ \u3000]*"
)
_CAPTION = re.compile(r"(?:学号|學號|工号|账号|姓名)\s*[:：]\s*(?=[^\s,，;；])")
_SEX_OR_CLASS = re.compile(r"[男女]|.*[\d一二三四五六七八九十)）]班")
_SHOWN_AS_AMOUNT = re.compile(r"\d{1,3}(?:[., ]\d{3}){2,}|\d{4,}\.0")
_ROUNDED_BY_EXCEL = re.compile(r"\d(\.\d+)?[eE]\+\d+")


class Person(NamedTuple):
    username: str
    name: str
    line: int

    @property
    def has_chinese_login(self) -> bool:
        return bool(re.fullmatch(_CHINESE_NAME, self.username))


class ClassList(NamedTuple):
    people: list[Person]
    passed_over: list[str]
    """The lines with text that gave no person."""


def read_class_list(text: str) -> ClassList:
    lines = _INVISIBLE.sub("", text).splitlines()
    rows = list(rows_of(_without_decoration(lines)))
    if len(rows) > 1 and rows[-1].is_total:
        rows.pop()
    headings = next((row for row in rows[:ROWS_ABOVE_HEADINGS] if _is_headings(row, rows)), None)
    if headings:
        rows = [row for row in rows if row.line > headings.line and row.cells != headings.cells]
    else:
        rows = without_title(rows)
    people = [
        _person(login, name, row.line)
        for row in rows
        for login, name in (headings and _under(headings, row)) or [_as_typed(row)]
        if name or login.strip("-")
    ]
    if not 0 < len({person.username for person in people}) <= MAX_PEOPLE:
        raise Refusal("List from 1 to %(limit)s people, one on each line.", limit=MAX_PEOPLE)
    used = {person.line for person in people}
    unused = (line for number, line in enumerate(lines, 1) if number not in used)
    return ClassList(people, [line.strip() for line in unused if re.search(r"\w", line)])


def _without_decoration(lines: list[str]) -> list[str]:
    """As typed in a chat, lines have numbers and captions. In a chain, only those are people."""
    is_chain = any(map(_CHAIN.match, lines[:ROWS_ABOVE_HEADINGS]))
    numbers = [_ROW_NUMBER.match(line) for line in lines]
    if sum(map(bool, numbers)) > 1 and not any("\t" in line for line in lines):
        # Above a numbered list stands what its writer had to say.
        first = next(at for at, number in enumerate(numbers) if number)
        is_chain |= all(
            n or not line.strip() for n, line in zip(numbers[first:], lines[first:], strict=True)
        )
    plain = []
    for line, number in zip(lines, numbers, strict=True):
        if is_chain and not number:
            line = ""
        elif number and not re.match(r"[\t,;，；]", line[number.end() :]):
            line = line[number.end() :]
        plain.append(_CAPTION.sub(" ", line))
    return plain


def _cells(row: Row) -> list[str]:
    if row.separator != SPACES:
        return row.cells
    return re.split(r"[\s、]+", _PADDED_NAME.sub(r"\1\2", row.cells[0].strip("、")))


def _is_headings(row: Row, rows: list[Row]) -> bool:
    """Further down, "id" alone may be somebody's login."""
    named = [heading for heading in map(heading_of, _cells(row)) if heading in _HEADINGS]
    if named == ["no"]:
        return False
    return len(named) > 1 or (bool(named) and (row is rows[0] or not named[0].isascii()))


def _under(headings: Row, row: Row) -> list[tuple[str, str]] | None:
    """None if the headings do not tell this row's logins. A roster may be printed in two halves."""
    names, cells = list(map(heading_of, _cells(headings))), _cells(row)
    if row.separator != headings.separator or (
        row.separator == SPACES and len(cells) != len(names)
    ):
        return None
    halves: list[dict[str, str]] = [{}]
    for heading, cell in zip(names, cells + [""] * len(names), strict=False):
        if heading in _HEADINGS and heading in halves[-1]:
            halves.append({})
        halves[-1][heading] = cell
    return [_by_heading(half, row) for half in halves]


def _by_heading(cells: dict[str, str], row: Row) -> tuple[str, str]:
    login = next((cells[one] for one in _LOGIN_HEADINGS if one in cells), None)
    name = next((cells[one] for one in _NAME_HEADINGS if one in cells), None)
    if login is not None and name is not None:
        return login, name
    others = [
        cell for one, cell in cells.items() if cell and one not in (*_HEADINGS, *_OTHER_HEADINGS)
    ]
    if len(others) > 1:
        _refuse_further_columns(row)
    other = "".join(others)
    if login is not None:
        return login, other
    return (other, name or "") if other else (_plain_name(name or ""), "")


def _as_typed(row: Row) -> tuple[str, str]:
    cells = [cell for cell in _cells(row) if cell] or [""]
    if len(cells) > 1 and re.fullmatch(r"\d{1,3}[.．、)）]?", cells[0]):
        has_login = re.search(r"\d{4}", "".join(cells[1:3]))
        if has_login and (len(cells) > 2 or _run_together(cells[1])):
            del cells[0]  # The row's number.
    if len(cells) > 2 and any(re.fullmatch(_CHINESE_NAME, _plain_name(cell)) for cell in cells[:2]):
        cells[2:] = [cell for cell in cells[2:] if not _SEX_OR_CLASS.fullmatch(cell)]
    if found := _run_together(" ".join(cells)):
        return found
    if len(cells) == 1 and row.separator != SPACES:
        cells = cells[0].split() or cells
    elif len(cells) > 2 and (row.separator != SPACES or any(map(_is_number, cells[1:-1]))):
        _refuse_further_columns(row)
    # Lists come as "name, student number" as often as the other way round.
    if len(cells) > 1 and _is_login_after(" ".join(cells[:-1]), cells[-1]):
        return cells[-1], " ".join(cells[:-1])
    if len(cells) > 2 and _is_number(cells[-1]):
        _refuse_further_columns(row)
    return cells[0], " ".join(cells[1:])


def _run_together(text: str) -> tuple[str, str] | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _RUN_TOGETHER)), None)
    return found and (found["login"], found["name"])


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"'?[A-Za-z]{0,4}\d[\d., eE+]{3,}[A-Za-z]?\d*", cell))


def _is_login_after(name: str, last: str) -> bool:
    if re.search(r"\d", name):
        return False
    is_chinese = re.match(f"[{_HAN}]", name)
    is_latin_login = re.fullmatch(r"[a-z][a-z\d@._-]*|[A-Za-z]*\d+", last)
    return _is_number(last) or bool(is_chinese and is_latin_login)


def _refuse_further_columns(row: Row) -> NoReturn:
    raise Refusal(
        "Line %(line)s has more than a login and a name. Paste only those two columns, or "
        "paste the headings too, with “login” and “name” among them.",
        line=row.line,
    )


def _plain_name(name: str) -> str:
    """Rosters pad a name of two characters to the width of three."""
    return _PADDED_NAME.sub(r"\1\2", " ".join(name.split()))


def _person(login: str, name: str, line: int) -> Person:
    login = unicodedata.normalize("NFKC", login).removeprefix("'")
    if not login:
        raise Refusal("Line %(line)s has a name but no login.", line=line)
    if _ROUNDED_BY_EXCEL.fullmatch(login):
        raise Refusal(
            "Line %(line)s: the spreadsheet has rounded the login to %(login)s. Format its column "
            "as text or as a whole number, and copy it again.",
            line=line,
            login=login,
        )
    if _SHOWN_AS_AMOUNT.fullmatch(login):
        login = re.sub(r"\D", "", login.removesuffix(".0"))
    person = Person(login, _plain_name(name), line)
    try:
        User(username=person.username, first_name=person.name).clean_fields(["password"])
    except ValidationError:
        raise Refusal(
            "Line %(line)s: a login has only letters, digits and @ . + - _, and neither "
            "it nor the name has more than 150 characters.",
            line=line,
        ) from None
    return person
