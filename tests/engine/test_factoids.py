import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.lexicon.automaton import START
from models_engine.lexicon.factoids import PATTERNS, factoid_automaton, find_factoids

PARTS = [
    *"0125,.:/-%$a@一二十百万点分之第年月日时米元",
    "2024",
    "公里",
    "www.",
    "13800138000",
    "b.cn",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=5).map("".join))
def test_the_automaton_accepts_what_pythons_own_matcher_accepts(text):
    columns, moves, accepted = factoid_automaton()
    state = START
    for end, character in enumerate(text, 1):
        state = moves[state, columns[ord(character)]]
        fitting = (n for n, p in enumerate(PATTERNS.values()) if re.fullmatch(p, text[:end]))
        assert accepted[state] == next(fitting, -1)


@pytest.mark.parametrize(
    ("factoid", "kind"),
    [
        ("１９９８年", "date"),
        ("二〇〇一年", "date"),
        ("2024-03-05", "date"),
        ("三點半", "time"),
        ("14:05", "time"),
        ("１２．５％", "percentage"),
        ("百分之五十", "percentage"),
        ("1,200.5万美元", "money"),
        ("三十平方公里", "measure"),
        ("010-12345678", "phone"),
        ("第二十九", "number"),
        ("12345678901234", "number"),
        ("li.ming@example.com", "email"),
        ("https://example.com/a?b=1", "url"),
        ("Café", "latin"),
    ],
)
def test_a_factoid_is_found_whole_with_its_type(factoid, kind):
    (found,) = find_factoids([f"是{factoid}。"])
    assert [span.key for span in found] == [(1, 1 + len(factoid), kind)]
