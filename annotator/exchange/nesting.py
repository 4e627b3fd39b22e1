"""What an import does with nested spans, and what it says of them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from annotator.common.files import in_home
from annotator.corpus.models import Upload
from annotator.projects.services import change_settings
from models_engine.formats.nesting import LAYERS, UNDECIDED
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport
from models_engine.messages import Message, Refusal

SWITCH = "switch"
NESTING_CHOICES = (SWITCH, *LAYERS)


def layer_to_read(upload: Upload) -> str | None:
    """None for all of them."""
    chosen = upload.options.get("nesting")
    if chosen in LAYERS:
        return chosen
    return None if upload.project.nested or chosen == SWITCH else UNDECIDED


def is_tagged_for_inner_spans(upload: Upload, options: ReadOptions) -> bool:
    """A file without a single inner span was made under flat rules, and is silent about them."""
    if options.nesting or upload.role == Upload.Role.CORPUS:
        return False
    report, lenient = ReadReport(), replace(options, skip_bad=True)
    with suppress(Refusal):
        for _ in read_records(
            in_home(upload.path), name=upload.name, options=lenient, report=report
        ):
            if report.inner_count:
                break
    return report.inner_count > 0


def switch_on_if_asked(upload: Upload) -> None:
    if upload.options.get("nesting") == SWITCH:
        change_settings(project=upload.project, user=upload.created_by, changes={"nested": True})


def findings(upload: Upload, report: ReadReport) -> dict[str, Any]:
    return {
        "inner_spans": report.inner_count,
        "enclosing_spans": report.enclosing_count,
        "choices": list(NESTING_CHOICES)
        if report.inner_count and not upload.project.nested
        else [],
    }


def offer(upload: Upload, report: ReadReport) -> list[Message]:
    """Unless there is nothing to choose, or the choice is made."""
    if not (report.inner_count and layer_to_read(upload) == UNDECIDED):
        return []
    return [
        Message(
            "The file has nested spans, and this project is flat. You can switch nested names on, "
            "keep the outer spans and lose %(inner)s, or keep the innermost and lose "
            "%(enclosing)s (in the API, “nesting”: “switch”, “outer” or “inner”).",
            inner=report.inner_count,
            enclosing=report.enclosing_count,
        )
    ]
