"""Counts the keys, clicks and drags that turn a model's highlights into MSRA's labels.

    python -m benchmarks.desk_gestures [--model fmm|rules|N|DIR]... [--sentences 500]

N stands for a CRF trained on a seed of N sentences. A simulated student plans the gestures.
Each is then really made on the editor in Chromium, and the result is checked against the labels.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, Route

from benchmarks import corpora
from benchmarks.desk.browser import chromium
from benchmarks.recipe_runs import texts, trained
from models_engine.loading import FIRST_HIGHLIGHTER, UNTRAINED, load_tagger, untrained_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import Span, spans_to_json

PARTS = Path(__file__).parent / "desk"
STATIC = Path(__file__).parents[1] / "frontend" / "static" / "frontend"
LABELS = [
    {"name": name, "title": name, "colour": "#336699", "key": str(key)}
    for key, name in enumerate(("PER", "LOC", "ORG"), start=1)
]
# Gestures for each edit in doccano 1.8.4 and Label Studio 1.23.2; the lowest where it varies.
PEER_COSTS = {
    "doccano": {"accept": 2, "type": 2, "boundary": 3, "add": 2, "delete": 1},
    "Label Studio": {"accept": 1, "type": 2, "boundary": 2, "add": 2, "delete": 2},
}


def edits_needed(shown: Sequence[Span], gold: Sequence[Span]) -> Counter[str]:
    """Each highlight is mended into at most one entity; the rest are deleted or added."""
    edits = Counter(accept=1)
    wanted = {span.key for span in gold}
    present = {span.key for span in shown}
    spare = [span for span in shown if span.key not in wanted]
    for entity in (span for span in gold if span.key not in present):
        near = [span for span in spare if span.overlaps(entity)]
        if same_range := [span for span in near if span[:2] == entity[:2]]:
            edits["type"] += 1
            spare.remove(same_range[0])
        elif same_label := [span for span in near if span.label == entity.label]:
            edits["boundary"] += 1
            spare.remove(same_label[0])
        else:
            edits["add"] += 1
    edits["delete"] += len(spare)
    return edits


def serve_from_disk(route: Route) -> None:
    name = route.request.url.removeprefix("http://localhost/")
    route.fulfill(path=(PARTS if (PARTS / name).exists() else STATIC) / name)


def point_at(page: Page, index: int) -> tuple[float, float]:
    return page.evaluate(
        """(index) => {
            editor.cells[index].scrollIntoView({block: "nearest"});
            const box = editor.cells[index].getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2];
        }""",
        index,
    )


def make_gesture(page: Page, move: str | dict[str, Any]) -> None:
    if isinstance(move, str):
        page.keyboard.press(move)
    elif "drag" in move:
        x, y = point_at(page, move["drag"]["start"])
        page.mouse.move(x - 3, y)
        page.mouse.down()
        x, y = point_at(page, move["drag"]["end"] - 1)
        page.mouse.move(x + 3, y)
        page.mouse.up()
    elif "click" in move:
        page.mouse.click(*point_at(page, move["click"]["start"]))
    else:
        page.mouse.click(*point_at(page, move["rightClick"]["start"]), button="right")


def correct(page: Page, record: Record, analysis: Analysis, *, mouse: bool) -> int:
    """The gestures for one sentence, its Enter included."""
    sentence = {
        "text": record.text,
        "spans": spans_to_json(analysis.spans),
        "candidates": spans_to_json(analysis.candidates),
        "word_ends": [word.end for word in analysis.words],
        "label_scores": analysis.label_scores,
    }
    gold = spans_to_json(record.spans)
    moves = page.evaluate(
        """([sentence, labels, gold, mouse]) => {
            editor.markup.lastLabel = labels[0].name;
            editor.show(sentence, labels);
            return plan(sentence, labels, gold, mouse);
        }""",
        [sentence, LABELS, gold, mouse],
    )
    for move in moves:
        make_gesture(page, move)
    if page.evaluate("editor.spans") != gold:
        raise SystemExit(f"{moves} did not correct {record.text}")
    return len(moves) + 1


def analyse(model: str, records: list[Record]) -> list[Analysis]:
    if not model.isdecimal():
        tagger = untrained_tagger(model) if model in UNTRAINED else load_tagger(model)
        return tagger.analyse(texts(records))
    train, size = corpora.shuffled(corpora.load("msra/train.bio")), int(model)
    given = TrainingInput([label["name"] for label in LABELS], [train[:size]], engines=("crf",))
    with trained(given, texts(train[size:]), records) as result:
        return load_tagger(result.folder).analyse(texts(records))


def report(page: Page, model: str, records: list[Record]) -> None:
    pairs = list(zip(records, analyse(model, records), strict=True))
    edits: Counter[str] = sum((edits_needed(a.spans, r.spans) for r, a in pairs), Counter())
    totals = {
        "Zhuanming, keys and mouse": sum(correct(page, *pair, mouse=True) for pair in pairs),
        "Zhuanming, keys alone": sum(correct(page, *pair, mouse=False) for pair in pairs),
    }
    for peer, costs in PEER_COSTS.items():
        totals[f"{peer} (calculated)"] = sum(costs[edit] * count for edit, count in edits.items())
    print(f"\nHighlights by {model}: " + ", ".join(f"{n} {edit}" for edit, n in edits.items()))
    for name, total in totals.items():
        print(f"  {name:28}{total:6} gestures, {total / len(records):.2f} a sentence")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", help="default: the first highlighter, and 2000")
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--corpus", default="msra/test.bio")
    options = parser.parse_args()
    records = corpora.shuffled(corpora.load(options.corpus))[: options.sentences]
    with chromium() as browser:
        page = browser.new_page()
        page.route("**/*", serve_from_disk)
        page.goto("http://localhost/editor.html")
        for model in options.model or [FIRST_HIGHLIGHTER, "2000"]:
            report(page, model, records)


if __name__ == "__main__":
    main()
