"""The values of a JSON file, one at a time: JSON lines, one long array, or indented objects."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from models_engine.formats.limits import MAX_LINE_CHARACTERS
from models_engine.formats.plain import filled_lines
from models_engine.formats.source import Source
from models_engine.messages import Message

_OPENING = re.compile(r'\s*(?:\{\s*["}]|\{\'\w+\':|\[\s*(?:\{|\[\s*\[?)\s*"|\[\s*\]\s*$)')
_ARRAY_OF_STRINGS = re.compile(r'\s*\[\s*"')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
# A tab or a line break typed inside a string is harmless.
_DECODER = json.JSONDecoder(strict=False)
_UNREADABLE = (ValueError, RecursionError)
# NumPy leaves out the commas, and Python would then run the strings together.
_ARRAY_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++"""
_ARRAY = re.compile(rf"\[(?:\s*+(?:{_ARRAY_ITEM}))*+\s*\]")
_LONGEST_LITERAL = 200_000


def recognises(source: Source) -> bool:
    start = "\n".join(source.sample)
    if _OPENING.match(start):
        return True
    # A file that is broken at its start must not pass for prose.
    lines = [line for line in source.sample if line.strip()]
    if 2 * sum(line.startswith('{"') for line in lines) > len(lines):
        return True
    named = source.suffix in (".json", ".jsonl", ".ndjson")
    return named and bool(
        _ARRAY_OF_STRINGS.match(start) or re.search(r'^[ \t]*\{|"\s*:', start, re.M)
    )


def read(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value after the number of the line on which it starts."""
    first, *rest = [line for line in source.sample if line.strip()][:20] or [""]
    is_indented = not _is_whole(first) and rest and not any(map(_is_whole, rest))
    return _scan(source) if first.lstrip().startswith("[") or is_indented else _lines(source)


def literal(text: str) -> Any:
    """A value in JSON, or as Python or NumPy prints it. Raises ValueError if it is neither."""
    try:
        return _DECODER.decode(text)
    except _UNREADABLE:
        if len(text) > _LONGEST_LITERAL:
            raise ValueError(text[:20]) from None
    if _ARRAY.fullmatch(text):
        text = f"[{','.join(re.findall(_ARRAY_ITEM, text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise ValueError(text[:20]) from error


def _is_whole(line: str) -> bool:
    return line.startswith("{") and line.rstrip(", \t").endswith("}")


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, _, line in filled_lines(source.lines()):
        try:
            line = line.strip().removesuffix(",")
            value = literal(line) if line.startswith("{'") else _whole_value(line)
        except _UNREADABLE as error:
            source.problem(number, _not_json(error))
        else:
            yield number, value


def _whole_value(line: str) -> Any:
    """As `decode`, which takes half as long again to look for white space around the value."""
    value, end = _DECODER.raw_decode(line)
    return value if end == len(line) else _DECODER.decode(line)


def _scan(source: Source) -> Iterator[tuple[int, Any]]:
    """Holds little more than one value in memory, however long the array around it is."""
    chunks = source.chunks()
    text, at, line, in_array = "", 0, 1, False

    def read_more() -> bool:
        nonlocal text, at
        pieces, wanted = [text[at:]], len(text) - at
        for chunk in chunks:
            pieces.append(chunk)
            wanted -= len(chunk)
            if wanted < 0:
                break
        text, at = "".join(pieces), 0
        return len(text) > len(pieces[0])

    while True:
        start = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        if at == len(text):
            if not read_more():
                break
        elif text[at] == ("]" if in_array else "["):
            in_array, at = not in_array, at + 1
        else:
            try:
                value, end = _DECODER.raw_decode(text, at)
            except _UNREADABLE as error:
                failed_at = getattr(error, "pos", at)
                may_go_on = failed_at > len(text) - 20 or "Unterminated" in str(error)
                failed_line = line + text.count("\n", at, failed_at)
                if may_go_on and len(text) - at > MAX_LINE_CHARACTERS:
                    raise source.too_long(line) from None
                if may_go_on and read_more():
                    continue
                raise source.refusal(failed_line, _not_json(error)) from None
            yield line, value
            line, at = line + text.count("\n", at, end), end
    if in_array:
        raise source.refusal(line, Message("The file is cut off: its list has no closing “]”."))


def _not_json(error: Exception) -> Message:
    return Message(
        "This is not valid JSON (%(reason)s). It may be cut off, or lack a quote or a comma.",
        reason=getattr(error, "msg", type(error).__name__).removesuffix(" at"),
    )
