import re

import pytest

from annotator.common.marks import marked
from models_engine.text.spans import spans_from_json
from tests.support.sentences import record


def drawn(brackets, *stretch):
    example = record(brackets)
    return marked(example["text"], spans_from_json(example["spans"])[::-1], *stretch)


def test_a_lone_span_has_no_box_and_text_stays_text():
    assert (
        drawn("<去[LOC 南&京]") == '&lt;去<mark data-label="LOC">南&amp;京<small>LOC</small></mark>'
    )


@pytest.mark.parametrize(
    "brackets", ["[A [B [C [D [E 一]二]三]四]五]", "在[A [B 白宫]]", "[A [B 甲][C 乙]丙][B 丁]"]
)
def test_marks_nest_as_their_spans_do(brackets):
    opened = re.sub(r'<mark data-label="(\w)"[^>]*>', r"[\1 ", drawn(brackets))
    assert re.sub(r"<small>\w</small></mark>", "]", opened) == brackets


def test_a_box_is_open_where_a_stretch_cuts_it():
    assert drawn("[A [B 甲乙]丙丁]", 1, 3) == (
        '<mark data-label="A" class="layer-1 cut-start cut-end">'
        '<mark data-label="B" class="layer-0 cut-start">乙<small>B</small></mark>丙</mark>'
    )
