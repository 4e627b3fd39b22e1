"""Words with their tags: Peking University's corpus, MSRA, LTP, LAC, THULAC, and our export."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise

from models_engine.formats import escapes, tag_sets, tags
from models_engine.formats.checking import USUAL_LABELS
from models_engine.formats.export import Export, Loss, plain_label
from models_engine.formats.plain import filled_lines
from models_engine.formats.segmenting import with_words
from models_engine.formats.source import Source
from models_engine.formats.tag_sets import PEKING, may_mark_a_name
from models_engine.formats.tags import WORD
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span

# By what stands between a word and its tag.
_TOKENS = {
    "/": re.compile(r"(\[?)(.+?)(?:\{[a-z]{1,6}\d\})?/([^/\[\]]+)(?:\](/?[^/\[\]]+))?"),
    "_": re.compile(r"()(.+)_([^_]+)()"),
    "#": re.compile(r"()(.+)#([^#]+)()"),
}
_USUAL_TAG = re.compile(r"[A-Za-z_]{1,20}\d?")
# HanLP prints a list of words as Java does.
_LISTED = r"(?:[^\s\[\]]+|.)/[a-z]\w*+"
_PRINTED_LIST = re.compile(rf"\[(?>{_LISTED}, )*+{_LISTED}\]")
_FURTHER_TAG = re.compile(r"(?<=.)[/_#][A-Za-z]{1,5}$")
_ADDRESS = re.compile(r"://|www\.")
_LINE_ID = re.compile(r"(\d{8}-\d\d-\d{3})-\d{3}(?:/m)?")
_PART_OF_SPEECH = re.compile(r"[a-z]{1,2}|/[a-z]{1,4}")
_SPECIAL = re.compile(rf"[\s\[\]{{{escapes.LOST_IN_READING}]|{escapes.LOOKS_ESCAPED}")
_DOUBLE_SURNAME = re.compile(
    "欧阳|歐陽|司马|司馬|司徒|上官|诸葛|諸葛|东方|東方|皇甫|尉迟|公孙|慕容|令狐|夏侯|端木|长孙|宇文"
    "|轩辕|南宫|西门|申屠|闻人|独孤|呼延|澹台|赫连|淳于|鲜于|钟离|万俟|濮阳|司空|太史"
)


def _tokens(line: str) -> list[str]:
    """White space before a slash is a word itself, not a gap."""
    if _PRINTED_LIST.fullmatch(line):
        return re.findall(rf"({_LISTED})(?:, |$)", line[1:-1])
    return re.findall(r"[\u3000\xa0]/[a-z]+(?!\S)|\S+", line)


def _sampled(source: Source, separator: str) -> list[str | None]:
    """The tag of each of the first tokens; None for one that has none."""
    tokens = [token[-200:] for line in source.sample[:1000] for token in _tokens(line)[:200]]
    found = (_TOKENS[separator].fullmatch(token) for token in tokens)
    return [m[3] if m and not _ADDRESS.search(m[0]) else None for m in found]


def _is_plausible(tag: str) -> bool:
    return bool(_USUAL_TAG.fullmatch(tag) or tags.is_tag(tag) or tag[-1] == "名")


def _separator(source: Source) -> str | None:
    for separator in _TOKENS:
        if separator not in "".join(source.sample[:20]):
            continue
        sample = _sampled(source, separator)
        found = [tag for tag in sample if tag and _is_plausible(tag)]
        is_long = len(found) > 3 and (separator == "/" or len(found) > 2 * len(source.sample))
        is_telling = is_long or any(tag in (WORD, "o") or may_mark_a_name(tag) for tag in found)
        if is_telling and len(found) > 0.7 * len(sample):
            return separator
    return None


def recognises(source: Source) -> bool:
    return _separator(source) is not None


class _Scheme:
    """What a file's tags mean, as its first lines show."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.separator = _separator(source) or "/"
        seen = Counter(filter(None, _sampled(source, self.separator)))
        self.tag_set = tag_sets.tag_set_of(seen)
        self._given = {*source.options.label_map, *(source.options.labels or ())} - {WORD}
        outside = seen["o"] + seen["O"]
        self.has_places = all(map(tags.is_tag, seen)) and any(map(tags.parse_tag, seen))
        # LTP gives the part of speech too: 南京/ns#S-Ns.
        self.has_two_tags = self.has_places and all(
            _FURTHER_TAG.search(token.rpartition(self.separator)[0])
            for line in source.sample[:50]
            for token in _tokens(line)
        )
        # MSRA's chunks are whole names, and what lies between them is not segmented.
        # In Peking University's tags, "o" is a rare part of speech.
        self.is_chunked = outside > 0 and (
            4 * outside > seen.total() or all(tag in "oO" or may_mark_a_name(tag) for tag in seen)
        )
        self.is_by_character = self.is_chunked and all(
            token.find(self.separator, 1) == 1
            for line in source.sample[:50]
            for token in _tokens(line)
        )
        self._labels: dict[str, str | None] = {}
        self.has_labels = not seen.keys() & tag_sets.TREEBANK or any(
            map(may_mark_a_name, seen.keys() - {"NR", "NT"})
        )
        sample = "\n".join(source.sample)
        self.splits_names = not self.is_chunked and bool(
            re.search(r"(?<!\S)\w/nr\s+\w+/nr", sample) or _LINE_ID.match(sample.lstrip())
        )
        if WORD not in seen and not self.has_places:
            self._say(seen)

    def label_of(self, tag: str) -> str | None:
        if tag not in self._labels:
            is_label = tag in self._given or tag_sets.is_spelled_out(tag) or self.is_chunked
            label = self.tag_set.labels.get(tag.lower(), tag if is_label else None)
            if len(self._labels) > 1000:
                self._labels.clear()
            self._labels[tag] = label if self.has_labels and tag not in "oO" else None
        return self._labels[tag]

    def _say(self, seen: Counter[str]) -> None:
        ordered = [tag for tag, _ in seen.most_common(60) if tag not in "oO"]
        names = [f"{tag} → {self.label_of(tag)}" for tag in ordered if self.label_of(tag)]
        if others := [tag for tag in ordered if not self.label_of(tag)]:
            message = Message(
                "Tags read as entities: %(names)s. Tags read as parts of speech: %(others)s. "
                "To make one of these an entity, map it to a label.",
                names=", ".join(names) or "-",
                others=" ".join(others),
            )
            self._source.note_once(message)


def read(source: Source) -> Iterator[Record]:
    scheme = _Scheme(source)
    for number, before, line in filled_lines(source.lines()):
        tokens, document = _tokens(line), source.name
        if line_id := _LINE_ID.fullmatch(tokens[0]):
            tokens, document = tokens[1:], f"{source.name}#{line_id[1]}"
        source.object_line = number
        try:
            text, words, compounds = _parse(tokens, scheme)
        except Refusal as refusal:
            source.problem(number, refusal.message)
            continue
        if text:
            spans = compounds + _single_entities(text, words, compounds, scheme, source)
            record = Record(text, spans, scheme.has_labels, document, before, line=number)
            record.words = None if scheme.is_chunked or scheme.has_places else words
            yield record


def _parse(tokens: list[str], scheme: _Scheme) -> tuple[str, list[Span], list[Span]]:
    """The text, its words with their tags, and the entities that are given in brackets."""
    pieces, words, end = [], [], 0
    compounds: list[Span] = []
    opened: list[int] = []
    pattern = _TOKENS[scheme.separator]
    for token in tokens:
        if not (match := pattern.fullmatch(token)):
            raise Refusal("“%(token)s” lacks a tag, such as /n or /ns.", token=token[:40])
        opens, word, tag, closing = match.groups()
        word = escapes.unescape(_FURTHER_TAG.sub("", word) if scheme.has_two_tags else word)
        start, end = end, end + len(word)
        pieces.append(word)
        words.append(Span(start, end, tag))
        if opens:
            opened.append(start)
        if closing:
            if not opened:
                raise Refusal("“%(token)s” closes a bracket that was not opened.", token=token[:40])
            first, name = opened.pop(), closing.removeprefix("/")
            if scheme.label_of(name) or not _PART_OF_SPEECH.fullmatch(closing):
                compounds.append(Span(first, end, scheme.label_of(name) or name))
    if opened:
        raise Refusal("A bracket “[” is never closed by a tag such as “]nt”.")
    return "".join(pieces), words, compounds


def _single_entities(
    text: str, words: list[Span], compounds: list[Span], scheme: _Scheme, source: Source
) -> list[Span]:
    if scheme.has_places:
        return [
            Span(words[first].start, words[last].end, PEKING.labels.get(label, label))
            for first, last, label, *_ in tags.entities([tags.parse_tag(w.label) for w in words])
        ]
    if scheme.is_by_character:
        runs = (list(run) for _, run in groupby(words, lambda word: word.label))
        labelled_runs = ((run, scheme.label_of(run[0].label)) for run in runs)
        return [Span(run[0].start, run[-1].end, label) for run, label in labelled_runs if label]
    edges = sorted({edge for span in compounds for edge in span[:2]})
    spans: list[Span] = []
    for (is_name_part, _), group in groupby(
        words, lambda word: (word.label.lower() in PEKING.signs, bisect_right(edges, word.start))
    ):
        run = list(group)
        if is_name_part and scheme.has_labels and not scheme.is_chunked:
            spans += _person_names(text, run, scheme.splits_names)
        else:
            labelled = ((word, scheme.label_of(word.label)) for word in run)
            spans += [word._replace(label=label) for word, label in labelled if label]
    # The parts of [江/nr 泽民/nr]nr or [南京/ns]nt only spell the bracketed name out.
    spans = [span for span in spans if not any(_spells(span, whole) for whole in compounds)]
    if scheme.is_chunked and any(
        left.end == right.start and left.label == right.label for left, right in pairwise(spans)
    ):
        message = Message("Neighbouring words with the same label are read as separate entities.")
        source.tally(source.object_line, message)
    return spans


def _spells(part: Span, whole: Span) -> bool:
    return part[:2] == whole[:2] or (whole.covers(part) and part.label == whole.label == "PER")


def _person_names(text: str, run: list[Span], splits_names: bool) -> Iterator[Span]:
    """Joins each surname to its given name, in what may be a long list without commas."""
    index = 0
    while index < len(run):
        first = last = run[index]
        if index + 1 < len(run):
            second = run[index + 1]
            surname, given = text[first.start : first.end], text[second.start : second.end]
            is_chinese = len(given) <= 2 and (
                len(surname) == 1 or _DOUBLE_SURNAME.fullmatch(surname)
            )
            is_japanese = splits_names and len(run) == 2 and len(surname) == 2 and len(given) <= 3
            if is_chinese or is_japanese or (first.label, second.label) == ("nrf", "nrg"):
                last, index = second, index + 1
        yield Span(first.start, last.end, "PER")
        index += 1


def _spelled(label: str) -> str:
    label = plain_label(label)
    is_tag = _PART_OF_SPEECH.fullmatch(label) or label.lower() in PEKING.labels
    return f"{label}_" if is_tag else label


def write(records: Iterable[Record], export: Export) -> None:
    """An entity is one word: 南京/LOC, or with other labels [教授/word]TITLE."""
    for record in with_words(export.keeping(export.fully_tagged(records), Loss.WORDS)):
        if not record.text:
            export.lose(Loss.EMPTY_TEXT)
            continue
        entities = {span.start: span for span in export.respelled(record.spans, _spelled)}
        types = {(word.start, word.end): word.label for word in record.words or ()}
        cuts = {0, len(record.text)}.union(*types)
        for span in entities.values():
            cuts.difference_update(range(span.start, span.end))
        cuts.update(edge for span in entities.values() for edge in span[:2])
        tokens = []
        for start, end in pairwise(sorted(cuts)):
            word = escapes.escape(record.text[start:end], _SPECIAL)
            if start not in entities:
                tokens.append(f"{word}/{_type_of_other_word(types.get((start, end), WORD))}")
            elif (label := entities[start].label) in USUAL_LABELS:
                tokens.append(f"{word}/{label}")
            else:
                tokens.append(f"[{word}/{WORD}]{label}")
        line = " ".join(tokens)
        export.losses[Loss.ESCAPED] += "<U+" in line
        export.write(line + "\n")


@lru_cache(maxsize=1000)
def _type_of_other_word(tag: str) -> str:
    """What the segmenter took for a name and the corpus does not is an ordinary word."""
    is_safe = _USUAL_TAG.fullmatch(tag) and not may_mark_a_name(tag) and tag.lower() != "o"
    return tag if is_safe else WORD
