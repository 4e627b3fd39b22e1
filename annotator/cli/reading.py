"""The options of every command that reads files, and reading with them."""

from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import click

from annotator.cli.output import say
from models_engine.formats.nesting import LAYERS
from models_engine.formats.options import OFFSET_UNITS, SPAN_ENDS, ReadOptions
from models_engine.formats.reading import FORMATS, read_records
from models_engine.formats.report import ENCLOSING, NESTED, ReadReport
from models_engine.lexicon.labels import labels_typed
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

INPUT = click.Path(exists=True, path_type=Path)
_NOTES_SHOWN = 30


def label_pairs(
    context: click.Context, option: click.Parameter, pairs: list[str]
) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write OLD=NEW, or OLD= to drop a label")
    return {old.strip(): new.strip() for old, _, new in (pair.partition("=") for pair in pairs)}


def _names(context: click.Context, option: click.Parameter, listed: str | None) -> list[str] | None:
    return labels_typed(listed) if listed else None


def _tags(context: click.Context, option: click.Parameter, listed: str | None) -> list[str] | None:
    parts = (
        (listed or "").replace("，", ",").split("," if listed and {*",，"} & {*listed} else None)
    )
    return [part.strip() for part in parts if part.strip()] or None


_OPTIONS = {
    "format": click.option(
        "--from",
        "format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="The input's format, if it is not recognised.",
    ),
    "encoding": click.option("--encoding", help="The input's encoding, if it is not recognised."),
    "column": click.option("--column", help="The column or JSON key that holds the text."),
    "offset_unit": click.option(
        "--offset-unit",
        type=click.Choice(OFFSET_UNITS, case_sensitive=False),
        help="What offsets count. Spans drawn in doccano count utf-16.",
    ),
    "span_end": click.option(
        "--span-end",
        type=click.Choice(SPAN_ENDS, case_sensitive=False),
        help="Whether a span's end offset is part of it, if the file does not show that.",
    ),
    "label_map": click.option(
        "--map",
        "label_map",
        multiple=True,
        metavar="OLD=NEW",
        callback=label_pairs,
        help="Rename a label, or drop it with OLD=. May be repeated.",
    ),
    "labels": click.option(
        "--labels", metavar="A,B,…", callback=_names, help="Refuse any other label."
    ),
    "tag_names": click.option(
        "--tag-names", metavar="O,B-PER,…", callback=_tags, help="The names of integer tags."
    ),
    "nesting": click.option(
        "--nesting",
        type=click.Choice(LAYERS, case_sensitive=False),
        help="Of nested spans, read only the outermost or the innermost.",
    ),
    "join_lines": click.option("--join-lines", is_flag=True, help="Join hard-wrapped lines."),
    "chapters": click.option("--chapters", is_flag=True, help="Make each chapter a document."),
    "skip_bad": click.option(
        "--skip-bad", is_flag=True, help="Leave out bad records and spans, and list them."
    ),
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to the command as ``options: ReadOptions``."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        options = ReadOptions(**{name: arguments.pop(name) for name in _OPTIONS})
        command(options=options, **arguments)

    decorated: Callable[..., None] = with_options
    for option in reversed(_OPTIONS.values()):
        decorated = option(decorated)
    return decorated


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """The file's records. After the last, says what was put right or left out."""
    report = ReadReport()
    try:
        yield from read_records(path, options=options, report=report)
    except Refusal as refusal:
        if not (hint := _hint(report)):
            raise
        raise Refusal("%(first)s\n%(next)s", first=refusal.message, next=hint) from None
    # What was chosen and counted comes last, so that a long list does not push it out of sight.
    left_out = sorted(report.left_out, key=lambda span: span.kind not in (NESTED, ENCLOSING))
    spans = (span.message for span in left_out)
    for message in (*spans, *report.problems, *report.notes[:_NOTES_SHOWN], *report.summary()):
        say(message)
    if report.note_count > _NOTES_SHOWN:
        say(Message("Further notes: %(count)s.", count=report.note_count - _NOTES_SHOWN))
    if report.problem_count:
        say(Message("Problems whose records were left out: %(count)s.", count=report.problem_count))
    if report.looks_wrapped:
        say(_options_named(["--join-lines"]))


def _hint(report: ReadReport) -> Message | None:
    """The readers' messages are shown in the pages too, so they name no flags."""
    flags = [
        "--from text" if name == "format" else f"--{name.replace('_', '-')}"
        for name in sorted(report.questions)
    ] + ["--skip-bad"] * report.has_span_problems
    return _options_named(flags) if flags else None


def _options_named(flags: list[str]) -> Message:
    return Message("On the command line: %(options)s", options=", ".join(flags))
