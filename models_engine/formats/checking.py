"""The checks and the label mapping that every record passes, whatever its format."""

import math
import re
import unicodedata
from typing import Any

from models_engine.formats.bad_spans import Fault, fault_of, flatten, sentences_touched, sort_out
from models_engine.formats.limits import MAX_LABEL_CHARACTERS, MAX_LABELS, MAX_METADATA_DEPTH
from models_engine.formats.nesting import UNDECIDED
from models_engine.formats.options import ReadOptions
from models_engine.formats.report import NESTED, ReadReport
from models_engine.formats.source import Source
from models_engine.lexicon.labels import label_spelling
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order, inner_spans, innermost_spans, span_problem
from models_engine.text.wrapping import unwrap

USUAL_LABELS = ("PER", "LOC", "ORG")
_NESTED_BY_DESIGN = 10
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Checker:
    def __init__(self, options: ReadOptions, report: ReadReport) -> None:
        self._options = options
        self._report = report
        self._known = USUAL_LABELS if options.labels is None else options.labels
        self._mapping: dict[str, str] = {}
        self._encoding = ""
        self._slips: list[tuple[str, int, Message]] = []

    def passes(self, record: Record, source: Source) -> bool:
        """Maps the record's labels and orders its spans, or reports why it cannot be used."""
        self._encoding = source.reading.encoding
        try:
            self._check_characters(record.text)
            self._check_characters((record.document or "") + record.source_file)
            if record.unchecked_labels:
                record.unchecked_labels = self._wanted(record.unchecked_labels)
            if record.words:
                self._check_characters("".join({word.label for word in record.words}))
            if record.meta:
                record.meta = self._storable(record.meta)
            if record.provenance:
                record.provenance = self._storable(record.provenance)
            faults = self._sort_spans(record, source) if record.spans else []
            if self._options.join_lines and "\n" in record.text:
                faults = _unwrapped(record, faults)
            if faults:
                self._charge(record, faults, source)
        except Refusal as refusal:
            self._report.add_problem(record.file, record.line, refusal.message)
            return False
        return True

    def _sort_spans(self, record: Record, source: Source) -> list[Fault]:
        """Leaves the record its sound spans, and returns what is wrong with the others."""
        counts = self._report.label_counts
        if self._are_in_order(record.spans, len(record.text)):
            for span in record.spans:
                counts[span.label] += 1
            return []
        unplaced = [span for span in record.spans if not span.label and fault_of(span)]
        if unplaced:
            record.spans = [span for span in record.spans if span.label or not fault_of(span)]
        for span in record.spans:
            if span.label not in self._mapping:
                self._learn(span.label)
            counts[span.label] += 1
        spans: dict[tuple[int, int, str], Span] = {}
        for span in record.spans:
            if label := self._mapping[span.label]:
                span = span if label == span.label else span._replace(label=label)
                if type(span) is not Span:
                    if fault_of(span):
                        unplaced.append(span)
                        continue
                    span = span.with_extra(self._storable(dict(span.extra)))
                # The same span given twice says nothing new, and is no overlap.
                if spans.setdefault((span.start, span.end, label), span) is not span:
                    source.tally(record.line, Message("A span is given twice, and is read once."))
        text, labels, lines = record.text, self._options.labels, source.span_lines
        record.spans = in_text_order(spans.values())
        if not unplaced and not span_problem(text, record.spans, labels):
            return []
        if not self._options.skip_bad:
            for span in record.spans:
                if not self._is_allowed(span.label):
                    record.line = lines.get(span[:2], record.line)
                    raise Refusal(span_problem(text, [span], labels) or "")
        record.spans, faults = sort_out(text, [*spans.values(), *unplaced], labels, lines)
        if not (inner := len(inner_spans(record.spans))):
            return faults
        self._report.inner_count += inner
        self._report.enclosing_count += len(record.spans) - len(innermost_spans(record.spans))
        layer = self._options.nesting
        return flatten(record, layer, faults, lines) if layer else faults

    def _are_in_order(self, spans: list[Span], length: int) -> bool:
        """Whether there is nothing to map, sort or leave out, as in nearly every record."""
        previous_end, kept = 0, self._report.label_mapping
        for span in spans:
            start, end, label, _ = span
            if type(span) is not Span or not label or kept.get(label) != label:
                return False
            if not previous_end <= start < end <= length:
                return False
            previous_end = end
        return True

    def _charge(self, record: Record, faults: list[Fault], source: Source) -> None:
        """A lost span costs its sentence. If that is the whole record, the user has to agree."""
        whole = ((0, len(record.text)),)
        lost = [(fault.start, fault.end) for fault in faults if not fault.is_of_another_layer]
        # Where most offsets are wrong, the others cannot be trusted either.
        if len(lost) > max(len(record.spans), 2):
            lost = list(whole)
        partial = sentences_touched(record, lost) if lost else ()
        if not record.text or (partial == whole and not self._options.skip_bad):
            first = min(faults, key=lambda fault: fault.is_of_another_layer)
            record.line = first.line or record.line
            self._report.has_span_problems = not self._options.skip_bad
            raise Refusal(first.reason)
        # Among tagged words, a name inside a bracketed one is the rule.
        may_be_slip = self._nests_seldom() and source.reading.format != "words"
        if may_be_slip and sentences_touched(record, [(0, 1)]) == whole:
            self._slips.append((record.file, faults[0].line or record.line, faults[0].reason))
        for fault in faults:
            self._report.leave_out(fault.kind, record.file, fault.line or record.line, fault.reason)
        if lost:
            record.partial = sentences_touched(record, [*lost, *record.partial])
            self._report.partial_count += len(record.partial)

    def _nests_seldom(self) -> bool:
        is_undecided = self._options.nesting == UNDECIDED and not self._options.skip_bad
        return is_undecided and self._report.left_out_counts[NESTED] < _NESTED_BY_DESIGN

    def finish(self) -> None:
        """A few nested spans in records of one sentence may be slips, so the user has to agree."""
        for slip in self._slips if self._nests_seldom() else ():
            self._report.add_problem(*slip)

    def _learn(self, found: str) -> None:
        self._check_characters(found)
        if not 0 < len(found.strip()) <= MAX_LABEL_CHARACTERS:
            raise Refusal(
                "A label must have from 1 to %(limit)s characters.", limit=MAX_LABEL_CHARACTERS
            )
        if len(self._mapping) >= MAX_LABELS:
            raise Refusal("A file may use %(limit)s different labels.", limit=MAX_LABELS)
        label_map = self._options.label_map
        label = _spelled_as_in(list(label_map), found.strip())
        label = _spelled_as_in(list(self._known), label_map.get(found, label_map.get(label, label)))
        self._mapping[found] = label
        if not label or self._is_allowed(label):
            self._report.label_mapping[found] = label

    def _is_allowed(self, label: str) -> bool:
        return self._options.labels is None or label in self._known

    def _wanted(self, labels: frozenset[str]) -> frozenset[str]:
        for label in labels.difference(self._mapping):
            self._learn(label)
        mapped = (self._mapping[label] for label in labels)
        return frozenset(label for label in mapped if label and self._is_allowed(label))

    def _storable(self, value: Any, depth: int = 0) -> Any:
        """The value, with None for the NaN by which pandas and others mean "no value"."""
        if isinstance(value, str):
            self._check_characters(value)
        elif isinstance(value, float) and not math.isfinite(value):
            return None
        elif depth > MAX_METADATA_DEPTH:
            raise Refusal(
                "The metadata is nested more than %(limit)s levels deep.", limit=MAX_METADATA_DEPTH
            )
        elif isinstance(value, dict):
            return {self._storable(k): self._storable(v, depth + 1) for k, v in value.items()}
        elif isinstance(value, list):
            return [self._storable(item, depth + 1) for item in value]
        return value

    def _check_characters(self, text: str) -> None:
        if not (found := _UNSTORABLE.search(text)):
            return
        if found[0] == "\x00":
            raise Refusal(
                "There is a NUL character here, which text cannot hold. "
                "Remove it, or choose the file's real encoding."
            )
        raise Refusal(
            "There is a broken character here, or one that is not %(encoding)s. "
            "Repair it, or choose the file's real encoding.",
            encoding=self._encoding or "Unicode",
        )


def _unwrapped(record: Record, faults: list[Fault]) -> list[Fault]:
    moved = unwrap(record)
    return [fault._replace(start=moved(fault.start), end=moved(fault.end)) for fault in faults]


def _spelled_as_in(names: list[str], label: str) -> str:
    """The name that differs from the label in spelling at most, or else the label.

    That is in letter case, in width, or in “_” for a space, which many formats cannot hold.
    """
    if label in names:
        return label
    return next((name for name in names if _folded(name) == _folded(label)), label)


def _folded(label: str) -> str:
    return label_spelling(unicodedata.normalize("NFKC", label))
