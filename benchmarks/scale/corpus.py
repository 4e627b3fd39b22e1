"""A corpus of any size up to 80M characters and beyond, from 28M characters of real text.

Each real document is followed by documents whose sentences are recombined from the clauses read so
far in its domain. So sentences stay distinct, n-grams keep coming where clauses meet, and a small
corpus is the beginning of a large one, with the same share of real text.
"""

import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import DATA

REAL_SHARE = 0.34
_CLAUSE = re.compile(r"[^，。！？；：“”（）《》\s]{6,40}(?=[，。！？；])")
_DOCUMENT_CHARACTERS = 2_000


def _real_documents() -> list[tuple[str, str]]:
    """Pairs of a domain and a text, in a fixed random order."""
    documents = []
    for path in sorted((DATA / "raw").glob("*.jsonl.xz")):
        with lzma.open(path) as lines:
            documents += [(path.name.split(".")[0], json.loads(line)["text"]) for line in lines]
    if not documents:
        raise SystemExit(f"There are no raw corpora in {DATA}")
    random.Random(0).shuffle(documents)
    return documents


def _recombined(clauses: list[str], chance: random.Random) -> str:
    text = ""
    while len(text) < _DOCUMENT_CHARACTERS:
        text += "，".join(chance.choices(clauses, k=chance.randint(2, 4))) + "。"
    return text


def documents() -> Iterator[tuple[str, str]]:
    chance, owed = random.Random(1), 0.0
    clauses: dict[str, list[str]] = defaultdict(list)
    for domain, text in _real_documents():
        yield domain, text
        clauses[domain] += _CLAUSE.findall(text)
        owed += len(text) * (1 / REAL_SHARE - 1)
        while owed > 0 and len(clauses[domain]) > 1_000:
            yield domain, (recombined := _recombined(clauses[domain], chance))
            owed -= len(recombined)


def corpus_file(folder: Path, characters: int) -> Path:
    """A JSON lines file of that many characters, written unless the folder has it."""
    path = folder / f"corpus-{characters}.jsonl"
    if not path.exists():
        draft = path.with_suffix(".unfinished")
        with draft.open("w", encoding="utf-8") as file:
            for domain, text in documents():
                row = {"text": text, "meta": {"domain": domain}}
                print(json.dumps(row, ensure_ascii=False), file=file)
                if (characters := characters - len(text)) <= 0:
                    break
            else:
                raise SystemExit("The raw corpora do not make a corpus of that size.")
        draft.replace(path)
    return path
