import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.text.sentences import MAX_SENTENCE, split_sentences
from models_engine.text.spans import Span


def split(text, spans=()):
    return [text[start:end] for start, end in split_sentences(text, spans)]


@pytest.mark.parametrize(
    "marked",
    [
        "下雨了。|真的吗？！|好!|行",
        "他说：“南京很好。我喜欢。”|她笑了。",
        "他说：「她问『去吗？』」|我没答。",
        '他说:"好。"|她笑了。',
        "“去吗？”他问。|没人回答。",
        "他高喊着“加油！”冲了出去。",
        "他读了《为什么？》这本书。|很好。",
        "会议结束了。|（本报记者。）|明天继续。",
        "气温3.5度，增长１２．５％。|见www.example.org/a?b=1!c。|好。",
        "我想……还是算了。|他说：“也许……”|她走了。",
        "实验结束了．|结果很好．|一．总则",
        "Mr. Berg met Prof. Lin.| They left.",
        "他说：“没有结尾。|下一句。",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_white_space_between_sentences_is_left_out():
    assert split_sentences("　　标题\r\n\n 好。 行。 ") == [(2, 4), (8, 10), (11, 13)]
    assert split_sentences(" \n") == []


def test_a_span_is_never_cut():
    assert split("在雅虎！中国工作。好。", [Span(1, 6, "ORG")]) == ["在雅虎！中国工作。", "好。"]


def test_endless_text_is_broken_at_a_comma_if_there_is_one():
    assert [len(part) for part in split("啊" * 1200)] == [500, 500, 200]
    assert [len(part) for part in split("啊" * 399 + "，" + "啊" * 300)] == [400, 300]
    assert [len(part) for part in split("啊" * 600, [Span(498, 503, "X")])] == [503, 97]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    pieces=st.lists(
        st.sampled_from([*'。！?.… \n　“”"（）《a，好', "好" * 260, " " * 260]), max_size=25
    ),
    cuts=st.lists(st.floats(0, 1), max_size=6),
)
def test_sentences_cover_the_text_in_order_and_hold_every_span(pieces, cuts):
    text = "".join(pieces)
    edges = sorted(int(cut * len(text)) for cut in cuts)
    spans = [Span(a, b, "X") for a, b in zip(edges[::2], edges[1::2], strict=False) if a < b]
    ranges = split_sentences(text, spans)
    bounds = [0, *(edge for pair in ranges for edge in pair), len(text)]
    assert bounds == sorted(bounds)
    assert not any(text[a:b].strip() for a, b in zip(bounds[::2], bounds[1::2], strict=True))
    assert all(any(a <= span.start and span.end <= b for a, b in ranges) for span in spans)
    longest_span = max((span.end - span.start for span in spans), default=0)
    assert all(0 < end - start <= MAX_SENTENCE + longest_span for start, end in ranges)
