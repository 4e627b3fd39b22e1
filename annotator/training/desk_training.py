"""The quick path: retrains the desk's model in seconds, and tags nothing."""

import hashlib
import shutil
import uuid
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from annotator.annotation.desk_model import DESK, is_wanted
from annotator.annotation.models import DeskModel, Item, Purpose, Revision
from annotator.annotation.raw_text import raw_sample
from annotator.annotation.selectors import Labelled, labelled
from annotator.annotation.sizes import seed_sentences
from annotator.annotation.splits import teaching_items
from annotator.common.files import in_home
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.tagging.list_files import word_lists_of
from annotator.tagging.rule_settings import rule_options
from annotator.tagging.selectors import highlighting_of
from annotator.tagging.taggers import baseline_tagger, has_files
from models_engine.lexicon.rules import RulesTagger
from models_engine.loading import FIRST_HIGHLIGHTER
from models_engine.messages import Message
from models_engine.method import desk_model


def train_desk_model_if_due(*, project: Project) -> None:
    """Cheap enough to follow every submission."""
    model = DeskModel.objects.filter(project=project).first()
    if not model or (model.folder and not has_files(model.folder)) or _has_fallen_behind(model):
        review_desk_model(project=project)


def _has_fallen_behind(model: DeskModel) -> bool:
    seeds = Item.objects.filter(
        pk=OuterRef("item"), batch__project=model.project_id, batch__purpose=Purpose.SEED
    )
    newer = Revision.objects.filter(Exists(seeds), pk__gt=model.last_revision)
    return newer[desk_model.due_after(model.sentences) - 1 :].exists()


@transaction.atomic
def review_desk_model(*, project: Project) -> None:
    """Also after whatever may have changed the seeds in bulk, or what may be learnt from them."""
    project.lock()
    model, _ = DeskModel.objects.get_or_create(project=project)
    model.last_revision = Revision.objects.aggregate(last=Max("pk", default=0))["last"]
    if not has_files(model.folder):
        model.folder, model.digest = "", ""
        model.sentences = seed_sentences(project)
    model.save()
    has_work = model.sentences >= desk_model.FIRST_AT and project.vacancies.exists()
    if has_work and is_wanted(project, highlighting_of(project)):
        title = Message("Learn from the newest corrections")
        enqueue(DeskTraining, project=project, user=None, title=title, merge=True)


class DeskTraining(JobKind):
    name = "desk-training"
    lane = "desk"
    trains = True

    @property
    def _folder(self) -> str:
        return f"{DESK}/{self.project.pk}"

    def start(self) -> Finish:
        project = self.project
        seeds, labels = _newest_seeds(project), project.label_names()
        learnt = [(seed.revision_id, sorted(seed.record.unchecked)) for seed in seeds]
        settings = (
            labels,
            project.nested,
            [file.pk for file in word_lists_of(project)],
            rule_options(project),
        )
        digest = hashlib.sha256(ascii((learnt, settings)).encode()).hexdigest()
        old = DeskModel.objects.get(project=project)
        if old.digest == digest and has_files(old.folder):
            return Finish(lambda: {"sentences": old.sentences})
        records, folder = [seed.record for seed in seeds], ""
        if len(records) >= desk_model.FIRST_AT and any(record.spans for record in records):
            # No id in the name: a restored database would give it again.
            folder = f"{self._folder}/{uuid.uuid4().hex[:12]}"
            raw = raw_sample(project, desk_model.RAW_CHARACTERS)
            rules = baseline_tagger(project, FIRST_HIGHLIGHTER)
            assert isinstance(rules, RulesTagger)
            tagger = desk_model.train_desk_model(records, raw, rules, self.step.report)
            tagger.save(in_home(folder))
        fields = {
            "folder": folder,
            "digest": digest,
            "sentences": len(records),
            "trained_at": timezone.now(),
        }

        def publish() -> dict[str, Any]:
            DeskModel.objects.filter(project=project).update(**fields)
            return {"sentences": len(records)}

        return Finish(publish)

    def clean_up(self) -> None:
        kept = DeskModel.objects.filter(project=self.project).values_list("folder", flat=True)
        for folder in set(in_home(self._folder).glob("*")) - set(map(in_home, kept)):
            # Windows refuses while the web server has it loaded. It then goes the next time.
            shutil.rmtree(folder, ignore_errors=True)


def _newest_seeds(project: Project) -> list[Labelled]:
    """In the order of the text."""
    newest, room, oldest = teaching_items(project), desk_model.MOST_SEED_CHARACTERS, 0
    for pk, characters in newest.order_by("-current_id").values_list("current", "characters")[
        :room
    ]:
        if (room := room - characters) < 0:
            oldest = pk
            break
    return sorted(labelled(project, newest.filter(current__gt=oldest)), key=lambda seed: seed.place)
