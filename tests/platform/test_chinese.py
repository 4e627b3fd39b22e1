"""What was stored by someone who reads English reaches a Chinese reader in Chinese."""

import re
from importlib.resources import files

from django.core import validators
from django.utils import translation
from rest_framework import exceptions, fields

from annotator.common.model_names import model_title
from annotator.neural.serializers import NeuralSettingsSerializer
from annotator.projects import serializers
from annotator.projects.models import AuditEvent
from frontend.templatetags.log import FIELD_TITLES
from models_engine.messages import Message
from models_engine.registry import KINDS
from tests.browser.english import english_in
from tests.support.sentences import record

LABELS = ("PER", "LOC", "ORG", "TIME")


def read(project, path, language="zh-CN"):
    url = path if path.startswith("/") else f"/api/v1/{project.path}{path}"
    return project.api.client.get(url, headers={"Accept-Language": language})


def guideline_of(project, language="zh-CN"):
    return read(project, "guideline/", language).json()


def text_of(guideline):
    return " ".join(section["text"] for section in guideline["sections"])


def test_the_starter_and_a_rulings_heading_follow_the_reader_and_peoples_lines_do_not(supervisor):
    project = supervisor.new_project(labels=LABELS)
    written = guideline_of(project, "en")
    assert english_in(text_of(written), LABELS)
    assert not english_in(text_of(guideline_of(project)), LABELS)

    project.post("guideline/rulings/", rule="整个标出。", text="申城")
    ruled = guideline_of(project)
    assert ruled["summary"] == "关于“申城”的裁定"
    assert not english_in(text_of(ruled), LABELS)
    assert len(ruled["changes"]) == 2

    edited = written["markdown"].replace("Tag short forms:", "Never tag short forms:")
    edited = edited.replace("PER", "人物")
    supervisor.put(project.path + "guideline/", markdown=edited)
    assert english_in(text_of(guideline_of(project)), LABELS) == ["Never", "tag", "short", "forms"]
    assert guideline_of(project)["markdown"] == edited


def test_a_starter_that_was_stored_in_chinese_reads_the_same_as_the_english_one(supervisor):
    made = supervisor.client.post("/api/v1/projects/", {"name": "新闻"}, HTTP_ACCEPT_LANGUAGE="zh")
    english, chinese = supervisor.new_project(), supervisor.new_project()
    chinese.path = f"projects/{made.json()['id']}/"
    basics = (files("annotator.guideline") / "data" / "zh" / "basics.md").read_text("utf-8")
    assert guideline_of(chinese)["markdown"].startswith(basics)
    for language in ("en", "zh"):
        assert text_of(guideline_of(chinese, language)) == text_of(guideline_of(english, language))


def test_the_reason_for_reading_again_is_in_the_students_language(project, first):
    project.add([record("我去[LOC 南京]。")], role="seed")
    label = project.post("labels/", name="官职")
    project.run(f"labels/{label['id']}/queue/", sets=["seed"])
    url = f"/api/v1/{project.path}assignments/"
    [taken] = first.api.client.post(url, {"count": 1}, HTTP_ACCEPT_LANGUAGE="zh").json()
    assert "官职" in taken["note"] and not english_in(taken["note"])


def test_the_audit_log_words_fields_and_values_as_the_pages_do(project, first):
    project.api.patch(
        project.path, name="甲, 乙", target_f=0.85, live_policy="trigram", nested=True
    )
    project.api.patch(f"{project.path}members/{first.member_id}/", role="reviewer", quota=5)
    as_0_2_stored_it = "role: student → reviewer, left_out: False → True, quota: None → 5"
    what = Message("Changed %(login)s (%(changes)s).", login="first", changes=as_0_2_stored_it)
    AuditEvent.objects.create(project_id=project.id, what=what)
    project.api.patch(project.path + "rule-labels/", labels={"school": "LOC"})

    def entries(language):
        page = read(project, f"/projects/{project.id}/log/", language).content.decode()
        return " ".join(re.findall(r"<td>([^<]*)</td></tr>", page))

    assert "Role: Student → Reviewer; Left out: no → yes; Quota (characters): – → 5" in entries(
        "en"
    )
    assert "试验 → 甲, 乙" in entries("zh") and "90% → 85%" in entries("zh")
    assert not english_in(entries("zh"), [*LABELS, "first"])


def test_every_logged_field_and_every_kind_of_model_has_a_title():
    for shape in (
        serializers.ProjectSerializer,
        serializers.LabelSerializer,
        NeuralSettingsSerializer,
    ):
        assert {name for name, f in shape().fields.items() if not f.read_only} <= set(FIELD_TITLES)
    for name, kind in KINDS.items():
        assert model_title(name if kind.is_built_in else f"{name}-v3")


def test_the_libraries_reasons_for_a_refusal_are_translated():
    kinds = [*vars(fields).values(), *vars(exceptions).values(), *vars(validators).values()]
    messages = [
        message
        for kind in kinds
        if isinstance(kind, type)
        for message in (
            *getattr(kind, "default_error_messages", {}).values(),
            *filter(None, [getattr(kind, "default_detail", None)]),
        )
    ]
    assert len(messages) > 50
    with translation.override("zh-hans"):
        assert not [str(message) for message in messages if str(message).isascii()]


def test_a_schemes_labels_are_in_the_readers_language_beyond_the_desk(project):
    project.add(
        [{"text": "我去南京", "spans": [{"start": 2, "end": 4, "label": "LOC"}]}], role="seed"
    )
    for language, title in (("zh", "地名"), ("en", "LOC")):
        search, names = (
            project.api.client.get(f"/projects/{project.id}/{page}", HTTP_ACCEPT_LANGUAGE=language)
            for page in ("search/?text=南京", "names/")
        )
        assert f"南京<small>{title}</small>" in search.text
        assert f"<td>{title}</td>" in names.text
        assert f'<option value="LOC">{title}</option>' in names.text
