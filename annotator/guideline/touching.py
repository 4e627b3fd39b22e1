"""Finds the earlier work that a ruling touches, and what of it would be queued."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from annotator.annotation.models import Flag, Item, Purpose, Revision
from annotator.annotation.splits import EVALUATION, barred_fingerprints, in_use
from annotator.concordance.query import Hit, Line, Opinion, Query, Source
from annotator.concordance.queuing import MOST_QUEUED
from annotator.concordance.searching import all_hits
from annotator.guideline.differences import (
    Choices,
    Kind,
    Reason,
    difference,
    kind_without_example,
)
from annotator.guideline.examples import read_example
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import outer_spans, span_problem


class Finding(NamedTuple):
    """A sentence, with its first occurrence of each kind. Those that are ticked come first."""

    hits: dict[Kind, Hit]
    is_queued: bool

    @property
    def kind(self) -> Kind:
        return next(iter(self.hits))

    @property
    def hit(self) -> Hit:
        return self.hits[self.kind]


class Touched(NamedTuple):
    strings: list[str]
    findings: list[Finding]
    """In the seeds. They end one past the number that can be queued."""
    evaluation: list[Hit]
    """Those that would be queued, were they seeds."""

    @property
    def text(self) -> str:
        return "、".join(self.strings)

    @property
    def seed(self) -> list[Hit]:
        return [finding.hit for finding in self.findings if finding.is_queued]

    @property
    def kinds(self) -> dict[Kind, int]:
        """How many sentences have each."""
        counts = Counter(kind for finding in self.findings for kind in finding.hits)
        return dict(sorted(counts.items(), key=lambda each: (each[0].rank, -each[1], each[0].name)))


def touched_by(
    project: Project,
    *,
    text: str,
    example: str,
    questions: Collection[int] = (),
    choices: Choices = Choices(),  # noqa: B008
    version: int | None = None,
) -> Touched:
    """Sentences with human tags that hold the string, unless they tag it as the example does.

    Where the example does not show the string, work made under `version` or later is left out.
    """
    shown = read_example(example, project.label_names(with_archived=True))
    if problem := span_problem(shown.text, shown.spans, nested=project.nested):
        raise Refusal(problem)
    strings = [text] if text else _names_in(shown)

    def in_set(purpose: str) -> Iterator[tuple[Kind, Hit]]:
        for string in strings:
            for hit in all_hits(project, Query(text=string, source=Source.PERSON, set=purpose)):
                for opinion in hit.line.opinions:
                    own = hit._replace(spans=opinion.spans)
                    if string in shown.text:
                        if kind := difference(shown, own):
                            yield kind, own
                    elif not (version and _was_read_under(version, hit)):
                        yield kind_without_example(own), own

    barred, reprints = barred_fingerprints(project), []

    def in_seeds() -> Iterator[tuple[Kind, Hit]]:
        """A seed that repeats dev or test text is held back like that text."""
        for kind, hit in chain(_given_up(project, questions), in_set(Purpose.SEED)):
            if fingerprint(hit.line.text) in barred:
                reprints.append((kind, hit))
            else:
                yield kind, hit

    seed = _findings(in_seeds(), choices)
    evaluation = _findings(chain(*map(in_set, sorted(EVALUATION)), reprints), choices)
    return Touched(strings, seed, [finding.hit for finding in evaluation if finding.is_queued])


def _names_in(example: Record) -> list[str]:
    names = [example.text[span.start : span.end] for span in outer_spans(example.spans)]
    return list(dict.fromkeys(names or filter(None, [example.text])))


def _was_read_under(version: int, hit: Hit) -> bool:
    current = hit.line.item and hit.line.item.current
    was_read = current and current.kind != Revision.Kind.EDIT
    return bool(current and was_read and current.guideline_version >= version)


def _given_up(project: Project, questions: Collection[int]) -> Iterator[tuple[Kind, Hit]]:
    asked = project.questions.filter(
        pk__in=questions,
        assignment__item__status=Item.Status.SKIPPED,
        assignment__item__batch__purpose=Purpose.SEED,
        assignment__flags__reason=Flag.Reason.UNSURE,
    )
    of_sentence = "assignment__item__sentence"
    for question in in_use(project, asked, of_sentence).select_related(of_sentence):
        sentence = question.assignment.item.sentence
        line = Line(sentence.pk, sentence.block_id, sentence.text, [Opinion([])], Source.MODEL, ())
        yield Kind(Reason.GIVEN_UP), Hit(line, question.start, question.end, [])


def _findings(hits: Iterable[tuple[Kind, Hit]], choices: Choices) -> list[Finding]:
    by_sentence: dict[int, dict[Kind, Hit]] = {}
    queued = set()
    for kind, hit in hits:
        by_sentence.setdefault(hit.line.sentence_id, {}).setdefault(kind, hit)
        if choices.takes(hit.line.sentence_id, kind):
            queued.add(hit.line.sentence_id)
        if len(queued) > MOST_QUEUED:
            break

    def ticked_first(each: tuple[Kind, Hit]) -> bool:
        return not choices.takes_kind(each[0])

    return [
        Finding(dict(sorted(kinds.items(), key=ticked_first)), sentence_id in queued)
        for sentence_id, kinds in by_sentence.items()
    ]
