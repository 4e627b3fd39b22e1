"""Adds a file's register to the project's, as one change that can be undone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q

from annotator.common.bulk import chunks
from annotator.common.files import in_home, keep_upload
from annotator.corpus.models import Upload
from annotator.entities.history import State, begin_change, store
from annotator.entities.models import LONGEST_NAME, LONGEST_REF, Alias, Change, Entity, FormerState
from annotator.entities.selectors import entities_of, ref_key
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import naming
from annotator.projects.models import Project
from models_engine.formats.links import Entry
from models_engine.formats.register import LARGEST_FILE, read_register
from models_engine.lexicon.labels import equivalent_label
from models_engine.messages import Message, Refusal
from models_engine.text.spans import unknown_label

_ENTRIES_AT_ONCE = 300


def import_register(*, project: Project, user: User, file: UploadedFile, label: str = "") -> Job:
    if label and label not in (labels := project.label_names()):
        raise Refusal(unknown_label(label, labels))
    path = keep_upload(file, max_bytes=LARGEST_FILE)
    return _start(project, user, path, {"name": str(file.name), "label": label})


def import_register_of(upload: Upload) -> Job:
    """That of a TEI file whose text has been imported. Its dev or test text teaches nothing."""
    how = {"name": upload.name, "only_tei": True, "encoding": upload.options.get("encoding")}
    terms = {
        "label_map": upload.options.get("label_map", {}),
        "highlights": upload.role in (Upload.Role.CORPUS, Upload.Role.SEED),
        "upload": upload.pk,
    }
    return _start(upload.project, upload.created_by, "", how, **terms)


@transaction.atomic
def _start(
    project: Project, user: User | None, path: str, how: dict[str, Any], **terms: Any
) -> Job:
    project.lock()
    title = Message("Import the register of %(file)s", file=how["name"])
    terms["naming"] = naming.active().version
    params = {"change": begin_change(project, user, title, path).pk, "how": how, **terms}
    return enqueue(ImportRegister, project=project, user=user, title=title, params=params)


class ImportRegister(JobKind):
    """Nothing is stored unless the whole file is sound. A second attempt finds the first's rows."""

    name = "import-register"
    lane = "register"
    cancellable = False

    def start(self) -> Finish:
        change = self.project.entity_changes.get(pk=self.job.params["change"])
        entries, claimed = self._entries(change), set[int]()
        # A number that the file gives must not be taken by a namesake that comes before it.
        entries.sort(key=lambda entry: not entry.identity.homonym)
        for done, some in enumerate(chunks(entries, _ENTRIES_AT_ONCE)):
            self.step.report(done * _ENTRIES_AT_ONCE / len(entries))
            with self.step.transaction():
                self.project.lock()
                change.refresh_from_db(fields=["undone_at"])
                if not change.undone_at:
                    self._add(change, some, claimed)
        added = change.states.filter(state__isnull=True).count()
        counts = {
            "entities": len(entries),
            "added": added,
            "changed": change.states.count() - added,
        }
        return Finish(lambda: counts | {"change": change.pk})

    def _entries(self, change: Change) -> list[Entry]:
        params, labels = self.job.params, self.project.label_names()
        path = change.path or self.project.uploads.get(pk=params["upload"]).path
        entries, label_map = [], params.get("label_map", {})
        then = naming.active().as_of(params.get("naming", 0))

        @cache
        def chosen(given: str) -> str:
            """The file and the choices are from when the job was asked for."""
            name = label_map.get(given, given)
            return naming.active().meant(then.meant(name), then.version)

        for entry in read_register(in_home(path), **params["how"]):
            name, given, ref, _ = entry.identity
            label = equivalent_label(chosen(given), labels)
            if max(map(len, (name, *entry.aliases))) > LONGEST_NAME or len(ref) > LONGEST_REF:
                raise Refusal("A name or the ref of “%(name)s” is too long.", name=name[:50])
            if label:
                entries.append(entry._replace(identity=entry.identity._replace(label=label)))
            elif change.path:
                raise Refusal(unknown_label(given[:50], labels))
        return entries

    def _add(self, change: Change, entries: Sequence[Entry], claimed: set[int]) -> None:
        names = [entry.identity.name for entry in entries]
        refs = {ref_key(entry.identity.ref) for entry in entries} - {""}
        similar = entities_of(self.project).filter(Q(name__in=names) | Q(ref_key__in=refs))
        known, last = defaultdict(list), Counter[tuple[str, str]]()
        for entity in similar.order_by("id").prefetch_related("aliases"):
            known[entity.name, entity.label].append(entity)
            known[entity.ref_key, entity.label].append(entity)
            last[entity.name, entity.label] = max(last[entity.name, entity.label], entity.homonym)
        new = []
        for entry in entries:
            name, label, ref, homonym = entry.identity
            aliases = dict.fromkeys((name, *entry.aliases), self.job.params.get("highlights", True))
            state = State(name, label, ref, entry.note, aliases)
            if same := _same(entry, known, claimed):
                claimed.add(same.pk)
                _complete(change, same, state)
            else:
                state.homonym = last[name, label] = max(homonym, last[name, label] + 1)
                new.append(state)
        rows = Entity.objects.bulk_create(s.set_on(Entity(project=self.project)) for s in new)
        pairs = zip(new, rows, strict=True)
        Alias.objects.bulk_create(alias for state, row in pairs for alias in state.alias_rows(row))
        FormerState.objects.bulk_create(FormerState(change=change, entity=row) for row in rows)
        claimed.update(row.pk for row in rows)

    def clean_up(self) -> None:
        self.project.entity_changes.filter(pk=self.job.params["change"], states=None).delete()


def _same(
    entry: Entry, known: dict[tuple[str, str], list[Entity]], claimed: set[int]
) -> Entity | None:
    """One with its ref, or else a namesake of whom nothing says that it is another."""
    name, label, ref, homonym = entry.identity
    if ref and (same := [e for e in known[ref_key(ref), label] if e.ref_key == ref_key(ref)]):
        return same[0]
    fitting = [
        entity
        for entity in known[name, label]
        if entity.name == name
        and entity.pk not in claimed
        and not (ref and entity.ref)
        and homonym in (0, entity.homonym)
        and (entry.note == entity.note or not (entry.note and entity.note))
    ]
    return min(fitting, key=lambda entity: entity.note != entry.note, default=None)


def _complete(change: Change, entity: Entity, more: State) -> None:
    state = State.of(entity)
    state.ref, state.note = state.ref or more.ref, state.note or more.note
    state.add_aliases(more.aliases)
    if state != State.of(entity):
        store(change, state, entity)
