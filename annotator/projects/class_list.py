"""Reads a pasted class list: one person a line, a login and optionally a name."""

import re
import unicodedata
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from models_engine.messages import Refusal

MAX_PEOPLE = 200
_SEPARATOR = re.compile(r"[\s,，;；、]+")
_HEADINGS = {"login", "username", "id", "name", "学号", "學號", "姓名", "用户名", "账号", "登录名"}


class Person(NamedTuple):
    username: str
    name: str


def read_class_list(text: str) -> list[Person]:
    people: dict[str, Person] = {}
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), start=1):
        cells = [cell for cell in _SEPARATOR.split(line) if cell]
        if not cells or (not people and cells[0].lower() in _HEADINGS):
            continue
        # Lists come as "name, student number" as often as the other way round.
        if len(cells) == 2 and not cells[0].isascii() and cells[1].isdigit():
            cells.reverse()
        person = Person(unicodedata.normalize("NFKC", cells[0]), " ".join(cells[1:]))
        try:
            User(username=person.username, first_name=person.name).clean_fields(["password"])
        except ValidationError:
            raise Refusal(
                "Line %(line)s: a login has only letters, digits and @ . + - _, and neither "
                "it nor the name has more than 150 characters.",
                line=number,
            ) from None
        if people.setdefault(person.username, person) != person:
            raise Refusal(
                "Line %(line)s: the login %(login)s is used for two people.",
                line=number,
                login=person.username,
            )
    if not 0 < len(people) <= MAX_PEOPLE:
        raise Refusal("List from 1 to %(limit)s people, one on each line.", limit=MAX_PEOPLE)
    return list(people.values())
