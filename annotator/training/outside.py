"""Other systems' output on the test set, scored in the same table as our models."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.annotation.models import Purpose
from annotator.annotation.splits import items_in
from annotator.common.files import in_home, keep_upload
from annotator.common.model_names import model_title
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.training import scoring
from annotator.training.label_maps import label_map_in
from annotator.training.models import System
from annotator.training.sets import Sets, scoring_sets
from models_engine.formats.nesting import OUTER
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.label_mapping import LabelMap, check_own
from models_engine.messages import Message, Refusal
from models_engine.scoring.alignment import align, covered
from models_engine.text.records import Record

MAX_OUTPUT_BYTES = 50 * 1024**2


def add_outside_system(
    *, project: Project, user: User, name: str, file: UploadedFile, label_map: dict[str, str]
) -> System:
    sets = scoring_sets(project)
    if not sets.test:
        raise Refusal("The project has no test set yet. Import or draw one first.")
    _check_name(project, name)
    label_map_in(project, [], label_map)  # Refuses before the file is read.
    test = _every_test_sentence(project, sets)
    path = in_home(keep_upload(file, max_bytes=MAX_OUTPUT_BYTES))
    try:
        # It keeps its own labels, so that the mapping can be changed. These help to recognise them.
        known = {label: label for label in project.label_names()}
        known |= {own: label and own for own, label in label_map.items()}
        options = ReadOptions(label_map=known, nesting=None if project.nested else OUTER)
        records = read_records(
            path, name=file.name, options=options, most_unpacked_bytes=MAX_OUTPUT_BYTES
        )
        output = _no_more_than(sum(len(record.text) for record in test.values()), records)
    finally:
        path.unlink()
    ids = list(test)
    ids = [ids[index] for index in covered(list(test.values()), output)]
    system = System(project=project, kind=System.Kind.OUTSIDE, name=name)
    for sentence_id, spans in zip(ids, align(map(test.__getitem__, ids), output), strict=True):
        scoring.remember(system, sentence_id, spans)
    by_spelling = {own.casefold(): label for own, label in label_map.items()}
    _score(
        system,
        {o: by_spelling[o.casefold()] for o in _own_labels(system) if o.casefold() in by_spelling},
        sets,
    )
    if not system.scores:
        raise Refusal("The file holds none of the test sentences that people have tagged so far.")
    with transaction.atomic():
        project.lock()
        _check_name(project, name)
        system.save()
        audit.record(project, user, Message("Added the output of %(name)s.", name=name))
    return system


def _check_name(project: Project, name: str) -> None:
    taken = project.systems.filter(kind=System.Kind.OUTSIDE).values_list("name", flat=True)
    if name.casefold() in map(str.casefold, taken):
        raise Refusal(
            "The table already has a system called %(system)s. Choose another name, or remove "
            "that one first.",
            system=name,
        )
    if model_title(name.casefold()):
        raise Refusal(
            "%(system)s is what one of the project's own models is called. Choose another name.",
            system=name,
        )


def remap_outside_system(*, system: System, user: User, label_map: LabelMap) -> System:
    check_own(label_map, _own_labels(system))
    allowed = ("", *system.project.label_names())
    kept = {own: label for own, label in system.label_map.items() if label in allowed}
    _score(system, kept | label_map, scoring_sets(system.project))
    with transaction.atomic():
        system.save(update_fields=["label_map", "scores"])
        what = Message("Changed what the labels of %(name)s become.", name=system.name)
        audit.record(system.project, user, what)
    return system


def _own_labels(system: System) -> list[str]:
    return sorted({span[2] for spans in system.predictions.values() for span in spans})


def _score(system: System, chosen: LabelMap, sets: Sets) -> None:
    system.label_map = label_map_in(system.project, _own_labels(system), chosen)
    scoring.rescore(system, Sets([], [], sets.tuning_name, sets.test), lambda _: None)


def _every_test_sentence(project: Project, sets: Sets) -> dict[int, Record]:
    """By id, in the order of an export. Those that are waiting are scored once they are tagged."""
    items = items_in(project, Purpose.TEST).filter(sentence__retired=False)
    rows = items.order_by("sentence__document", "sentence__start")
    tagged = {sentence.sentence_id: sentence.record for sentence in sets.test}
    return {
        pk: tagged.get(pk) or Record(text)
        for pk, text in rows.values_list("sentence", "sentence__text")
    }


def _no_more_than(characters: int, records: Iterable[Record]) -> list[Record]:
    """What is left out cannot match the test set, and `align` says where the texts part."""
    kept: list[Record] = []
    for record in records:
        kept.append(record)
        characters -= len("".join(record.text.split()))
        if characters < 0:
            break
    return kept


@transaction.atomic
def remove_outside_system(*, system: System, user: User) -> None:
    audit.record(system.project, user, Message("Removed the output of %(name)s.", name=system.name))
    system.delete()
