"""Each engine with and without the inner tagger, on the literature corpus's validation part.

The flat tagger is the nested one's outer tagger: training on the outer spans alone gives the same.
"""

import argparse
import gc
import time
from collections.abc import Sequence

from benchmarks import corpora
from benchmarks.recipe_runs import percent, print_heading, print_row, texts, trained
from models_engine.documents import sentences_of
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.loading import load_tagger
from models_engine.method.inputs import ENGINES, TrainingInput
from models_engine.nesting.tagger import NestedTagger
from models_engine.nesting.training import with_inner
from models_engine.scoring.counts import score
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Tagger
from models_engine.text.records import Record
from models_engine.text.spans import inner_spans


def sentences(part: str) -> list[Record]:
    """Without those that have lost a bad span."""
    path = corpora.DATA / "literature" / f"{part}.zip"
    documents = read_records(path, options=ReadOptions(skip_bad=True))
    return [sentence for one in documents for sentence in sentences_of(one) if sentence.annotated]


def measure(name: str, tagger: Tagger, test: Sequence[Record], seconds: float) -> None:
    gc.freeze()  # Or the collector would walk the training text while the tagger is timed.
    text, gold = texts(test), [record.spans for record in test]
    tagged, start = tagger.tag(text), time.process_time()
    tagger.tag(text)
    tagging = time.process_time() - start
    scores = score_with_intervals(gold, tagged)
    print_row(
        name,
        *(f"{100 * part['f']:.2f}" for part in (scores, scores["outer"])),
        *(percent(scores["inner"][measure]) for measure in ("precision", "recall")),
        percent(score(gold, map(inner_spans, tagged)).overall.precision),
        f"{seconds:.0f} s",
        f"{round(sum(map(len, text)) / tagging, -4):,.0f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", nargs="+", choices=ENGINES, default=["trigram", "crf"])
    parser.add_argument("--sentences", type=int, help="Train on the first so many.")
    arguments = parser.parse_args()
    train, test = sentences("training")[: arguments.sentences], sentences("validation")
    labels = sorted({span.label for record in train for span in record.spans})
    figures = "F, all spans", "F, outer", "P, inner", "R, inner", "Inner, right at any depth"
    print_heading("Tagger", *figures, "Training", "Characters a second")
    for engine in arguments.engine:
        start = time.process_time()
        given = TrainingInput(labels, [train], engines=(engine,), refit=True)
        with trained(given, test=test) as model:
            tagger, finished = load_tagger(model.folder), time.process_time()
            assert isinstance(tagger, NestedTagger)
            with_inner(tagger.outer, train, tagger.inner.lexicon)
            inner_seconds = time.process_time() - finished
            measure(f"{engine}, flat", tagger.outer, test, finished - start - inner_seconds)
            measure(f"{engine}, nested", tagger, test, finished - start)


if __name__ == "__main__":
    main()
