"""Whoever adds a table or a column is told here what moving and deleting need to know."""

import re
from random import Random

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction

from annotator.lifecycle.new_ids import NewIds
from annotator.lifecycle.stored_ids import MOVERS, NO_IDS
from annotator.lifecycle.tables import (
    LEFT_BEHIND,
    OF_THE_INSTALLATION,
    keys_of,
    moved_tables,
    own_models,
    project_tables,
)
from tests.platform.life.acts import ACTS, Acts
from tests.platform.lifecycle.support import row_counts
from tests.support.project_files import export_of, imported

MAY_HIDE_IDS = ("JSONField", "BinaryField", "BigIntegerField", "PositiveBigIntegerField")


def test_every_table_leads_to_a_project_or_is_the_installations():
    placed = {table.model._meta.label for table in project_tables()}
    assert {model._meta.label for model in own_models()} - placed == OF_THE_INSTALLATION
    assert placed >= LEFT_BEHIND
    assert {table.model._meta.pk.name for table in project_tables()} == {"id"}


def test_what_moves_points_only_to_what_moves():
    known = {User, *(table.model for table in moved_tables())}
    keys = [key for table in moved_tables() for key in keys_of(table.model)]
    assert [str(key) for key in keys if key.related_model not in known] == []


def test_every_column_that_could_hide_an_id_is_named_in_stored_ids():
    columns = {
        f"{table.model._meta.label}.{field.name}": field.get_internal_type()
        for table in moved_tables()
        for field in table.fields
    }
    named = {f"{model}.{name}" for model, names in NO_IDS.items() for name in names.split()}
    named |= set(MOVERS)
    assert {name for name, kind in columns.items() if kind in MAY_HIDE_IDS} - named == set()
    assert named <= set(columns)


def test_no_secret_moves():
    names = [column for table in moved_tables() for column in table.columns]
    assert not [name for name in names if re.search("token|password|secret", name)]


def test_ids_keep_their_order_and_marks_their_place():
    ids = NewIds(np.array([3, 4, 9]), np.array([20, 21, 22]))
    assert ids.required([9, None, 3]) == [22, None, 20]
    assert ids.kept([1, 4, 5, 9, 10]) == [21, 22]
    assert [ids.up_to(mark) for mark in (2, 3, 8, 99)] == [0, 20, 21, 22]
    for stranger in (1, 5, 10):
        with pytest.raises(LookupError):
            ids.required([stranger])


def stored_values(project_id):
    for table in moved_tables():
        rows = table.rows_of(project_id).values_list(*(f.attname for f in table.fields))
        for row in rows:
            yield from zip(map(str, table.fields), row, strict=True)


def test_no_old_id_is_left_anywhere_after_a_life_with_every_act(monkeypatch):
    """Ids are made long, so that one can be told from any other number."""
    monkeypatch.setattr(connection.ops, "sequence_reset_sql", lambda *_: [])
    with transaction.atomic():
        for table in project_tables():
            NewIds.reserve(table.model, np.array([1, 770_000_000]), keep_gaps=True)
    life = Acts()
    life.start(Random(5))
    acts = [name for name in ACTS if name != "move"]
    for name in [*acts, *reversed(acts)]:
        getattr(life, name)()
        life.catch_up()
    life.api.run("review/consistency/", doubts=False)
    life.move()

    def ids_in(project_id):
        numbers = (
            (name, re.findall(r"(?<![\w.])77\d{7}\b", str(v)))
            for name, v in stored_values(project_id)
        )
        return {(name, int(number)) for name, found in numbers for number in found}

    content = export_of(life.api)
    with transaction.atomic():
        for table in project_tables():
            NewIds.reserve(table.model, np.array([1, 100_000_000]), keep_gaps=True)
    copy = imported(life.api.api, content)
    assert len({name for name, _ in ids_in(life.api.id)}) > 60
    assert {name for name, _ in ids_in(copy.id)} == set()
    assert len(row_counts(copy.id)) > 25
