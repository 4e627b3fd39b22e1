"""The labels that an import adds to its project, if it is asked to."""

import re
from collections.abc import Mapping, Sequence

from annotator.corpus.models import Upload
from annotator.projects.labels import LONGEST_NAME, MAX_LABELS, add_label
from models_engine.formats.report import ReadReport
from models_engine.lexicon.labels import label_spelling
from models_engine.messages import Refusal


def names_for(report: ReadReport, label_map: Mapping[str, str]) -> dict[str, str]:
    """A name for each label of the file that has none in the project, the commonest first."""
    wanted = {found.casefold(): name for found, name in label_map.items()}
    spellings: dict[str, str] = {}
    names = {}
    # The reader goes on counting meanwhile.
    for found, _ in sorted(dict(report.label_counts).items(), key=lambda pair: -pair[1]):
        if found not in report.label_mapping:
            name = _as_name(label_map.get(found) or wanted.get(found.casefold()) or found)
            names[found] = spellings.setdefault(label_spelling(name), name)
    return names


def _as_name(label: str) -> str:
    name = re.sub(r"^[.\-]|[^\w.\- ]+", "_", " ".join(label.split()))[:LONGEST_NAME].rstrip()
    return "O_" if name == "O" else name


def lacking(upload: Upload, labels: Sequence[str]) -> list[str]:
    present = upload.project.label_names()
    return [name for name in labels if name not in present]


def obstacle(upload: Upload, labels: Sequence[str]) -> Refusal | None:
    """Why the project cannot have all of these."""
    new, existing = lacking(upload, labels), upload.project.label_names(with_archived=True)
    for name in new:
        if label_spelling(name) in map(label_spelling, existing):
            return Refusal(
                "The label %(label)s is archived. Bring it back under Labels, or choose what "
                "it becomes.",
                label=name,
            )
    if len(existing) + len(new) > MAX_LABELS:
        return Refusal(
            "The file has %(count)s new labels, and the project has room for %(room)s. Map or "
            "drop some of them.",
            count=len(new),
            room=MAX_LABELS - len(existing),
        )
    return None


def create(upload: Upload, labels: Sequence[str]) -> None:
    for name in lacking(upload, labels):
        add_label(project=upload.project, user=upload.created_by, name=name)
