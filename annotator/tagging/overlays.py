"""The tags of a slow model, which lie over a layer in the sentences that it has had time for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet

from annotator.corpus.models import Sentence
from annotator.tagging.models import Layer, ModelVersion, OverlayTags, PreparedAnalysis
from annotator.tagging.packing import Unpacked, pack
from annotator.tagging.taggers import has_files
from models_engine.label_mapping import completed
from models_engine.tagger import Analysis
from models_engine.text.spans import Span, spans_from_json, spans_to_json


class SparseTags:
    """What one version has tagged in one block. It is read like `Unpacked`."""

    def __init__(self, rows: Iterable[OverlayTags]) -> None:
        self._parts = [(row.slots, Unpacked(row.labels, row.data)) for row in rows]
        self._places = {
            slot: (unpacked, index)
            for slots, unpacked in self._parts
            for index, slot in enumerate(slots)
        }

    @property
    def slots(self) -> Collection[int]:
        return self._places.keys()

    @property
    def is_nested(self) -> bool:
        return any(unpacked.is_nested for _, unpacked in self._parts)

    def ranges(self, label: str = "") -> list[tuple[int, int, int]]:
        return [
            (slots[index], start, end)
            for slots, unpacked in self._parts
            for index, start, end in unpacked.ranges(label)
        ]

    def all_spans(self) -> dict[int, list[Span]]:
        return {
            slots[index]: spans
            for slots, unpacked in self._parts
            for index, spans in unpacked.all_spans().items()
        }

    def spans(self, slot: int) -> list[Span] | None:
        if slot not in self._places:
            return None
        unpacked, index = self._places[slot]
        return unpacked.spans(index)


class CompletedTags:
    """Of a model that lacks some of the project's labels. The tags beneath it supply those."""

    def __init__(
        self,
        own: SparseTags,
        labels: Collection[str],
        beneath: Sequence["Tags"],
    ) -> None:
        self._own, self._labels, self._beneath = own, labels, beneath

    @property
    def is_nested(self) -> bool:
        return self._own.is_nested

    def ranges(self, label: str = "") -> list[tuple[int, int, int]]:
        return self._own.ranges(label)

    def all_spans(self) -> dict[int, list[Span]]:
        return {slot: self.spans(slot) or [] for slot in self._own.slots}

    def spans(self, slot: int) -> list[Span] | None:
        if (own := self._own.spans(slot)) is None:
            return None
        others = (spans for tags in self._beneath if (spans := tags.spans(slot)) is not None)
        return completed(own, self._labels, next(others, []))


Tags = Unpacked | SparseTags | CompletedTags


def tagged_in(version: ModelVersion, block_id: int) -> SparseTags:
    return SparseTags(version.overlay.filter(block_id=block_id))


def overlay_rows(
    version: ModelVersion, tagged: Sequence[tuple[Sentence, Sequence[Span]]]
) -> list[OverlayTags]:
    """For the sentences that the version has not tagged yet.

    Store them with the project locked, so that their ids rise as they appear.
    """
    stored = version.overlay.filter(block__in={sentence.block_id for sentence, _ in tagged})
    done = {
        (block, slot) for block, slots in stored.values_list("block", "slots") for slot in slots
    }
    by_block = defaultdict(list)
    for sentence, spans in tagged:
        if (sentence.block_id, sentence.slot) not in done:
            by_block[sentence.block_id].append((sentence, spans))
    return [
        OverlayTags(
            version=version,
            block_id=block_id,
            slots=[sentence.slot for sentence, _ in pairs],
            characters=sum(sentence.length for sentence, _ in pairs),
            **pack([spans for _, spans in pairs]),
        )
        for block_id, pairs in by_block.items()
    ]


def top_overlay(layer: Layer) -> ModelVersion | None:
    """The best version of all, if it is a slow one that can still tag."""
    version = ModelVersion.objects.get(pk=layer.overlays[0]["version"]) if layer.overlays else None
    return version if version and has_files(version.path) else None


def prepared(version: ModelVersion, sentence: Sentence, analysis: Analysis) -> PreparedAnalysis:
    content = {
        "spans": spans_to_json(analysis.spans),
        "candidates": spans_to_json(analysis.candidates),
        "words": spans_to_json(analysis.words),
        "label_scores": {
            label: [round(score, 2) for score in scores]
            for label, scores in analysis.label_scores.items()
        },
    }
    return PreparedAnalysis(version=version, sentence=sentence, content=content)


def prepared_for(layer: Layer) -> QuerySet[PreparedAnalysis]:
    return PreparedAnalysis.objects.filter(version__in=[o["version"] for o in layer.overlays])


def prepared_analyses(layer: Layer, sentences: Sequence[Sentence]) -> dict[int, Analysis]:
    """By sentence id, for those that one of the layer's overlays has read ahead."""
    rows = prepared_for(layer).filter(sentence__in=sentences).values_list("sentence_id", "content")
    return {
        sentence_id: Analysis(
            spans_from_json(content["spans"]),
            spans_from_json(content["candidates"]),
            spans_from_json(content["words"]),
            content["label_scores"],
        )
        for sentence_id, content in rows
        if content["words"]  # A brought model has no words or other readings to offer.
    }
