"""What the slow versions have tagged, as text for the quick models to learn from."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Sum

from annotator.annotation.splits import in_use
from annotator.common.bulk import chunks
from annotator.common.files import in_home
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.tagging.drivers import driver_of
from annotator.tagging.models import Layer, ModelVersion
from annotator.tagging.overlays import SparseTags
from annotator.tagging.selectors import live_layer
from annotator.tagging.taggers import has_files, tagger_of, working
from annotator.training.selectors import versions_of
from models_engine import storage
from models_engine.history import History
from models_engine.label_mapping import completed
from models_engine.method.held_out import is_held_out
from models_engine.method.inputs import TrainingInput
from models_engine.registry import kinds_that
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record

MOST_TAUGHT_CHARACTERS = 2_000_000
"""More would make quick retrains slow."""
_OUTGROWN_BY = 10
"""With this many times a teacher's seeds, the quick models are about as good on their own."""


def possible_teachers(project: Project, seed_characters: int) -> list[ModelVersion]:
    """A version has tagged something only if it once beat the quick models, or was brought."""
    layer, teachers = live_layer(project), []
    for version in versions_of(project, *kinds_that(lambda kind: kind.teaches)):
        if version.kind.trains:
            is_ahead = version.seed_characters > seed_characters // _OUTGROWN_BY
        else:
            is_ahead = version.details.get("teaches") and _is_ahead(version, layer, seed_characters)
        if is_ahead and has_files(version.path) and version.overlay.exists():
            teachers.append(version)
    return teachers


def _is_ahead(brought: ModelVersion, layer: Layer, seed_characters: int) -> bool:
    """Once its own pupil has overtaken it, until people have corrected as much as it labelled."""
    if brought.name in layer.sources:
        return True
    has_pupil = layer.version and brought.name in layer.version.details.get("teachers", ())
    labelled = brought.overlay.aggregate(sum=Sum("characters", default=0))["sum"]
    return bool(has_pupil) and seed_characters < labelled


def teachers_of(project: Project, given: TrainingInput) -> list[ModelVersion]:
    """Newest first."""
    seeds = [record for batch in given.seed_batches for record in batch]
    versions = possible_teachers(project, sum(len(record.text) for record in seeds))
    if project.live_policy != Project.LivePolicy.BEST:
        versions = [version for version in versions if not version.kind.trains]
    if not versions:
        return []
    held_out = (r.text for r in seeds if given.dev is None and is_held_out(r.text))
    teachers, barred = [], given.excluded | set(map(fingerprint, held_out))
    own = working(live_layer(project).version)
    for version in versions:
        if not version.kind.trains:
            if set(given.labels) <= version.labels.union(own.labels if own else ()):
                teachers.append(version)
            continue
        folder = in_home(version.path)
        history = History.load(folder)
        if (
            set(given.labels) <= set(storage.read_manifest(folder)["labels"])
            and not history.has_seen(barred)
            and not history.is_outdated_by(seeds)
        ):
            teachers.append(version)
    return teachers


def taught_by(teachers: list[ModelVersion]) -> list[Record]:
    """Each text once, with the first teacher's tags. The recipe leaves out dev and test text."""
    taught, room = dict[str, Record](), MOST_TAUGHT_CHARACTERS
    for record in (record for version in teachers for record in _lesson_of(version)):
        if record.text not in taught:
            taught[record.text] = record
            room -= len(record.text)
        if room <= 0:
            break
    return list(taught.values())


def _lesson_of(version: ModelVersion) -> Iterator[Record]:
    """Silence is not "no entity": the live model gives the labels that the teacher lacks."""
    project, misled = version.project, driver_of(version).misled(version)
    records = (r for r in _tagged_by(version) if not (misled and fingerprint(r.text) in misled))
    if version.labels.issuperset(project.label_names()):
        yield from records
        return
    own = tagger_of(project, live_layer(project).version)
    for some in chunks(records):
        for record, spans in zip(some, own.tag([r.text for r in some]), strict=True):
            yield Record(record.text, completed(record.spans, version.labels, spans))


def _tagged_by(version: ModelVersion) -> Iterator[Record]:
    """What it tagged first, which is the sample that was chosen for teaching, in text order."""
    by_block, room = defaultdict(list), MOST_TAUGHT_CHARACTERS
    for row in version.overlay.order_by("id").iterator():
        by_block[row.block_id].append(row)
        if (room := room - row.characters) <= 0:
            break
    for block_id, rows in sorted(by_block.items()):
        tags = SparseTags(rows)
        sentences = Sentence.objects.filter(block_id=block_id, slot__in=tags.slots, retired=False)
        sentences = in_use(version.project, sentences)
        for slot, text in sentences.order_by("slot").values_list("slot", "text"):
            yield Record(text, tags.spans(slot) or [])
