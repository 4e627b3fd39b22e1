import json
import zipfile
from io import BytesIO

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.formats.export import to_json
from models_engine.formats.jsonl import record_to_json
from models_engine.formats.writing import WRITERS
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.formats.support import entities, texts, written

AWKWARD = [
    *' \u3000\xa0\t\n\r\ufeff\x1a\x85\u2028#[]/{}<>"\\,01O我南京𠮷😀',
    *("<U+0041>", "<U", "+0041>", "[L ", "/ns", "-DOCSTART-", "{de5}", "# text = "),
]
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\x00")
TEXTS = st.lists(st.sampled_from(AWKWARD) | CHARACTERS, min_size=1, max_size=12).map("".join)
LABELS = st.sampled_from(["PER", "LOC", "ORG", "PER.NAM", "address", "职务", "B-X"])
PLAIN = Record("我去南京", [Span(2, 4, "LOC")])
WITH_SPANS = [name for name in WRITERS if name != "text"]
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@st.composite
def tagged(draw, labels=LABELS):
    text = draw(TEXTS)
    edges = sorted(draw(st.lists(st.integers(0, len(text)), max_size=6)))
    pairs = zip(edges[::2], edges[1::2], strict=False)
    spans = [Span(start, end, draw(labels)) for start, end in pairs if start < end]
    return Record(text, spans, words=[Span(0, len(text), "word")])


def characters(records):
    """Each character with its place in an entity, and no line break that is outside one."""
    marked = []
    for record in records:
        places = {at: (at - s.start, s.label) for s in record.spans for at in range(s.start, s.end)}
        marked += [(character, places.get(at)) for at, character in enumerate(record.text)]
    return [pair for pair in marked if pair != ("\n", None)]


@pytest.mark.parametrize("format", WITH_SPANS)
@SEEDED
@given(records=st.lists(tagged(), max_size=3))
def test_any_text_and_spans_come_back_or_the_export_says_why_not(read, format, records):
    records = [PLAIN, *records]
    content, said = written(records, format)
    back = read(content, "export" + WRITERS[format].suffix)
    if "blank text" in said:
        records = [r for r in records if r.text.strip() or (r.spans and format == "brackets")]
    if "line breaks" in said:
        filled = [[c for c in characters(r) if not c[0].isspace()] for r in (records, back)]
        assert [c[0] for c in filled[0]] == [c[0] for c in filled[1]]
        assert [e.split() for e in entities(back)] == [e.split() for e in entities(records)]
    else:
        assert [(r.text, r.spans) for r in back] == [(r.text, r.spans) for r in records]


@pytest.mark.parametrize("format", WITH_SPANS)
@SEEDED
@given(
    label=TEXTS.filter(lambda label: label == label.strip())
    | st.sampled_from(["P", "O", "nr", "12", "n"])
)
def test_any_label_comes_back_or_the_export_says_it_changed(read, format, label):
    record = Record("去南京", [Span(1, 3, label)], words=[])
    content, said = written([PLAIN, record], format)
    [span] = read(content, "export")[1].spans
    assert span[:2] == (1, 3)
    assert (span.label == label) != ("cannot spell" in said)


FULL = [
    Record(
        "　　南京 下雨。",
        [Span(2, 4, "LOC", 0.875)],
        document="甲",
        before="",
        is_sentence=True,
        meta={"domain": "news", "text": "another", "year": 2031, "more": {"a": [1, None]}},
        provenance={"tagged_by": "model", "source": "crf 3", "status": "machine", "set": "test"},
        words=[Span(2, 4, "LOC"), Span(5, 7, "word")],
        unchecked_labels=frozenset({"ORG", "PER"}),
    ),
    Record("我去南京", [Span(2, 4, "LOC")], True, "甲", " \n", provenance={"tagged_by": "person"}),
    Record("没有人看过。", annotated=False, document="乙", meta={"domain": "talk"}),
]


@SEEDED
@given(tagged(TEXTS), st.none() | st.floats(0, 1), st.booleans(), st.booleans())
def test_a_json_line_is_what_the_encoder_would_write(record, confidence, has_ref, is_bare):
    extra = {"ref": "Q1"} if has_ref else {}
    record.spans = [span._replace(confidence=confidence).with_extra(extra) for span in record.spans]
    record.words, record.document = (None, None) if is_bare else (record.words, "卷一")
    assert written([record], "jsonl")[0].decode() == to_json(record_to_json(record)) + "\n"


@settings(SEEDED, max_examples=10)
@given(st.lists(tagged(), min_size=3, max_size=6))
def test_bare_json_lines_are_read_as_those_with_further_keys_are(read, records):
    # So many spans settle how the file counts.
    rows = [record_to_json(Record(r.text, r.spans)) for r in [PLAIN] * 501 + records]
    del rows[-1]["spans"]
    bare, described = (
        read("\n".join(to_json(row | more) for row in rows), "a.jsonl")
        for more in ({}, {"meta": {}, "before": "\n"})
    )
    assert bare == described
    assert [record.line for record in bare] == list(range(1, len(rows) + 1))


def test_our_json_lines_hold_everything_and_stay_plain_where_they_can(read):
    content, said = written(FULL, "jsonl")
    assert (read(content), said) == (FULL, "")
    assert json.loads(written([PLAIN], "jsonl")[0]) == {
        "text": "我去南京",
        "spans": [{"start": 2, "end": 4, "label": "LOC"}],
    }


@pytest.mark.parametrize("format", ["doccano", "label-studio"])
def test_exports_for_other_tools_carry_documents_metadata_and_provenance(read, format):
    def details(records):
        return [
            (r.document, r.before, r.meta, r.provenance, r.annotated, r.unchecked_labels)
            for r in records
        ]

    content, said = written(FULL, format)
    assert details(read(content)) == details(FULL)
    assert "word boundaries" in said
    assert "metadata" not in said


def test_every_doccano_line_has_the_same_keys_as_its_import_demands():
    lines = written([PLAIN, *FULL], "doccano")[0].splitlines()
    assert len({tuple(json.loads(line)) for line in lines}) == 1


def test_bio_has_a_line_a_character_and_tells_neighbours_apart():
    assert written([PLAIN], "bio") == ("我\tO\n去\tO\n南\tB-LOC\n京\tI-LOC\n".encode(), "")
    cities = Record("北京上海", [Span(0, 2, "LOC"), Span(2, 4, "LOC")])
    assert written([cities], "bio")[0].decode().split()[1::2] == ["B-LOC", "I-LOC"] * 2


def test_bio_says_who_tagged_each_sentence_in_a_way_that_splitting_at_white_space_survives(read):
    content, said = written(FULL[:2], "bio")
    assert {len(line.split()) for line in content.decode().splitlines()} == {0, 3}
    assert [record.provenance["tagged_by"] for record in read(content)] == ["model", "person"]
    assert all(loss in said for loss in ("metadata", "confidence", "source, status and set"))
    assert "which labels nobody has looked for" in said


def test_brat_joins_the_sentences_of_a_document(read):
    back = read(written(FULL, "brat")[0])
    assert texts(back) == ["　　南京 下雨。 \n我去南京", "没有人看过。"]
    assert entities(back) == ["LOC 南京"] * 2


def test_a_dataset_has_splits_and_a_card_that_names_every_label():
    content, _ = written(FULL, "huggingface", labels=["PER", "LOC"], title="新闻: a\nb")
    archive = zipfile.ZipFile(BytesIO(content))
    assert archive.namelist() == ["README.md", "train.jsonl", "machine_test.jsonl"]
    card = yaml.safe_load(archive.read("README.md").decode().split("\n---")[0])
    names = card["dataset_info"]["features"][2]["sequence"]["class_label"]["names"]
    assert names == ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    assert json.loads(archive.read("machine_test.jsonl"))["tagged_by"] == "model"


def test_text_without_words_is_segmented_around_its_entities():
    record = Record("我们参观南京市长江大桥", [Span(4, 7, "LOC"), Span(7, 11, "BRIDGE")])
    assert written([record], "words")[0].decode().split() == [
        *("我们/word", "参观/word", "南京市/LOC", "[长江大桥/word]BRIDGE")
    ]


def test_our_doccano_export_asks_for_the_unit_once_it_has_been_through_doccano(read):
    content, said = written([Record("😀去南京吧", [Span(2, 4, "LOC")])], "doccano")
    assert "UTF-16" in said
    edited = json.dumps(json.loads(content) | {"id": 1})
    with pytest.raises(Refusal, match="Choose the offset unit"):
        read(edited)


def test_unchecked_labels_are_sorted_and_mapped_like_the_labels_of_spans(read):
    content, _ = written(FULL[:1], "jsonl")
    assert json.loads(content)["unchecked_labels"] == ["ORG", "PER"]
    [record] = read(content, label_map={"ORG": "机构", "PER": ""})
    assert record.unchecked_labels == {"机构"}


def test_held_back_text_is_in_no_split_and_every_set_is_read_back(read):
    sets = [None, "dev", "test", "held-back", "held-back"]
    records = [Record(f"第{n}句", provenance={"set": name}) for n, name in enumerate(sets)]
    content, said = written(records, "huggingface")
    header, body = zipfile.ZipFile(BytesIO(content)).read("README.md").decode().split("\n---")
    files = yaml.safe_load(header)["configs"][0]["data_files"]
    assert [one["split"] for one in files] == ["train", "validation", "test"]
    assert "Its texts (2) may be neither" in body
    assert said.endswith("in no split. Texts affected: 2.")
    assert "status and set" not in said
    assert [(r.text, r.provenance.get("set")) for r in read(content)] == [
        (r.text, r.provenance["set"]) for r in records
    ]


def test_plain_text_joins_a_documents_parts_and_says_that_it_drops_the_entities():
    content, said = written(FULL, "text")
    assert content.decode() == "　　南京 下雨。 \n我去南京\n\n没有人看过。\n"
    assert "holds no entities. Texts affected: 2." in said


def test_a_sentence_that_lost_a_span_is_marked_or_else_kept_from_training(read):
    spans = [Span(1, 3, "LOC"), Span(5, 7, "LOC"), Span(11, 13, "LOC")]
    record = Record("去南京。去北京上海。去杭州。", spans, partial=((4, 10),))
    assert [record.is_fully_annotated(*at) for at in ((0, 4), (4, 10), (10, 14), ())] == [
        *(True, False, True, False)
    ]
    for format in ("jsonl", "doccano", "label-studio"):
        assert read(written([record], format)[0])[0].partial == record.partial
    for format in ("bio", "words", "brackets", "huggingface"):
        content, said = written([record], format)
        assert entities(read(content)) == ["LOC 南京", "LOC 杭州"]
        assert "are left out" in said
