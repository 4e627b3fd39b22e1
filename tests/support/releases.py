"""Reads a release, and counts it, with none of the product's code."""

import io
import json
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict

import opencc


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rows_of(files):
    """By file, without its suffix."""
    return {
        name.removesuffix(".jsonl"): [json.loads(line) for line in text.split("\n") if line]
        for name, text in files.items()
        if name.endswith(".jsonl")
    }


def tables_of(card, heading):
    """The cells of the first table under the heading, the titles first."""
    table = re.search(rf"^## {heading}\n.*?((?:^\|[^\n]*\n)+)", card, re.M | re.S)[1]
    titles, _, *rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines())
    return [[re.sub(r"\\(.)", r"\1", cell.strip()) for cell in row] for row in (titles, *rows)]


def assert_card_equals_a_count(card, rows):
    counted = {
        f"`{name}.jsonl`": [
            len({row["document_id"] for row in own}),
            len(own),
            sum(len(row["text"]) for row in own),
            sum(len(row["spans"]) for row in own),
        ]
        for name, own in rows.items()
    }
    labels = Counter(
        (span["label"], name)
        for name, own in rows.items()
        for row in own
        for span in row["spans"]
        if not name.endswith("held-back")
    )
    for counts, by_label in (("Counts", "Labels"), ("数量", "标签")):
        assert {row[0]: list(map(int, row[1:])) for row in tables_of(card, counts)[1:]} == counted
        titles, *table = tables_of(card, by_label)
        stated = {(row[0], titles[n]): int(row[n]) for row in table for n in range(3, len(row))}
        assert +Counter(stated) == labels


def splits_by(key, rows):
    found = defaultdict(set)
    for name, own in rows.items():
        for row in own if not name.endswith("held-back") else ():
            found[key(row)].add(name.partition("/")[2])
    return found


def assert_sound(files):
    """What holds for every release. Gives its rows."""
    rows, simplified = rows_of(files), opencc.OpenCC("t2s")
    assert_card_equals_a_count(files["README.md"], rows)
    assert all(rows.get(f"people/{split}") for split in ("train", "validation", "test"))

    def folded(row):
        return simplified.convert(unicodedata.normalize("NFKC", row["text"]).lower().strip())

    assert {len(splits) for splits in splits_by(folded, rows).values()} == {1}
    cut = sum(len(each) > 1 for each in splits_by(lambda row: row["document_id"], rows).values())
    assert json.loads(files["release.json"])["cut_documents"] == cut
    for name, own in rows.items():
        part, _, split = name.partition("/")
        for row in own:
            is_whole = not (row["unchecked_labels"] or row["unchecked_inner"])
            assert (part == "people") == (row["tagged_by"] == "person" and is_whole)
            assert (part == "machine") == (row["status"] == "machine-tagged")
            assert split != "train" or row["project_set"] in ("seed", "corpus")
    return rows
