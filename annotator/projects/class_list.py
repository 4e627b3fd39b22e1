"""Reads a pasted class list: one person a line, a login and optionally a name."""

import re
import unicodedata
from typing import NamedTuple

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
    *("login", "username", "用户名", "账号", "登录名", "帳號", "学号", "學號", "学生学号", "工号"),
    *("studentid", "studentnumber", "studentno", "id"),
)
_NAME_HEADINGS = ("姓名", "学生姓名", "學生姓名", "名字", "name", "fullname", "studentname")
_HEADINGS = {*_LOGIN_HEADINGS, *_NAME_HEADINGS, "序号", "序號"}
_SHOWN_AS_AMOUNT = re.compile(r"\d{1,3}(?:[., ]\d{3}){2,}|\d{4,}\.0")
_ROUNDED_BY_EXCEL = re.compile(r"\d(\.\d+)?[eE]\+\d+")


class Person(NamedTuple):
    username: str
    name: str


def read_class_list(text: str) -> list[Person]:
    rows = list(rows_of(text.lstrip("\ufeff").splitlines()))
    if len(rows) > 1 and rows[-1].is_total:
        rows.pop()
    headings = next((row for row in rows[:ROWS_ABOVE_HEADINGS] if _is_headings(row, rows)), None)
    if headings:
        rows = [row for row in rows if row.line > headings.line and row.cells != headings.cells]
    else:
        rows = without_title(rows)
    people: dict[str, Person] = {}
    for row in rows:
        login, name = (headings and _under(headings, row)) or _as_typed(row)
        if not (name or login.strip("-")):
            continue
        person = _person(login, name, row.line)
        if people.setdefault(person.username, person) != person:
            raise Refusal(
                "Line %(line)s: the login %(login)s is used for two people.",
                line=row.line,
                login=person.username,
            )
    if not 0 < len(people) <= MAX_PEOPLE:
        raise Refusal("List from 1 to %(limit)s people, one on each line.", limit=MAX_PEOPLE)
    return list(people.values())


def _cells(row: Row) -> list[str]:
    return re.split(r"[\s、]+", row.cells[0].strip("、")) if row.separator == SPACES else row.cells


def _is_headings(row: Row, rows: list[Row]) -> bool:
    """Further down, "id" alone may be somebody's login."""
    named = [heading for heading in map(heading_of, _cells(row)) if heading in _HEADINGS]
    return len(named) > 1 or (bool(named) and (row is rows[0] or not named[0].isascii()))


def _under(headings: Row, row: Row) -> tuple[str, str] | None:
    """None if the headings do not tell this row's login."""
    names, cells = list(map(heading_of, _cells(headings))), _cells(row)
    if row.separator != headings.separator or (
        row.separator == SPACES and len(cells) != len(names)
    ):
        return None
    by_heading = dict(zip(names, cells + [""] * len(names), strict=False))
    login = next((by_heading[one] for one in _LOGIN_HEADINGS if one in by_heading), None)
    name = next((by_heading[one] for one in _NAME_HEADINGS if one in by_heading), None)
    if login is None or name is None:
        others = [cell for one, cell in by_heading.items() if one not in ("序号", "序號")]
        return _as_typed(row._replace(cells=others, separator="\t")) if any(others) else ("", "")
    return login, name


def _as_typed(row: Row) -> tuple[str, str]:
    cells = [cell for cell in _cells(row) if cell] or [""]
    if (
        len(cells) > 2
        and re.fullmatch(r"\d{1,3}\.?", cells[0])
        and re.search(r"\d{4}", "".join(cells[1:3]))
    ):
        del cells[0]  # The row's number.
    # Lists come as "name, student number" as often as the other way round.
    if len(cells) == 2 and not cells[0].isascii() and re.fullmatch(r"[A-Za-z]*\d+", cells[1]):
        cells.reverse()
    if len(cells) > 2 and row.separator != SPACES:
        raise Refusal(
            "Line %(line)s has more than a login and a name. Paste only those two columns, or "
            "paste the headings too, with “login” and “name” among them.",
            line=row.line,
        )
    if len(cells) == 1 and row.separator != SPACES:
        cells = cells[0].split() or cells
    return cells[0], " ".join(cells[1:])


def _person(login: str, name: str, line: int) -> Person:
    login = unicodedata.normalize("NFKC", login).removeprefix("'")
    if _ROUNDED_BY_EXCEL.fullmatch(login):
        raise Refusal(
            "Line %(line)s: the spreadsheet has rounded the login to %(login)s. Format its column "
            "as text or as a whole number, and copy it again.",
            line=line,
            login=login,
        )
    if _SHOWN_AS_AMOUNT.fullmatch(login):
        login = re.sub(r"\D", "", login.removesuffix(".0"))
    person = Person(login, " ".join(name.split()))
    try:
        User(username=person.username, first_name=person.name).clean_fields(["password"])
    except ValidationError:
        raise Refusal(
            "Line %(line)s: a login has only letters, digits and @ . + - _, and neither "
            "it nor the name has more than 150 characters.",
            line=line,
        ) from None
    return person
