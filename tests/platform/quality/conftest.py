import random

import pytest

from annotator.quality import checks


@pytest.fixture(autouse=True)
def loaded_dice(monkeypatch):
    monkeypatch.setattr(checks, "dice", random.Random(0))


@pytest.fixture
def reviewer(add_member):
    return add_member("reviewer", "reviewer")
