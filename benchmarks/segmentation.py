"""Word segmentation on the PKU test set of SIGHAN 2005, with that bakeoff's word list alone.

The bootstrap learns from MSRA's training text without its labels, never from the test text.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise

from benchmarks import corpora
from benchmarks.recipe_runs import print_heading, print_row, texts, trained
from models_engine.documents import tag_records
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.lexicon.word_lists import read_word_list
from models_engine.loading import load_tagger, untrained_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.scoring.counts import score
from models_engine.tagger import Tagger
from models_engine.text.folding import fold
from models_engine.text.records import Record
from models_engine.text.spans import Span

FOLDER = corpora.DATA / "pku-segmentation"


def unfoldable(text: str) -> str:
    """Moves the characters that would be folded to a private plane, where they stay distinct."""
    return "".join(
        a if a == b else chr(0xF0000 + ord(a)) for a, b in zip(text, fold(text), strict=True)
    )


def main() -> None:
    lines = (FOLDER / "test-gold.txt").read_text(encoding="utf-8").splitlines()
    gold_words = [line.split() for line in lines if line.strip()]
    test = [Record("".join(words)) for words in gold_words]
    gold = [
        [Span(*bounds, "") for bounds in pairwise([0, *accumulate(map(len, words))])]
        for words in gold_words
    ]

    def row(name: str, tagger: Tagger, target: str = "", shown: Callable[[str], str] = str) -> None:
        records = (Record(shown(record.text), is_sentence=shown is not str) for record in test)
        tagged = tag_records(tagger, records, words=True)
        found = [[Span(word.start, word.end, "") for word in r.words or ()] for r in tagged]
        counts = score(gold, found).overall
        figures = (f"{share:.3f}" for share in (counts.precision, counts.recall, counts.f))
        print_row(name, f"{counts.predicted:,}", *figures, target)

    words = read_word_list(FOLDER / "words.txt", name="words.txt", replaces_default=True)
    exact = replace(words, entries=[e._replace(word=unfoldable(e.word)) for e in words.entries])
    print_heading("Segmenter", "Words", "P", "R", "F", "Target")
    row("FMM, nothing folded", untrained_tagger("fmm", (), [exact]), "= 0.874", unfoldable)
    row("FMM", untrained_tagger("fmm", (), [words]))
    given = TrainingInput(DEFAULT_LABELS, [], word_lists=[words], method="bootstrap")
    with trained(given, texts(corpora.load("msra/train.bio")), test) as model:
        row("Bootstrapped trigram", load_tagger(model.folder), "≥ 0.91")


if __name__ == "__main__":
    main()
