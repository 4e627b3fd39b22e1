"""The files that describe a Hugging Face dataset, and in them the names of its tags."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import yaml

from models_engine.formats import tags
from models_engine.formats.export import plain_label
from models_engine.formats.source import Source
from models_engine.text.records import HELD_BACK

_CARD = "README.md"
DESCRIPTIONS = (_CARD, "dataset_info.json", "dataset_infos.json", "label.json")
_PLACES_SEARCHED = 10_000
_LONGEST_HEADER = 200_000

_BODY = """
# {title}

Chinese named entities ({labels}), exported from Zhuanming.

| Column | Holds |
|---|---|
| `text` | The text |
| `tokens` | Its characters |
| `ner_tags` | A BIO tag for each character |
{deeper}| `tagged_by` | `person` or `model`; empty if that is not known |
| `document`, `document_id` | The name and the id of its document; empty and 0 if it has none |
| `source_file` | The file from which the document came |
| `meta` | The document's metadata, as JSON text |

| Split | Tagged by a person | Tagged by a model | Not known |
|---|---|---|---|
{rows}

Nobody has checked a model's tags, so they are in splits of their own, named `machine_…`. Texts
that a person read before a label was added are in `partly_checked_train`.
{held_back}
```python
from datasets import load_dataset

dataset = load_dataset("path/to/this/folder")
```

Before you publish this dataset, add the source of its text and its licence here.
"""
_HELD_BACK = """
`held-back.jsonl` is in no split. Its texts ({count}) may be neither trained on nor scored: they are
drawn for validation or test and not yet tagged, or they repeat a text of those splits.
"""


def card(
    title: str,
    labels: Collection[str],
    splits: Sequence[str],
    counts: Mapping[tuple[str, str | None], int],
    depth: int,
) -> str:
    """`counts` holds the number of texts by split and tagger."""
    title = title.strip() or "Named entities"
    held_back = sum(count for (split, _), count in counts.items() if split == HELD_BACK)
    splits = [split for split in splits if split != HELD_BACK]
    files = [{"split": split, "path": f"{split}.jsonl"} for split in splits]
    rows = "\n".join(
        f"| {split} | {' | '.join(str(counts[split, by]) for by in (*tags.TAGGERS, None))} |"
        for split in splits
    )
    body = _BODY.format(
        title=as_text(title),
        labels=as_text(", ".join(labels)),
        rows=rows,
        deeper="".join(
            f"| `{key}` | The same for the entities directly inside those of `{outer}` |\n"
            for outer, key in pairwise(tags.keys_by_depth(depth))
        ),
        held_back=_HELD_BACK.format(count=held_back) if held_back else "",
    )
    configs = [{"config_name": "default", "data_files": files}]
    return header(title, configs=configs, dataset_info={"features": features(labels, depth)}) + body


def features(labels: Iterable[str], depth: int) -> list[dict[str, Any]]:
    spelt = dict.fromkeys(map(plain_label, labels))
    names = ["O", *(f"{place}-{label}" for label in spelt for place in "BI")]
    return [
        {"name": "text", "dtype": "string"},
        {"name": "tokens", "sequence": "string"},
        *(
            {"name": key, "sequence": {"class_label": {"names": names}}}
            for key in tags.keys_by_depth(depth)
        ),
        {"name": "tagged_by", "dtype": "string"},
        {"name": "document", "dtype": "string"},
        {"name": "document_id", "dtype": "int64"},
        {"name": "source_file", "dtype": "string"},
        {"name": "meta", "dtype": "string"},
    ]


def header(title: str, **more: Any) -> str:
    fields = {
        "pretty_name": " ".join(title.split()),
        "language": ["zh"],
        "task_categories": ["token-classification"],
        "task_ids": ["named-entity-recognition"],
    } | more
    # Through JSON, or YAML would write a repeated list as a reference, which `datasets` alters.
    unshared = json.loads(json.dumps(fields))
    return f"---\n{yaml.safe_dump(unshared, allow_unicode=True, sort_keys=False)}---\n"


def as_text(typed: str) -> str:
    """On one line of Markdown, or in a cell of a table."""
    return re.sub(r"[\\`*_\[\]<>&|~#$]", r"\\\g<0>", " ".join(typed.split()))


def is_description(source: Source) -> bool:
    name = source.name.rpartition("/")[2]
    if name == _CARD:
        return source.head(10).removeprefix(b"\xef\xbb\xbf").startswith(b"---")
    return name in DESCRIPTIONS and (name != "label.json" or bool(_tag_names(source)))


def tag_names_beside(source: Source) -> list[str]:
    """Looks in the file's folder, and in the one above, as splits are often kept in ``data/``."""
    for name in (folder + name for folder in ("", "../") for name in DESCRIPTIONS):
        if (neighbour := source.neighbour(name)) and (names := _tag_names(neighbour)):
            return names
    return []


def _tag_names(source: Source) -> list[str]:
    text = source.text()
    try:
        described = _card_header(text) if source.name.endswith(_CARD) else json.loads(text)
    except (ValueError, RecursionError, yaml.YAMLError):
        return []
    found: list[list[str]] = []
    waiting = [described]
    # YAML can refer to itself, so the search has to be bounded.
    for _ in range(_PLACES_SEARCHED):
        value = waiting.pop() if waiting else None
        if names := _as_tag_names(value):
            found.append(names)
        elif isinstance(value, dict | list) and len(waiting) < _PLACES_SEARCHED:
            waiting.extend(value.values() if isinstance(value, dict) else value)
    # With several lists, as for chunks and entities, the user has to say which.
    return found[0] if found and all(names == found[0] for names in found) else []


def _card_header(text: str) -> Any:
    """YAML is slow to parse, and its merge key lets each line double the work."""
    header = text.split("\n---")[0]
    is_plain = len(header) <= _LONGEST_HEADER and not re.search(r"<<\s*:|\? *<<|!\S*merge", header)
    return yaml.safe_load(header) if is_plain else None


def _as_tag_names(value: Any) -> list[str] | None:
    """From a list of names, or a mapping from numbers to names or from names to numbers."""
    if isinstance(value, dict):
        pairs = [pair if str(pair[0]).isdigit() else pair[::-1] for pair in value.items()]
        by_number = {str(number): name for number, name in pairs if isinstance(number, int | str)}
        value = [by_number.get(str(number)) for number in range(len(value))]
    if not isinstance(value, list) or len(value) < 2:
        return None
    return value if all(isinstance(name, str) and tags.is_tag(name) for name in value) else None
