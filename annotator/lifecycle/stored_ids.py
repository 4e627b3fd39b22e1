"""Ids that are stored otherwise than in a foreign key, and so must be found when a project moves.

Every JSON, binary and big-integer column of a moved table is named here; a test sees to that.
"""

from collections.abc import Callable, Mapping
from typing import Any

from annotator.lifecycle.new_ids import NewIds

Ids = Mapping[str, NewIds]
"""By a model's label."""
Mover = Callable[[Any, Ids], Any]

NO_IDS = {
    "annotation.Assignment": "shown guessed guesses hints active_ms",
    "annotation.Batch": "characters",
    "annotation.Revision": "spans",
    "brought.Answer": "fingerprint examples",
    "concordance.Fix": "title summary",
    "corpus.Document": "digest meta",
    "corpus.HeldBack": "fingerprint",
    "corpus.Sentence": "fingerprint",
    "corpus.Upload": "options characters",
    "corpus.UploadReport": "error left_out",
    "corpus.Words": "lengths labels",
    "entities.Change": "title",
    "exchange.ExportFile": "bytes notes estimate",
    "jobs.Job": "title stage error",
    "neural.Round": "seed_characters error",
    "planning.Share": "characters",
    "projects.Project": "document_shift label_changes",
    "quality.Doubt": "preferred",
    "quality.PlantedError": "right wrong",
    "releases.Release": "bytes facts",
    "tagging.BlockTags": "labels data",
    "tagging.ModelVersion": "last_scores details seed_characters",
    "tagging.OverlayTags": "labels data slots",
    "tagging.PreparedAnalysis": "content",
    "tagging.RuleSettings": "chosen survey",
    "tagging.Suggestions": "labels data extras",
    "training.FrozenSeeds": "learnt labels characters",
    "training.System": "title label_map scores",
    "training.TrainingTrigger": "characters",
}

MEMBER_KEYS = ("member", "author", "reader")
"""Under these, jobs name memberships."""
_UPLOAD, _ITEM, _SENTENCE = "corpus.Upload", "annotation.Item", "corpus.Sentence"
_ENTITY, _MEMBER = "entities.Entity", "projects.Membership"


def _one(label: str) -> Mover:
    return lambda old, ids: ids[label].get(old)


def _many(label: str) -> Mover:
    return lambda olds, ids: ids[label].kept(olds) if isinstance(olds, list) else olds


def _mark(label: str) -> Mover:
    return lambda old, ids: ids[label].up_to(old)


def _under(movers: Mapping[str, Mover]) -> Mover:
    """For an object, by key."""
    return lambda old, ids: {
        key: movers[key](value, ids) if key in movers else value for key, value in old.items()
    }


def _each(mover: Mover) -> Mover:
    return lambda olds, ids: [mover(old, ids) for old in olds]


def _by_id(label: str, mover: Mover = lambda old, _: old) -> Mover:
    return lambda old, ids: {
        str(new): mover(value, ids)
        for key, value in old.items()
        if (new := ids[label].get(int(key)))
    }


def _changes(label: str) -> Mover:
    return _under({"added": _many(label), "removed": _many(label)})


def _moved_links(pairs: list[list[int]], ids: Ids) -> list[list[int | None]]:
    return [[ids["entities.Link"].get(link), ids[_ENTITY].get(entity)] for link, entity in pairs]


def _opinion(old: list[Any], ids: Ids) -> list[Any]:
    return [*ids[_ITEM].required(old[:1]), *old[1:]]


def _former_state(old: dict[str, Any], ids: Ids) -> dict[str, Any]:
    return old | {"merged_into_id": ids[_ENTITY].get(old.get("merged_into_id"))}


def _event(old: dict[str, Any], ids: Ids) -> dict[str, Any]:
    """Some name a sentence by its id."""
    [(mark, message)] = old.items()
    if "sentence %(id)s" not in message["template"]:
        return old
    return {mark: message | {"values": _under({"id": _one(_SENTENCE)})(message["values"], ids)}}


_of_job = _under(
    {
        **dict.fromkeys(("upload", "import"), _one(_UPLOAD)),
        **dict.fromkeys(MEMBER_KEYS, _one(_MEMBER)),
        "change": _one("entities.Change"),
        "fix": _one("concordance.Fix"),
        "cut_short": _many(_UPLOAD),
        "documents": _many("corpus.Document"),
        "sentences": _many(_SENTENCE),
    }
)


def _result(old: dict[str, Any], ids: Ids) -> dict[str, Any]:
    """An address would lead to another project, or wherever the file's maker liked."""
    return _of_job({key: old[key] for key in old if key not in ("url", "project")}, ids)


MOVERS: dict[str, Mover] = {
    "annotation.Assignment.guessed_by": lambda *_: "",
    "annotation.Assignment.last_fix": _mark("annotation.SpanFix"),
    "corpus.Document.follows": _mark("corpus.Document"),
    "corpus.PendingOpinions.opinions": _each(_opinion),
    "corpus.Upload.builds_on": _many(_UPLOAD),
    "corpus.Upload.moved_items": _by_id("annotation.Batch", _many(_ITEM)),
    "corpus.UploadReport.findings": _under({"import": _one(_UPLOAD)}),
    "entities.Change.moved_links": _moved_links,
    "entities.FormerState.state": _former_state,
    "jobs.Job.notes": lambda *_: {},
    "jobs.Job.params": _of_job,
    "jobs.Job.result": _result,
    "projects.AuditEvent.what": _event,
    "quality.Variation.ways": _each(
        _under({"examples": _each(_under({"sentence": _one(_SENTENCE)}))})
    ),
    "tagging.Layer.beaten_uploads": _many(_UPLOAD),
    "tagging.Layer.overlays": _each(
        _under(
            {
                "version": lambda old, ids: ids["tagging.ModelVersion"].required([old])[0],
                "beaten_uploads": _many(_UPLOAD),
            }
        )
    ),
    "training.FrozenSeeds.blocks": _changes("corpus.Block"),
    "training.FrozenSeeds.dev_revisions": _changes("annotation.Revision"),
    "training.FrozenSeeds.seed_revisions": _changes("annotation.Revision"),
    "training.FrozenSeeds.word_lists": _many("tagging.WordListFile"),
    "training.System.predictions": _by_id(_SENTENCE),
}
"""By column. None is called for a null."""
