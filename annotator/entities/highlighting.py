"""Finds the register's aliases in text, at a cost that hardly grows with the register."""

from collections.abc import Sequence

from annotator.common.bulk import chunks
from annotator.entities.models import OPENING
from annotator.entities.selectors import aliases_in
from annotator.projects.models import Project
from models_engine.lexicon.name_list import NameList
from models_engine.text.folding import fold
from models_engine.text.spans import Span


def alias_spans(project: Project, texts: Sequence[str], labels: Sequence[str]) -> list[list[Span]]:
    """They may overlap. Where entities of two labels share an alias, the newer counts."""
    whole = fold("\n".join(texts))
    openings = {whole[at : at + n] for at in range(len(whole)) for n in range(1, OPENING + 1)}
    aliases = aliases_in(project).filter(highlights=True, entity__label__in=labels).order_by()
    rows = sorted(
        row
        for some in chunks(openings)
        for row in aliases.filter(opening__in=some).values_list("entity", "folded", "entity__label")
        if row[1] in whole
    )
    return NameList.of(row[1:] for row in rows).find(texts) if rows else [[] for _ in texts]
