import csv
import io
from collections import Counter

import pytest

from annotator.projects.models import Project
from annotator.tagging.listed import listed_spans
from tests.support.sentences import record


def tagged(marked, document="上", **keys):
    """`keys` go on the first span."""
    row = record(marked) | {"document": document}
    row["spans"][0] |= keys
    return row


STORY = [
    tagged("[PER 孔明]见[PER 张辽]。"),
    tagged("[PER 丞相]问[PER 张辽]。"),
    tagged("[PER 诸葛亮]到[LOC 孔明]。"),
    tagged("[PER 丞相]又见[PER 张辽]。", "下"),
    tagged("[PER 諸葛亮]去了。", "下"),
]


@pytest.fixture
def story(project):
    project.add(STORY)
    return project


def add(project, name, *aliases, **facts):
    return project.post("entities/", name=name, label="PER", aliases=aliases, **facts)


def links(project):
    """For each mention in order: its entity, its number among namesakes, or its ref."""
    return [
        "".join(str(span.get(key, "")) for key in ("entity", "homonym", "ref"))
        for row in project.export()
        for span in row["spans"]
    ]


def register(project):
    return {e["name"]: (e["aliases"], e["ref"]) for e in project.get("entities/")["results"]}


def refusal(project, method, path, **body):
    answer = project.api.call(method, path if "/link" in path else project.path + path, body)
    assert answer.status_code == 400
    return answer.json()["error"]["message"]


def sentence_ids(project):
    return [hit["sentence"] for hit in project.get("search/?text=。")["results"]]


def undo(project, changed):
    project.post(f"entities/changes/{changed['change']}/undo/")


def test_a_mention_links_by_its_alias_only_where_one_entity_of_its_label_fits(story):
    add(story, "诸葛亮", "孔明", "丞相", ref="Q1")
    assert links(story) == [
        "诸葛亮Q1",
        "",
        "诸葛亮Q1",
        "",
        "诸葛亮Q1",
        "",
        "诸葛亮Q1",
        "",
        "诸葛亮Q1",
    ]
    add(story, "曹操", "丞相")
    add(story, "张辽"), add(story, "张辽")
    assert links(story) == ["诸葛亮Q1", "", "", "", "诸葛亮Q1", "", "", "", "诸葛亮Q1"]
    same = {"name": "卧龙", "label": "PER", "ref": "https://www.wikidata.org/wiki/Q1"}
    assert "诸葛亮 has the ref" in refusal(story, "POST", "entities/", **same)


def test_a_person_settles_a_mention_or_a_document_and_it_outlasts_a_mended_split(story):
    first, second = add(story, "张辽")["id"], add(story, "张辽")["id"]
    one, two = sentence_ids(story)[:2]
    span = {"start": 3, "end": 5, "label": "PER"}
    [found] = story.post(f"sentences/{one}/links/look-up/", spans=[span])
    assert found["ambiguous"] and [e["id"] for e in found["candidates"]] == [first, second]

    def settle(sentence, **how):
        return story.api.put(f"{story.path}sentences/{sentence}/link/", **span, **how)

    assert settle(one, entity=first, scope="document")["by"] == "document"
    assert links(story)[1::2] == ["张辽1", "张辽1", "", ""]
    settle(two, entity=second)
    assert links(story)[1::2] == ["张辽1", "张辽2", "", ""]
    settle(one, entity=None)
    assert story.export()[0]["spans"][1]["unlinked"] is True
    assert settle(one, clear=True)["entity"]["id"] == first
    story.post(f"review/sentences/{two}/mending/", lines="孔明见张辽。丞相问张辽。")
    [joined, *_] = sentence_ids(story)[-1:]
    [found] = story.post(
        f"sentences/{joined}/links/look-up/", spans=[span | {"start": 10, "end": 12}]
    )
    assert (found["by"], found["entity"]["id"]) == ("mention", second)


def test_a_student_settles_at_the_desk_but_overrules_no_reviewer(story, first):
    chosen, other = add(story, "张辽")["id"], add(story, "张辽")["id"]
    story.draw()
    work = next(each for each in first.take() if each["text"] == "孔明见张辽。")
    path, span = f"assignments/{work['id']}/link/", {"start": 3, "end": 5, "label": "PER"}
    first.api.put(path, **span, entity=chosen, scope="document")
    first.submit(work, [span])
    assert links(story)[:3] == ["张辽1", "", "张辽1"]
    document = story.export()[0]["document_id"]
    story.api.put(f"{story.path}documents/{document}/link/", text="张辽", label="PER", entity=other)
    assert "A reviewer" in refusal(first, "PUT", path, **span, entity=chosen, scope="document")
    assert links(story)[0] == "张辽2"
    foreign = add(story.api.new_project(), "张辽")["id"]
    assert "no entity" in refusal(first, "PUT", path, **span, entity=foreign)


def test_a_blind_sentence_is_shown_no_entities(project, first):
    project.add(["孔明来了。"])
    add(project, "诸葛亮", "孔明")
    project.run("evaluation-sets/", purpose="test", characters=100)
    [work] = first.take()
    spans = [{"start": 0, "end": 2, "label": "PER"}]
    [found] = first.api.post(f"assignments/{work['id']}/links/look-up/", spans=spans)
    assert (work["blind"], found["entity"], found["candidates"]) == (True, None, [])


def test_merges_and_splits_are_undone_newest_first(story):
    (
        add(story, "诸葛亮", "卧龙"),
        add(story, "孔明", ref="Q1", note="字"),
        add(story, "曹操", "丞相"),
    )
    before, linked = register(story), links(story)
    merged = story.post("entities/merge/", label="PER", names=["诸葛亮", "孔明", "丞相"])
    after = register(story)
    assert after == {"诸葛亮": (["卧龙", "孔明", "丞相"], "Q1"), "曹操": (["丞相"], "")}
    assert links(story)[:3] == ["诸葛亮Q1", "", ""]
    place = f"{story.path}sentences/{sentence_ids(story)[0]}/link/"
    story.api.put(place, start=0, end=2, label="PER", entity=merged["id"])

    split = story.post(f"entities/{merged['id']}/split/", aliases=["孔明"])
    assert (split["ref"], split["note"], register(story)["诸葛亮"]) == (
        "Q1",
        "字",
        (["卧龙", "丞相"], ""),
    )
    assert links(story)[0] == "孔明Q1"
    assert "Split 孔明" in refusal(story, "POST", f"entities/changes/{merged['change']}/undo/")
    undo(story, split)
    assert (register(story), links(story)[0]) == (after, "诸葛亮Q1")
    undo(story, merged)
    assert (register(story), links(story)[1:]) == (before, linked[1:])


def test_what_cannot_be_one_entity_is_not_merged(story):
    ids = [add(story, "甲", ref="1")["id"], add(story, "乙", ref="2")["id"]]
    assert "different refs" in refusal(story, "POST", "entities/merge/", entities=ids)
    assert "same label" in refusal(
        story, "POST", "entities/merge/", entities=ids[:1], names=["丙"], label="LOC"
    )
    assert "at least two" in refusal(story, "POST", "entities/merge/", names=["丙"], label="PER")


def test_a_files_refs_are_kept_and_find_their_entity(project, first):
    project.add([tagged("[PER 丞相]来了。", kb_id="Q1"), tagged("[PER 丞相]去了。", ref="cbdb:2")])
    project.draw()
    for work in first.take():
        first.submit(work, [{"start": 0, "end": 2, "label": "PER"}])
    add(project, "诸葛亮", "丞相", ref="http://www.wikidata.org/entity/Q1")
    came, went = (row["spans"][0] for row in project.export())
    assert (came["entity"], came["kb_id"]) == ("诸葛亮", "Q1")
    assert (went.get("entity"), went["ref"]) == (None, "cbdb:2")


def import_register(project, content, **how):
    file = ("人物.csv", content.encode("gbk"))
    return project.api.wait(project.api.ok("POST", f"{project.path}entities/imports/", how, file))


def test_a_register_is_imported_once_and_undone_as_one(story):
    add(story, "诸葛亮")
    table = "姓名,别名,类型,ref,备注\n诸葛亮,孔明,人名,Q1,\n张辽,,,,魏\n张辽,,,,汉\n"
    job = import_register(story, table, label="PER")
    assert (job["result"]["added"], job["result"]["changed"]) == (2, 1)
    assert links(story)[:2] == ["诸葛亮Q1", ""]
    assert import_register(story, table, label="PER")["result"]["added"] == 0
    assert "“官职” is not one of" in import_register(story, "姓名,类型\n甲,PER\n乙,官职\n")["error"]
    undo(story, job["result"])
    assert register(story) == {"诸葛亮": ([], "")}


def test_aliases_are_highlighted_unless_only_test_answers_know_them(project):
    project.add([tagged("[PER 岑昏侯]与[PER 郤正公]来了。")], role="test")
    project.add([tagged("[PER 郤正公]去了。")], role="seed")
    merged = project.post("entities/merge/", label="PER", names=["岑昏侯", "郤正公", "谯允南"])
    stored, text = Project.objects.get(), "岑昏侯问郤正公，譙允南不答。"
    assert [span[:3] for span in listed_spans(stored, [text])[0]] == [(4, 7, "PER"), (8, 11, "PER")]
    undo(project, merged)
    assert listed_spans(stored, [text]) == [[]]


def exported(project, format):
    return project.api.download(project.run("exports/", format=format)["url"])


def test_the_index_equals_a_count_of_the_corpus_and_tei_carries_all_to_another_project(
    story, first
):
    add(story, "诸葛亮", "孔明", "丞相", ref="Q1"), add(story, "曹操", "丞相")
    chosen = [add(story, "张辽", note=note)["id"] for note in "魏汉"][1]
    place = f"{story.path}sentences/{sentence_ids(story)[3]}/link/"
    story.api.put(place, start=4, end=6, label="PER", entity=chosen)
    story.post("fixes/", text="丞相", action="tag", new_label="PER")
    story.draw(characters=1)
    for work in first.take():
        first.submit(work, work["spans"])
    counted = Counter(
        (
            span.get("entity", row["text"][span["start"] : span["end"]]),
            *(
                span["label"],
                row["document"],
                span.get("tagged_by", row["provenance"]["tagged_by"]),
            ),
        )
        for row in story.export()
        for span in row["spans"]
    )
    indexed = Counter()
    for row in csv.DictReader(io.StringIO(exported(story, "names").decode("utf-8-sig"))):
        for column, tagger in (("people", "person"), ("machine", "model")):
            indexed[row["entity"], row["label"], row["document"], tagger] += int(row[column])
    assert +indexed == counted and counted["丞相", "PER", "下", "person"] == 1

    other = story.api.new_project()
    other.add(exported(story, "tei"), "corpus.xml")
    other.api.let_workers_work()
    assert (links(other), register(other)) == (links(story), register(story))
    assert [(r["text"], r["document"]) for r in other.export()] == [
        (r["text"], r["document"]) for r in STORY
    ]
