"""What every tagger shares that scores each character's tags."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from models_engine.chain.decoder import Decoder
from models_engine.chain.lanes import Floats
from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_words import typed_words
from models_engine.tagger import Analysis
from models_engine.text.batches import Batch, batches
from models_engine.text.spans import Span


class ChainTagger(ABC):
    @property
    @abstractmethod
    def decoder(self) -> Decoder: ...

    @property
    @abstractmethod
    def knowledge(self) -> Knowledge:
        """It cuts the words between the spans."""

    @abstractmethod
    def scores(self, batch: Batch) -> Floats:
        """The tag scores of the batch's characters, as `Decoder` takes them."""

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        tagged = []
        for batch in batches(texts):
            tagged += self.decoder.tag(batch.texts, self.scores(batch))
        return tagged

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        analyses = []
        for batch in batches(texts):
            found = self.decoder.analyse(batch.texts, self.scores(batch))
            tokens = segment(self.knowledge, batch.codes).tokens
            words = typed_words(batch, tokens, [analysis.spans for analysis in found])
            for analysis, text_words in zip(found, words, strict=True):
                analysis.words = text_words
            analyses += found
        return analyses
