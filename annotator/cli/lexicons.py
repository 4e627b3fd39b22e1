"""The options that add to the lexicon or replace it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from models_engine.lexicon.labels import DEFAULT_LABELS, equivalent_label
from models_engine.lexicon.word_lists import WordList, read_word_list
from models_engine.messages import Refusal

_LIST = click.Path(exists=True, dir_okay=False, path_type=Path)


def lexicon_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to the command as ``word_lists: list[WordList]``."""

    @click.option(
        "--lexicon",
        type=_LIST,
        multiple=True,
        help="Add a list with one word a line, optionally with frequency and label. Repeatable.",
    )
    @click.option(
        "--names",
        type=(str, _LIST),
        multiple=True,
        metavar="LABEL FILE",
        help="Add a list of names that all have this label. Repeatable.",
    )
    @click.option(
        "--replace-lexicon", is_flag=True, help="Use only these lists, not the default dictionary."
    )
    @wraps(command)
    def with_lists(
        lexicon: tuple[Path, ...],
        names: tuple[tuple[str, Path], ...],
        replace_lexicon: bool,
        **arguments: Any,
    ) -> None:
        word_lists = [
            read_word_list(path, name=path.name, label=label, replaces_default=replace_lexicon)
            for label, path in (*((None, path) for path in lexicon), *names)
        ]
        if replace_lexicon and not word_lists:
            raise Refusal("Name the list that replaces the dictionary with --lexicon.")
        command(word_lists=word_lists, **arguments)

    return with_lists


def labels_of_lists(word_lists: list[WordList]) -> list[str]:
    """The labels that the lists give, and the usual three where they have no equivalent."""
    listed = sorted({e.label for word_list in word_lists for e in word_list.entries if e.label})
    return [label for label in DEFAULT_LABELS if not equivalent_label(label, listed)] + listed
