"""Loads a model that nobody vouches for, or refuses it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from models_engine import classifier, storage
from models_engine.lexicon.lexicon import Lexicon
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.nesting.tagger import NestedTagger
from models_engine.neural import extra
from models_engine.registry import KINDS, Kind
from models_engine.relabelling import RelabelledTagger
from models_engine.tagger import Tagger
from models_engine.travel import tables
from models_engine.travel.zips import unpack_zip

TRIAL_TEXTS = (
    "1998年3月，北京大学的王小明教授在南京市长江大桥旁会见了联合国的代表。",
    "太宗以房玄龄为尚书左仆射，封梁国公。",
    "Anna Berg 𠮷😀",
    "",
)
_ENCODER_FOLDERS = {extra.ENGINE: "encoder", classifier.ENGINE: "model"}


def load_zip(archive: Path) -> Tagger:
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        unpack_zip(archive, Path(temporary) / "model", archive.name)
        return check_model(Path(temporary) / "model", archive.name)


def kind_of(folder: Path, name: str) -> Kind:
    """Refuses any but one that has weights of its own."""
    with _refusing(name):
        version = json.loads((folder / storage.MANIFEST).read_bytes())["format"]
        is_newer = version > storage.PACKED_FORMAT_VERSION
        kind = None if is_newer else KINDS.get(storage.read_manifest(folder)["kind"])
    if is_newer:
        raise Refusal("%(file)s was made by a newer release. Upgrade to use it.", file=name)
    if not (kind and (kind.trains or kind.name in _ENCODER_FOLDERS)):
        raise Refusal("%(file)s holds no trained model.", file=name)
    return kind


def check_model(folder: Path, name: str = "") -> Tagger:
    """The tagger keeps none of the files open. `name` is what the user calls the model."""
    name = name or folder.name
    kind = kind_of(folder, name)
    kind.require()
    with _refusing(name), storage.arrays_in_memory():
        _check_before_loading(folder, kind)
        tagger = load_tagger(folder)
        _check_loaded(tagger, kind)
        for text, found in zip(TRIAL_TEXTS, tagger.analyse(TRIAL_TEXTS), strict=True):
            tables.require(all(span.end <= len(text) for span in found.spans), "spans")
            json.dumps([found.spans, found.label_scores], allow_nan=False)
        return tagger


def _check_before_loading(folder: Path, kind: Kind) -> None:
    tables.check_labels(storage.read_manifest(folder)["labels"])
    if kind.name == "crf":
        parts = (storage.read_array(folder, f"feature_{part}") for part in ("values", "ends"))
        tables.check_vocabulary(*parts)
    if kind.name in _ENCODER_FOLDERS:
        from models_engine.travel.encoders import check_encoder

        check_encoder(folder / _ENCODER_FOLDERS[kind.name])
    if kind.name == extra.ENGINE:
        if storage.read_manifest(folder).get("has_crf"):
            _check_before_loading(folder / extra.CRF_FOLDER, KINDS["crf"])
        # Loading an older one already walks its lexicon.
        tables.check_lexicon(Lexicon.load(folder / "lexicon"))


def _check_loaded(tagger: Any, kind: Kind) -> None:
    if isinstance(tagger, RelabelledTagger):
        tables.require(all(isinstance(new, str) for new in tagger.label_map.values()), "labels")
        tables.check_labels(tagger.labels)
        _check_loaded(tagger.tagger, kind)
    elif isinstance(tagger, NestedTagger):
        tables.check_inner(tagger.inner)
        tables.require({*tagger.inner.labels} <= {*tagger.labels}, "labels")
        _check_loaded(tagger.outer, kind)
    elif kind.name == "trigram":
        tables.check_trigram(tagger)
    elif kind.name == "crf":
        tables.check_crf(tagger)
    elif kind.name == extra.ENGINE:
        tables.check_knowledge(tagger.network.knowledge)
        tables.check_calibration(tagger.calibration)
        if tagger.crf:
            tables.require(tagger.crf.labels == tagger.labels, "labels")
            tables.check_crf(tagger.crf)
        ids, vocabulary = tagger.network.characters.ids, tagger.network.encoder.config.vocab_size
        tables.require(ids.shape == (2, 0x110000), "characters")
        tables.require(ids.min() >= 0 and ids.max() < vocabulary, "characters")


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    """Files that are not what they claim to be make their readers fail in every way."""
    try:
        yield
    except Exception as error:
        raise Refusal(
            "The model in %(file)s is damaged or incomplete (%(part)s). Download it again.",
            file=name,
            part=_part_in(error),
        ) from error


def _part_in(error: Exception) -> str:
    if isinstance(error, tables.Unsound):
        return str(error)
    missing = error.message.values.get("file") if isinstance(error, Refusal) else None
    return str(missing or type(error).__name__)
