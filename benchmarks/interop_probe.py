"""Run by `benchmarks.interop` in the environment that has spaCy, datasets and seqeval.

Prints as JSON what one of them makes of a file. It imports nothing of ours.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def spacy_entities(path: Path) -> Any:
    import spacy
    from spacy.tokens import DocBin

    command = [sys.executable, "-m", "spacy", "convert", str(path), str(path.parent)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    documents = DocBin().from_disk(path.with_suffix(".spacy")).get_docs(spacy.blank("xx").vocab)
    return [[(e.start, e.end, e.label_) for e in document.ents] for document in documents]


def dataset_rows(folder: Path) -> Any:
    from datasets import load_dataset
    from seqeval.scheme import IOB2, Tokens

    rows = []
    for split, dataset in load_dataset(str(folder)).items():
        names = dataset.features["ner_tags"].feature.names
        for row in dataset:
            entities = Tokens([names[tag] for tag in row["ner_tags"]], IOB2).entities
            spans = [(entity.start, entity.end, entity.tag) for entity in entities]
            rows.append((split, "".join(row["tokens"]), spans))
    return rows


def release_rows(folder: Path) -> Any:
    """The splits that load by default, and the rows of every part, with their tags spelt out."""
    from datasets import get_dataset_config_names, load_dataset

    rows = {}
    for part in get_dataset_config_names(str(folder)):
        for split, dataset in load_dataset(str(folder), part).items():
            names = dataset.features["ner_tags"].feature.names
            keys = [key for key in dataset.features if key.startswith("ner_tags")]
            rows[f"{part}/{split}"] = [
                row | {key: [names[tag] for tag in row[key]] for key in keys} for row in dataset
            ]
    return list(load_dataset(str(folder))), rows


def seqeval_scores(path: Path) -> Any:
    from seqeval.metrics import classification_report
    from seqeval.scheme import IOB2

    gold, predicted = json.loads(path.read_text(encoding="utf-8"))
    report = classification_report(gold, predicted, mode="strict", scheme=IOB2, output_dict=True)
    return {
        label: [float(row[name]) for name in ("precision", "recall", "f1-score")]
        for label, row in report.items()
    }


if __name__ == "__main__":
    probes = {
        "spacy": spacy_entities,
        "datasets": dataset_rows,
        "release": release_rows,
        "seqeval": seqeval_scores,
    }
    print(json.dumps(probes[sys.argv[1]](Path(sys.argv[2]))))
