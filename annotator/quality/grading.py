"""Measures answers against each other and against adjudications, whenever revisions change.

The results are stored, and added to the tallies that pages read.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from annotator.annotation import tallies
from annotator.annotation.models import Assignment, Item, Revision
from annotator.annotation.opinions import opinions
from annotator.annotation.settling import History, settle
from annotator.annotation.tallies import Tallies
from annotator.projects.models import Project
from annotator.quality import counting
from annotator.quality.feedback import keep_feedback
from annotator.quality.models import BoundarySlip, Grade, PairTally, PlantedError
from models_engine.scoring.agreement import compare
from models_engine.scoring.differences import differences
from models_engine.text.spans import Span, spans_from_json


def settle_and_grade(project: Project, item: Item) -> History:
    """Follows every change to a locked item's revisions."""
    history = settle(project, item)
    if len(history.revisions) > 1:
        _regrade(project, item, history.revisions)
        keep_feedback(project, item, history)
    return history


def _regrade(project: Project, item: Item, revisions: Sequence[Revision]) -> None:
    passes = defaultdict(list)
    for revision in revisions:
        if not (revision.conflict or revision.withdrawn):
            passes[revision.pass_number].append(revision)
    before = counting.recount(item.pair_tallies.all(), item.grades.all())
    if before.counts:
        item.pair_tallies.all().delete()
        item.grades.all().delete()
    pairs: list[PairTally] = []
    graded = Tallies()
    for in_pass in passes.values():
        # A mended sentence's answers are measured in the sentences that replace it.
        answers = [] if item.sentence.retired else _unaided_answers(in_pass)
        pairs += compared(project, item, answers)
        if decision := opinions(in_pass).decision:
            checks = {r.author_id: r for r in in_pass if r.kind == Revision.Kind.CHECK}
            graded += _grade(project, item, [*answers, *checks.values()], decision)
    PairTally.objects.bulk_create(pairs)
    tallies.add(project.pk, counting.of_pairs(pairs) + graded - before)


def _unaided_answers(revisions: Sequence[Revision]) -> list[Revision]:
    """Each student's last answer, not counting changes made once a reviewer's could be seen."""
    answers: dict[int, Revision] = {}
    reviewed = False
    for revision in revisions:
        reviewed |= revision.kind in (Revision.Kind.ADJUDICATION, Revision.Kind.EDIT)
        aided = reviewed and revision.author_id in answers
        if revision.kind == Revision.Kind.ANSWER and revision.author_id and not aided:
            answers[revision.author_id] = revision
    return [answers[author] for author in sorted(answers)]


def compared(project: Project, item: Item, answers: Sequence[Revision]) -> Iterator[PairTally]:
    for first, second in combinations(answers, 2):
        for label, tally in compare(item.characters, first.tagging, second.tagging).items():
            yield PairTally(
                project=project,
                item=item,
                purpose=item.batch.purpose,
                first_id=first.author_id,
                second_id=second.author_id,
                label=label,
                **tally._asdict(),
            )


def _grade(
    project: Project, item: Item, answers: Sequence[Revision], decision: Revision
) -> Tallies:
    highlights = dict(Assignment.objects.filter(item=item).values_list("pk", "shown"))
    planted = {error.user_id: error for error in item.planted_errors.all()}
    grades: list[Grade] = []
    slips: list[BoundarySlip] = []
    for answer in answers:
        is_check = answer.kind == Revision.Kind.CHECK
        ours, theirs = answer.tagging, decision.tagging
        given, right = ours.beside(theirs), theirs.beside(ours)
        # An answer carried over from a mended sentence has no highlights of its own.
        shown = right
        if answer.assignment_id:
            highlighted = [Span(*s.key) for s in spans_from_json(highlights[answer.assignment_id])]
            shown = ours._replace(spans=highlighted).beside(theirs)
        errors = [difference.disputed for difference in differences([given, right])]
        shifted = [(own[0], ruled[0]) for own, ruled in errors if _only_shifted(own, ruled)]
        error = planted.get(answer.author_id or 0) if is_check else None
        grade = Grade(
            project=project,
            item=item,
            user_id=answer.author_id,
            is_check=is_check,
            correct=len(set(given) & set(right)),
            predicted=len(given),
            gold=len(right),
            misread=len(shifted) < len(errors),
            left_wrong=None if set(shown) == set(right) else set(given) == set(shown),
            passed_planted=_passed(error, given, right) if error else None,
        )
        grades.append(grade)
        for own, ruled in shifted:
            if own not in shown:
                slips += _slips(grade, item.sentence.text, own, ruled)
    Grade.objects.bulk_create(grades)
    BoundarySlip.objects.bulk_create(slips)
    return counting.of_grades(grades, slips)


def _only_shifted(own: Sequence[Span], ruled: Sequence[Span]) -> bool:
    return len(own) == len(ruled) == 1 and own[0].label == ruled[0].label


def _passed(error: PlantedError, given: Sequence[Span], right: Sequence[Span]) -> bool | None:
    spoilt = Span(*error.right)
    if spoilt not in right:
        return None  # The reviewer has changed their mind since.
    if error.wrong:
        return Span(*error.wrong) in given
    return not any(s == spoilt or (s.overlaps(spoilt) and s not in right) for s in given)


def _slips(grade: Grade, text: str, own: Span, ruled: Span) -> Iterator[BoundarySlip]:
    between = {
        BoundarySlip.Kind.STARTS_EARLY: text[own.start : ruled.start],
        BoundarySlip.Kind.STARTS_LATE: text[ruled.start : own.start],
        BoundarySlip.Kind.ENDS_EARLY: text[own.end : ruled.end],
        BoundarySlip.Kind.ENDS_LATE: text[ruled.end : own.end],
    }
    for kind, characters in between.items():
        if characters:
            yield BoundarySlip(
                grade=grade,
                kind=kind,
                label=own.label,
                text=characters[:200],
                given=text[own.start : own.end][:200],
                right=text[ruled.start : ruled.end][:200],
            )
