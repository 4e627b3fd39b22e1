import pytest

from models_engine.lexicon.name_memory import Lesson, NameMemory
from models_engine.text.spans import INNER, Span, spans_from_json
from tests.support.sentences import record


def read(marked):
    return record(marked)["text"], spans_from_json(record(marked)["spans"])


def lesson(right, guessed="", **more):
    return Lesson(*read(right), read(guessed)[1], **{"document": "other"} | more)


MISSED = lesson("[人 玄德]大喜。")
PASSED = lesson("此玄德也。")
REMOVED = lesson("大喜而去。", "[人 大喜]而去。")
PROOF = [lesson("[人 云长]至", "[人 云长]至")] * 50

CASES = {
    "a name follows": ([MISSED], "见玄德来", "见[人 玄德]来"),
    "it takes in its parts": ([MISSED], "见玄[地 德]来", "见[人 玄德]来"),
    "it gets its label": ([MISSED], "见[地 玄德]来", "见[人 玄德]来"),
    "unless people give it both": (
        [MISSED, MISSED, lesson("到[地 玄德]")], "见[地 玄德]来", "见[地 玄德]来",
    ),
    "or the model has not yet erred": (
        [MISSED._replace(guessed=None)], "见[地 玄德]来", "见[地 玄德]来",
    ),
    "it moves a crossing guess": ([MISSED], "[人 见玄]德来", "见[人 玄德]来"),
    "it spares a longer name": ([MISSED], "到[地 玄德庙]", "到[地 玄德庙]"),
    "unless people have cut that": (
        [lesson("[人 孔明]曰：善", "[人 孔明曰]：善")], "[人 孔明曰]：否", "[人 孔明]曰：否",
    ),
    "the longer of two wins": ([MISSED, lesson("[人 刘玄德]至")], "刘玄德来", "[人 刘玄德]来"),
    "the model was as often right": ([MISSED, PASSED], "见玄德来", "见玄德来"),
    "the document at hand decides": (
        [MISSED._replace(document="here"), PASSED, PASSED], "见玄德来", "见[人 玄德]来",
    ),
    "silence about its label is no vote": (
        [MISSED, PASSED._replace(unchecked_labels=frozenset("人"))], "见玄德来", "见[人 玄德]来",
    ),
    "what people remove goes": ([REMOVED], "众皆[人 大喜]", "众皆大喜"),
    "but not what they mostly keep": (
        [REMOVED, *[lesson("[人 大喜]至", "[人 大喜]至")] * 2], "见[人 大喜]", "见[人 大喜]",
    ),
    "a proven model is forgiven one miss": ([*PROOF, MISSED], "见玄德来", "见玄德来"),
    "but not two": ([*PROOF, MISSED, MISSED], "见玄德来", "见[人 玄德]来"),
    "one character needs more": ([lesson("[人 操]曰")], "操大怒", "操大怒"),
    "and then follows": ([lesson("[人 操]曰")] * 2, "操大怒", "[人 操]大怒"),
    "not inside a Latin word": ([lesson("[物 AI]来了")], "RAID与AI", "RAID与[物 AI]"),
}  # fmt: skip


@pytest.mark.parametrize(("lessons", "guessed", "shown"), CASES.values(), ids=CASES)
def test_highlights_under_the_memory(lessons, guessed, shown):
    assert NameMemory(lessons).over(*read(guessed), "here") == read(shown)[1]


def nested(text, *spans):
    return text, [Span(*span) for span in spans]


UNIVERSITY = Lesson(*nested("去北京大学", (1, 5, "校"), (1, 3, "地")), [])
BARE = Lesson(*nested("去北京大学", (1, 5, "校")), [Span(1, 5, "校"), Span(1, 3, "地")])
SILENT = BARE._replace(guessed=None, unchecked_labels=frozenset({INNER}))
NESTED_CASES = {
    "a name brings its inner ones": ([UNIVERSITY], [], [(0, 4, "校"), (0, 2, "地")]),
    "they reach other names": (
        [UNIVERSITY._replace(text="去北京饭店")], [(0, 4, "校")], [(0, 4, "校"), (0, 2, "地")],
    ),
    "but not open text": ([UNIVERSITY._replace(text="去北京饭店")], [], []),
    "what people remove goes": ([BARE], [(0, 4, "校"), (0, 2, "地")], [(0, 4, "校")]),
    "silence is no vote": ([UNIVERSITY, SILENT, SILENT], [], [(0, 4, "校"), (0, 2, "地")]),
}  # fmt: skip


@pytest.mark.parametrize(("lessons", "guessed", "shown"), NESTED_CASES.values(), ids=NESTED_CASES)
def test_names_inside_names(lessons, guessed, shown):
    memory = NameMemory(lessons, nested=True)
    assert memory.over(*nested("北京大学好", *guessed)) == nested("", *shown)[1]
