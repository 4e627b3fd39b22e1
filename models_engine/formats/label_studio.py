"""Label Studio's tasks: the full JSON export, and the flat JSON-MIN and CSV ones."""

import re
from collections.abc import Iterable
from typing import Any

from models_engine.formats import json_fields, jsonl, span_shapes
from models_engine.formats.anchoring import Claim
from models_engine.formats.drafts import Draft
from models_engine.formats.export import DETAILS, Export, Loss, to_json
from models_engine.formats.json_fields import as_list, as_object
from models_engine.formats.options import EXCLUDED
from models_engine.formats.source import Source
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span

_BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")
_IN_MARKUP = ("hypertextlabels", "htmllabels", "paragraphlabels")
_LABEL_KEYS = ("labels", "taxonomy", *_IN_MARKUP)
_ADDRESS = re.compile(
    r"/(?:storage-)?data/.*|(?:https?|s3|gs|azure-blob|file)://[!-~]*|(?:[!-~]*/.*|[!-~]+)\.txt"
)


def _is_region(value: Any) -> bool:
    return isinstance(value, dict) and "start" in value and any(key in value for key in _LABEL_KEYS)


def _holds_regions(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _is_region(value[0])


def is_task(fields: dict[str, Any]) -> bool:
    data = fields.get("data")
    return (
        isinstance(data, dict)
        and "text" not in fields
        and any(type(v) is str for v in data.values())
    )


def recognises(fields: dict[str, Any]) -> bool:
    is_flat = "annotation_id" in fields and "lead_time" in fields
    is_answer = "task" in fields and is_task(
        fields["task"] if isinstance(fields["task"], dict) else {}
    )
    return is_task(fields) or is_flat or is_answer or any(map(_holds_regions, fields.values()))


def draft(fields: dict[str, Any], source: Source) -> Draft:
    if isinstance(fields.get("task"), dict) and "result" in fields:
        # Cloud storage gets a file for each annotation, with its task inside.
        fields = fields["task"] | {"annotations": [fields]}
    record, claims = (_from_task if is_task(fields) else _from_flat)(fields, source)
    return Draft(record, claims, end=EXCLUDED, is_defined=True)


def _take_text(fields: dict[str, Any], source: Source) -> str:
    if not source.options.column and not json_fields.text_key(fields, source):
        # Each project names its own text, as in <Text value="$news">.
        chinese = [
            key for key, value in fields.items() if type(value) is str and not value.isascii()
        ]
        if len(chinese) == 1:
            fields["text"] = fields.pop(chinese[0])
    text = json_fields.take_text(fields, source)
    if _ADDRESS.fullmatch(text[:2000]):
        raise Refusal(
            "This task holds only the address of its text, “%(address)s”. Put the text itself in "
            "its place, or import it into Label Studio as a list of tasks and export again.",
            address=text,
        )
    return text


def _from_flat(fields: dict[str, Any], source: Source) -> tuple[Record, list[Claim]]:
    keys = [key for key, value in fields.items() if _holds_regions(value) or value == []]
    regions = [region for key in keys for region in fields.pop(key)]
    # A task without entities has no "label" at all; one that is left holds something else.
    annotated = bool(keys or (fields.get("annotation_id") and "label" not in fields))
    for key in _BOOKKEEPING:
        fields.pop(key, None)
    record = jsonl.with_details(Record(_take_text(fields, source), [], annotated), fields)
    record.annotated |= bool(regions)
    if annotated:
        _set_tagger(record, "person")
    return record, _claims(regions)


def _from_task(task: dict[str, Any], source: Source) -> tuple[Record, list[Claim]]:
    data = task["data"]
    text = _take_text(data, source)
    given = _objects(task, "annotations") or _objects(task, "completions")
    annotations = [one for one in given if not (one.get("was_cancelled") or one.get("skipped"))]
    if len(annotations) < len(given):
        source.tally(source.object_line, Message("A cancelled annotation is passed over."))
    if task.get("drafts") and not annotations:
        source.tally(source.object_line, Message("A draft that was not submitted is passed over."))
    answers = annotations or _objects(task, "predictions")
    answers.sort(key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")))
    readings = [_claims(_regions(answer, source)) for answer in answers]
    if len({frozenset(claim[:3] for claim in claims) for claims in readings}) > 1:
        message = Message(
            "The answers to “%(text)s” differ. The ground truth, or else the latest, is used.",
            text=text[:20],
        )
        source.note(source.object_line, message)
    record = jsonl.with_details(Record(text, [], bool(answers)), data)
    if answers:
        record.annotated = True
        _set_tagger(record, "person" if annotations else "model")
    return record, readings[-1] if answers else []


def _set_tagger(record: Record, tagged_by: str) -> None:
    """What our export said of the tags no longer holds once somebody else has given them."""
    if record.provenance.get("tagged_by", tagged_by) != tagged_by:
        record.provenance = {key: value for key, value in record.provenance.items() if key == "set"}
    record.provenance["tagged_by"] = tagged_by


def _objects(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """An export may list predictions by their numbers alone."""
    return [item for item in as_list(fields.get(key) or [], key) if isinstance(item, dict)]


def _regions(answer: dict[str, Any], source: Source) -> list[dict[str, Any]]:
    """Leaves out relations, choices and other results that give no text a label."""
    results = _objects(answer, "result")
    values = [as_object(result.get("value") or {}, "value") for result in results]
    labelled = {
        (str(v["start"]), str(v.get("end"))) for v in values if _is_region(v) and "labels" in v
    }
    regions = []
    for result, value in zip(results, values, strict=True):
        # Beside labels, a taxonomy on the same text only refines them.
        refines = (
            "labels" not in value and (str(value.get("start")), str(value.get("end"))) in labelled
        )
        if _is_region(value) and not refines:
            regions.append(value | {"score": result.get("score")})
        else:
            kind = str(result.get("type") or next(iter(value), "?"))
            message = Message("Results of the type “%(type)s” are passed over.", type=kind)
            source.tally(source.object_line, message, kind=kind)
    return regions


def _claims(regions: list[Any]) -> list[Claim]:
    claims = []
    for region in regions:
        if any(key in as_object(region, "value") for key in _IN_MARKUP):
            raise Refusal(
                "These spans count within HTML or a dialogue's turns, and cannot be placed. "
                "Export a project that shows its text with <Text> and tags it with <Labels>."
            )
        labels = region.get("labels")
        if labels is None:
            paths = as_list(region.get("taxonomy"), "taxonomy")
            labels = [path[-1] if isinstance(path, list) and path else path for path in paths]
        item = {key: region.get(key) for key in ("start", "end", "text", "score")}
        claims += span_shapes.claims_of_object(item | {"label": as_list(labels, "labels")})
    return claims


def write(records: Iterable[Record], export: Export) -> None:
    """A model's tags become predictions, and all others annotations."""
    separator = "[\n"
    for record in export.keeping(records, *DETAILS, Loss.CONFIDENCE):
        task: dict[str, Any] = {"data": {"text": record.text} | jsonl.details(record)}
        results = [_result(record.text, span, number) for number, span in enumerate(record.spans)]
        if record.provenance.get("tagged_by") == "model":
            version = str(record.provenance.get("source") or "zhuanming")
            task["predictions"] = [{"model_version": version, "result": results}]
        elif record.annotated:
            task["annotations"] = [{"result": results}]
        export.write(separator + to_json(task))
        separator = ",\n"
    export.write("\n]\n" if separator == ",\n" else "[]\n")


def _result(text: str, span: Span, number: int) -> dict[str, Any]:
    """Label Studio takes results with one id for one region."""
    start, end, label, confidence = span
    value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
    result = {"id": f"s{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    score = {} if confidence is None else {"score": round(confidence, 3)}
    return result | {"value": value} | score
