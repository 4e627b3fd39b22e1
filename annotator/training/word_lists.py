"""A project's own word and name lists. Their names are highlighted at once."""

from collections import Counter
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.common.files import in_home, keep_upload
from annotator.projects import audit, naming
from annotator.projects.models import Project
from annotator.tagging.compiled import compiled_lexicon, compiled_names, forget_compiled
from annotator.tagging.list_files import ListFile, read_lists, word_lists_of
from annotator.tagging.models import WordListFile
from annotator.tagging.rule_settings import rule_mapping
from annotator.training.services import follow_rules
from models_engine.lexicon.labels import equivalent_label
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.word_lists import LARGEST_FILE, WordList
from models_engine.loading import FIRST_HIGHLIGHTER, untrained_tagger
from models_engine.messages import Message, Refusal

MAX_LISTS = 30
_SAMPLE, _AGREEING, _DIFFERING = 500, 0.6, 0.1


def add_word_list(
    *,
    project: Project,
    user: User,
    file: UploadedFile,
    label: str,
    replaces_default: bool,
    ordinary: bool,
) -> WordListFile:
    if project.word_lists.filter(archived=False).count() >= MAX_LISTS:
        raise Refusal("A project can have at most %(limit)s word lists.", limit=MAX_LISTS)
    if label and ordinary:
        raise Refusal("The list holds either names with a label or ordinary words. Choose one.")
    path = keep_upload(file, max_bytes=LARGEST_FILE)
    row = WordListFile(
        project=project,
        name=str(file.name),
        path=path,
        label=label,
        replaces_default=replaces_default,
        naming=naming.active().version,
    )
    try:
        entries, code = read_lists([row], is_new=True)[0].entries, naming.active().code
        known = list(map(code, project.label_names()))
        for used in sorted({entry.label for entry in entries if entry.label}):
            if not equivalent_label(used, known):
                raise Refusal(
                    "The project has no label %(label)s.", label=naming.active().name(used)
                )
        row.words, row.names = len(entries), sum(bool(entry.label) for entry in entries)
        if not (row.names or ordinary or replaces_default):
            row.label = _label_of_bare_list(project, row.name, entries)
            row.names = row.words if row.label else 0
            entries = [entry._replace(label=code(row.label) or None) for entry in entries]
        _compile(row, entries)
    except Refusal:
        in_home(path).unlink()
        raise
    _save(row, user, Message("Added the word list %(file)s.", file=row.name))
    return row


def _compile(new: WordListFile, entries: list[Entry]) -> None:
    """Before the list is in force: else the next student to ask for a sentence would wait."""
    others, own = word_lists_of(new.project), WordList(new.name, entries, new.replaces_default)
    compiled_lexicon(list(map(ListFile.of, (*others, new))), lambda: [*read_lists(others), own])
    if new.names:
        compiled_names(new.path, lambda: entries)


def _label_of_bare_list(project: Project, name: str, entries: Sequence[Entry]) -> str:
    """The one that the rules give most of its lines. Empty for a dictionary."""
    sample = [entry.word for entry in entries[:: len(entries) // _SAMPLE + 1]]
    labels = project.label_names()
    rules = untrained_tagger(FIRST_HIGHLIGHTER, labels, (), {"mapping": rule_mapping(project)})
    votes = Counter(
        span.label
        for word, spans in zip(sample, rules.tag(sample), strict=True)
        for span in spans
        if span[:2] == (0, len(word))
    )
    for label, count in votes.most_common(1):
        if count >= _AGREEING * len(sample) and votes.total() - count <= _DIFFERING * len(sample):
            return label
    if 2 * sum(bool(entry.frequency or entry.part_of_speech) for entry in entries) > len(entries):
        return ""
    raise Refusal(
        "What are the words in %(file)s? Choose their label (%(labels)s), or say that they are "
        "ordinary words (“ordinary” in the API), which are not highlighted.",
        file=name,
        labels=", ".join(labels),
    )


def remove_word_list(*, word_list: WordListFile, user: User) -> None:
    word_list.archived = True
    _save(word_list, user, Message("Removed the word list %(file)s.", file=word_list.name))
    forget_compiled(word_list.path)


@transaction.atomic
def _save(word_list: WordListFile, user: User, what: Message) -> None:
    project = word_list.project
    project.lock()
    word_list.save()
    audit.record(project, user, what)
    follow_rules(project=project)
