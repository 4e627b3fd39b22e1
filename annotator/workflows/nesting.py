"""Switching nested names off, which must lose nobody's work."""

from annotator.annotation.fields import having
from annotator.annotation.models import Item, Revision
from annotator.annotation.settling import lock_item, settle
from annotator.annotation.tags import Place, Reading, TagReader
from annotator.common.bulk import chunks
from annotator.concordance.lines import with_tags
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.quality.adjudicating import lock_corpus
from models_engine.messages import Refusal
from models_engine.text.spans import (
    INNER,
    inner_spans,
    is_nested,
    outer_spans,
    spans_from_json,
    spans_to_json,
)


def refuse_if_in_use(project: Project) -> None:
    lock_corpus(project)
    if sentences := _nested_in_revisions(project) | _nested_by_fixes(project):
        raise Refusal(
            "Nested names cannot be switched off, as that would lose people's work. Sentences "
            "with nested names: %(count)s, such as “%(text)s”.",
            count=len(sentences),
            text=Sentence.objects.get(pk=min(sentences)).text[:40],
        )


def _nested_in_revisions(project: Project) -> set[int]:
    """Also in revisions that do not count now, since they are kept and may count again."""
    revisions = Revision.objects.filter(item__batch__project=project, withdrawn=False)
    rows = revisions.values_list("item__sentence", "spans").iterator()
    return {sentence_id for sentence_id, spans in rows if is_nested(spans_from_json(spans))}


def _nested_by_fixes(project: Project) -> set[int]:
    fixes = project.span_fixes.filter(exact=True, withdrawn=False).exclude(label="")
    found, reader = set(), TagReader(project)
    for ids in chunks(set(fixes.values_list("sentence", flat=True))):
        items = with_tags(Item.objects.filter(sentence__in=ids))
        readings = {i.sentence_id: Reading.of(i.current, i) for i in items if i.current}
        places = list(map(Place.of, Sentence.objects.filter(pk__in=ids).order_by("block")))
        tags = reader.read([(place, readings.get(place.id)) for place in places])
        for place, (spans, _, by_people, *_) in zip(places, tags, strict=True):
            if set(inner_spans(spans)) & set(by_people):
                found.add(place.id)
    return found


def follow_switching_off(project: Project) -> None:
    """Nobody is asked for inner spans any more, or shown them."""
    waiting = project.vacancies.filter(item__adds_labels=True).values_list("item", flat=True)
    for item in map(lock_item, sorted(set(waiting))):
        settle(project, item)
    unanswered = project.assignments.filter(having("labels", INNER), latest=None)
    for assignment in unanswered.only("shown", "labels"):
        unanswered.filter(pk=assignment.pk).update(
            shown=spans_to_json(outer_spans(spans_from_json(assignment.shown))),
            labels=assignment.labels - {INNER},
            hints=None,
        )
