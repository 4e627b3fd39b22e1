import pytest

from models_engine.scoring.errors import find_errors
from models_engine.text.spans import Span


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(0, 2, "PER")], [(0, 2, "PER", 0.7)], []),
        ([(0, 2, "PER")], [(2, 4, "PER")], ["missed", "spurious"]),
        ([(0, 2, "PER")], [(0, 2, "LOC")], ["wrong_type"]),
        ([(0, 4, "ORG")], [(0, 2, "LOC")], ["wrong_boundary"]),
        ([(0, 6, "ORG")], [(0, 2, "LOC"), (4, 6, "ORG")], ["wrong_boundary"]),
        (
            [(0, 2, "LOC"), (2, 4, "LOC"), (5, 7, "PER")],
            [(0, 4, "LOC")],
            ["wrong_boundary", "missed"],
        ),
    ],
)
def test_each_wrong_span_is_in_one_error_of_the_right_kind(gold, predicted, kinds):
    gold, predicted = ([Span(*span) for span in side] for side in (gold, predicted))
    errors = find_errors(gold, predicted)
    assert [error.kind for error in errors] == kinds
    wrong = {span.key for span in gold} ^ {span.key for span in predicted}
    assert sorted(span.key for error in errors for span in error.spans) == sorted(wrong)
