"""What the desk highlights: a model's guesses, then lists and patterns, then remembered names.

This is an aid at the desk alone. Search and export keep to `tags`, until a run has learnt the same.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from django.db import transaction

from annotator.annotation.desk_model import DESK, desk_tagger, is_wanted
from annotator.annotation.lessons import experience_of
from annotator.annotation.models import Assignment, DeskModel, Item, Purpose, SpanFix
from annotator.annotation.tags import fixes_by_sentence, with_fixes
from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import whole_id
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.listed import listed_spans
from annotator.tagging.selectors import SUGGESTION, LayerReader, highlighting_of
from models_engine.lexicon.overlaying import laid_over
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.method.desk_model import worth_showing
from models_engine.scoring.checked import checked_spans
from models_engine.tagger import Tagger
from models_engine.text.spans import INNER, Span, spans_from_json, spans_to_json

LISTS = "lists"
Guesses = dict[str, list[Span]]
"""By highlighter: the one that the live layer has for the sentence, and perhaps `DESK`."""
_RENEWED = ("shown", "shown_source", "guessed", "guesses", "guessed_by", "hints")


def may_remember(item: Item) -> bool:
    """Not where answers are meant to be independent of each other."""
    return item.batch.purpose == Purpose.SEED and item.copies == 1 and not item.blind


class Highlighters:
    """Those of a project, as they stand and have fared at this moment."""

    def __init__(self, project: Project) -> None:
        highlighting = highlighting_of(project)
        self.layer, self.in_force = highlighting.layer, project.in_force()
        self.layer.project = project
        self.memory, self._record = experience_of(project, self.in_force)
        self.verdict = cache(self._record.verdict)
        self._better = cache(self._record.better)
        models = DeskModel.objects.filter(project=project)
        self.desk_model = models.first() if is_wanted(project, highlighting) else None

    @cached_property
    def desk(self) -> Tagger | None:
        return desk_tagger(self.desk_model) if self.desk_model else None

    @cached_property
    def stamp(self) -> str:
        """Changes when a model does."""
        desk = self.desk_model.digest[:16] if self.desk_model and self.desk else ""
        return f"{self.layer.pk} {self.layer.sources[0]} {desk}"

    def ask(self, sentences: Sequence[Sentence]) -> list[Guesses]:
        if not sentences:
            return []
        reader = LayerReader(self.layer)
        found = [reader.tags(sentence.block_id, sentence.slot) for sentence in sentences]
        asked = [{source: spans} for spans, source in found]
        if self.desk:
            analyses = self.desk.analyse([sentence.text for sentence in sentences])
            for guesses, analysis in zip(asked, analyses, strict=True):
                guesses[DESK] = worth_showing(analysis)
        return asked

    def in_place_of(self, source: str) -> str:
        """The desk's model, or that source of the live layer, whichever should be shown."""
        if not self.desk:
            return source
        live = self.layer.version
        # It has the newest corrections, but no teacher, and knows less than a slow model does.
        is_like_it = source == FIRST_HIGHLIGHTER or (
            live is not None and source == live.name and not live.is_taught
        )
        return self._better(DESK, source) if is_like_it else self._better(source, DESK)

    def best(self, guesses: Guesses) -> tuple[list[Span], str]:
        source = self.in_place_of(next(name for name in guesses if name not in (DESK, LISTS)))
        return self.switched_on(guesses[source], source), source

    def unread(self, sentences: Sequence[Sentence]) -> list[tuple[list[Span], str]]:
        """A model's spans and its name, as if nobody had read the sentences."""
        fixes = fixes_by_sentence(SpanFix.objects.filter(sentence__in=sentences))
        found = zip(sentences, map(self.best, self.ask(sentences)), strict=True)
        return [(with_fixes(spans, fixes.get(s.pk, ())), source) for s, (spans, source) in found]

    def switched_on(self, spans: Sequence[Span], source: str) -> list[Span]:
        allowed = filter(self.verdict(source).allows, spans)
        kept = [span for span in allowed if span.label in self.in_force]
        return checked_spans(kept, {INNER} - self.in_force)


def highlight_status(project: Project) -> dict[str, Any]:
    highlighters = Highlighters(project)
    model = highlighters.desk_model if highlighters.desk else None
    shown = dict.fromkeys(map(highlighters.in_place_of, highlighters.layer.sources))
    return {
        "highlighter": next(iter(shown)),
        "desk_sentences": model and model.sentences,
        "desk_trained_at": model and model.trained_at,
        "switched_off": [
            {"highlighter": source, "label": label, "edits_lost": edits}
            for source in (*shown, SUGGESTION, LISTS)
            for label, edits in sorted(highlighters.verdict(source).switched_off.items())
        ],
    }


def renew_highlights(project: Project, work: Sequence[Assignment]) -> None:
    """Brings open assignments up to date, and saves those that change."""
    work = [assignment for assignment in work if assignment.guessed is not None]
    in_sentences = SpanFix.objects.filter(sentence__in=[each.item.sentence_id for each in work])
    last_fixes = dict(in_sentences.values_list("sentence", "pk"))
    # What was shown before a fix must stay known, to tell who never saw it.
    work = [each for each in work if last_fixes.get(each.item.sentence_id, 0) <= each.last_fix]
    if not work:
        return
    highlighters, before = Highlighters(project), list(map(_renewed_fields, work))
    fixes = fixes_by_sentence(in_sentences) if last_fixes else {}
    sentences = [assignment.item.sentence for assignment in work]
    listed, documents = listed_spans(project, [s.text for s in sentences]), _documents(sentences)
    for assignment, sentence, guesses, names in zip(
        work, sentences, _guesses(highlighters, work), listed, strict=True
    ):
        spans, assignment.shown_source = highlighters.best(guesses)
        if added := _beyond(spans, names):
            guesses[LISTS] = added
            spans = laid_over(spans, highlighters.switched_on(added, LISTS))
        assignment.guesses = {name: spans_to_json(each) for name, each in guesses.items()}
        assignment.guessed = spans_to_json(spans)
        if may_remember(assignment.item):
            spans = highlighters.memory.over(sentence.text, spans, documents[sentence.document_id])
        unasked = naming.active().never_reshaped(highlighters.in_force - assignment.labels)
        spans = checked_spans(spans, unasked)
        shown = spans_to_json(with_fixes(spans, fixes.get(sentence.pk, ())))
        if (shown, highlighters.stamp) != (assignment.shown, assignment.guessed_by):
            assignment.shown, assignment.guessed_by = shown, highlighters.stamp
            assignment.hints = None
    _save(project, work, before)


def _guesses(highlighters: Highlighters, work: Sequence[Assignment]) -> list[Guesses]:
    """The stored ones, unless a model has changed, or a slow one may have caught up."""
    layer = highlighters.layer
    stale = [
        each
        for each in work
        if each.guessed_by != highlighters.stamp
        or (layer.overlays and layer.sources[0] not in each.guesses)
    ]
    asked = dict(zip(stale, highlighters.ask([each.item.sentence for each in stale]), strict=True))
    return [
        asked.get(each)
        or {name: spans_from_json(spans) for name, spans in each.guesses.items() if name != LISTS}
        for each in work
    ]


def _beyond(guessed: Sequence[Span], listed: Sequence[Span]) -> list[Span]:
    """What the lists and patterns would add."""
    known = {span.key for span in guessed}
    return [span for span in laid_over(guessed, listed) if span.key not in known]


def _documents(sentences: Sequence[Sentence]) -> dict[int, int]:
    parts = Document.objects.filter(pk__in={sentence.document_id for sentence in sentences})
    return dict(parts.values_list("pk", whole_id()))


def _renewed_fields(assignment: Assignment) -> dict[str, Any]:
    return {name: getattr(assignment, name) for name in _RENEWED}


def _save(project: Project, work: Sequence[Assignment], before: list[dict[str, Any]]) -> None:
    changed = [
        (assignment.pk, now)
        for assignment, old in zip(work, before, strict=True)
        if (now := _renewed_fields(assignment)) != old
    ]
    if changed:
        still_open = project.assignments.filter(state=Assignment.State.OPEN)
        with transaction.atomic():
            for pk, fields in changed:
                still_open.filter(pk=pk).update(**fields)
