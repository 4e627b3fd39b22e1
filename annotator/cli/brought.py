"""Somebody else's model on the command line, to tag with or to teach from."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from annotator.cli.output import say
from annotator.cli.reading import INPUT, label_pairs
from annotator.home import home_folder
from models_engine import classifier
from models_engine.label_mapping import LabelMap, check_own, label_map_for
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.messages import Message, Refusal
from models_engine.registry import KINDS
from models_engine.storage import MANIFEST
from models_engine.tagger import Tagger
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record

HUB, ENDPOINT = "hub:", "endpoint:"
_USUAL_CAP = 1_000_000


@dataclass(frozen=True)
class BroughtOptions:
    label_map: LabelMap
    guideline: str
    most_tokens: int

    def open(
        self,
        model: str | None,
        labels: Sequence[str] | None,
        examples: Iterable[Record] = (),
        barred: Collection[int] = (),
    ) -> Tagger | None:
        """None if it is a model of our own. Without `labels`, a classifier keeps its own."""
        if model and model.startswith(ENDPOINT):
            shown = (record for record in examples if fingerprint(record.text) not in barred)
            name = model.removeprefix(ENDPOINT)
            return self._language_model(name, labels or DEFAULT_LABELS, shown, barred)
        if self.guideline or self.most_tokens != _USUAL_CAP:
            raise Refusal("--guideline and --most-tokens go with a model named as endpoint:NAME.")
        if model and is_brought(model):
            return self._classifier(model.removeprefix(HUB), labels)
        if self.label_map:
            raise Refusal("--model-map goes with a token-classification or language model.")
        return None

    def _classifier(self, source: str, labels: Sequence[str] | None) -> Tagger:
        tagger = KINDS[classifier.ENGINE].tagger_class().open(source)
        check_own(self.label_map, tagger.labels)
        label_map = tagger.label_map | self.label_map
        if labels:
            label_map = label_map_for(tagger.labels, labels, self.label_map)
        pairs = " ".join(f"{own}={label}" for own, label in label_map.items())
        say(Message("The model's labels become: %(pairs)s. --model-map changes that.", pairs=pairs))
        return replace(tagger, label_map=label_map)

    def _language_model(
        self, name: str, labels: Sequence[str], examples: Iterable[Record], barred: Collection[int]
    ) -> Tagger:
        from annotator.guideline.examples import without_sentences
        from models_engine.llm.answers import DROPPED, KEPT, LOST
        from models_engine.llm.endpoints import FILE_NAME, endpoint_named
        from models_engine.llm.examples import Examples
        from models_engine.llm.ledger import FileLedger
        from models_engine.llm.prompt import Prompt
        from models_engine.llm.tagger import LanguageModelTagger

        endpoint = endpoint_named(name, home_folder() / FILE_NAME)
        label_map_for([], labels, self.label_map)  # Refuses before anything is sent.
        prompt = Prompt(
            dict.fromkeys(labels, ""), without_sentences(self.guideline, labels, barred)
        )
        ledger = FileLedger(home_folder() / "language-model-answers", self.most_tokens)
        tagger = LanguageModelTagger(endpoint, prompt, Examples(examples), ledger, self.label_map)

        def account() -> None:
            counts = tagger.counts
            say(
                Message(
                    "Characters sent: %(characters)s. Tokens: %(tokens)s. Names kept: %(kept)s, "
                    "dropped: %(dropped)s. Sentences with no usable answer: %(lost)s.",
                    characters=ledger.characters,
                    tokens=ledger.tokens,
                    kept=counts[KEPT],
                    dropped=sum(counts[why] for why in DROPPED),
                    lost=sum(counts[why] for why in LOST),
                )
            )

        say(
            Message(
                "The text goes to %(model)s at %(host)s, up to %(tokens)s tokens.",
                model=endpoint.model,
                host=endpoint.host,
                tokens=self.most_tokens,
            )
        )
        click.get_current_context().call_on_close(account)
        tagger.find_answer_format()
        return tagger


def is_brought(model: str) -> bool:
    if model.startswith((HUB, ENDPOINT)):
        return True
    return Path(model, "config.json").is_file() and not Path(model, MANIFEST).exists()


def brought_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the argument ``brought``."""

    @click.option(
        "--model-map",
        multiple=True,
        metavar="OLD=NEW",
        callback=label_pairs,
        help="What a label of somebody else's model becomes. OLD= drops it. Repeatable.",
    )
    @click.option("--guideline", type=INPUT, help="Instructions for a language model, as UTF-8.")
    @click.option(
        "--most-tokens",
        type=click.IntRange(1),
        default=_USUAL_CAP,
        show_default=True,
        help="The most that a language model may spend. Its answers are cached.",
    )
    @wraps(command)
    def with_options(
        model_map: LabelMap, guideline: Path | None, most_tokens: int, **others: Any
    ) -> None:
        try:
            text = guideline.read_text("utf-8-sig") if guideline else ""
        except UnicodeDecodeError:
            raise Refusal("Save %(file)s as UTF-8 text.", file=str(guideline)) from None
        command(brought=BroughtOptions(model_map, text, most_tokens), **others)

    return with_options
