"""From the 695 essays of the literature corpus to an index of names, through a real server.

The essays are imported with their tags as suggestions. A scripted student corrects three of them,
aliases are merged, and the index is compared with a count of the ``jsonl`` export that uses none
of the project's code. It exits non-zero at the first thing that is wrong.
"""

import csv
import io
import re
import zipfile
from collections import Counter
from typing import Any

import click

from benchmarks.corpora import DATA
from benchmarks.scale.deployment import deployment

ESSAYS = DATA / "literature" / "training.zip"
ALIASES = [
    ("Person-Name", "毛泽东", "毛主席"),
    ("Person-Nominal", "母亲", "妈妈", "娘"),
    ("Person-Nominal", "父亲", "爸爸", "爹"),
]
"""A label, an entity's name, and its other names."""
Counts = Counter[tuple[str, str, str, str]]
"""By entity or unlinked name, label, document, and `people` or `machine`."""


def check(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"Wrong: {what}")
    click.echo(f"Right: {what}")


def all_documents(project: Any) -> list[dict[str, Any]]:
    page = project.get("documents/?page_size=500")
    documents = page["results"]
    while page["next"]:
        page = project.api.get(page["next"])
        documents += page["results"]
    return documents


def correct(student: Any) -> list[str]:
    """Leaves out each sentence's last highlight, so that people's tags differ from the rest."""
    texts = []
    while work := student.take(50):
        for assignment in work:
            student.submit(assignment, assignment["spans"][:-1])
            texts.append(assignment["text"])
    return texts


def counted_in_export(records: list[dict[str, Any]]) -> Counts:
    counts: Counts = Counter()
    for record in records:
        for span in record["spans"]:
            name = span.get("entity") or record["text"][span["start"] : span["end"]]
            is_persons = span.get("tagged_by", record["provenance"]["tagged_by"]) == "person"
            who = "people" if is_persons else "machine"
            counts[name, span["label"], record["document"], who] += 1
    return counts


def counted_in_index(content: bytes) -> Counts:
    counts: Counts = Counter()
    for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")):
        for who in ("people", "machine"):
            counts[as_written(row["entity"]), row["label"], row["document"], who] += int(row[who])
    return +counts


def as_written(cell: str) -> str:
    """Without the marks that keep a spreadsheet from reading a formula, a number or a date."""
    if cell.startswith("'") and re.search("[-+=@－＋＝＠]", cell):
        return cell[1:].replace(";'", ";")
    return cell.removesuffix("\t")


@click.command()
@click.option("--embedded", is_flag=True, help="On SQLite, without Redis.")
def main(embedded: bool) -> None:
    with zipfile.ZipFile(ESSAYS) as archive:
        files = [name for name in archive.namelist() if name.endswith(".txt")]
    with deployment(embedded=embedded, workers=1) as server:
        project = server.create_supervisor().new_project(name="Essays", auto_train_characters=0)
        student = server.add_member(project, "script")
        job = project.upload(ESSAYS.read_bytes(), ESSAYS.name, create_labels=True, skip_bad=True)
        found = project.api.finish(job, 1800)
        documents = all_documents(project)
        names = [document["name"] for document in documents]
        click.echo(f"Files: {len(files)}; repeats, not stored: {found['repeated_documents']}")
        check(
            len(set(names) & set(files)) == len(names) == len(files) - found["repeated_documents"],
            f"the {len(names)} documents have the names of their files",
        )

        given = [documents[at]["id"] for at in (0, len(documents) // 2, -1)]
        project.run("seed-sets/", documents=given, member=student.member_id, overlap_share=0)
        corrected = correct(student)
        for label, *aliases in ALIASES:
            project.post("entities/merge/", label=label, names=aliases)

        records = project.export()
        check(
            corrected == [record["text"] for record in records if record["document_id"] in given],
            f"the student got the {len(corrected)} sentences of three essays, in order",
        )
        check(
            [row["id"] for row in all_documents(project) if row["checked_share"] == 1] == given,
            "the list shows those three as checked",
        )
        check(
            list(dict.fromkeys(record["document"] for record in records)) == names,
            "the export has every document, in order, under its name",
        )
        index = project.api.download(project.run("exports/", format="names")["url"])
    wanted, counts = counted_in_export(records), counted_in_index(index)
    for label, name, *others in ALIASES:
        written = Counter(
            record["text"][span["start"] : span["end"]]
            for record in records
            for span in record["spans"]
            if span["label"] == label
        )
        listed = sum(count for key, count in counts.items() if key[:2] == (name, label))
        check(
            listed == sum(written[alias] for alias in (name, *others)) > written[name],
            f"the index counts {listed:,} mentions of {name}, with {' and '.join(others)}",
        )
    for key in list((counts - wanted) + (wanted - counts))[:20]:
        click.echo(f"{key}: {counts[key]} in the index, {wanted[key]} in the export")
    check(
        counts == wanted,
        f"the index equals the export in {len(wanted):,} counts of {wanted.total():,} mentions",
    )


if __name__ == "__main__":
    main()
