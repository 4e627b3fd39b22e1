"""Word lists as taggers use them, kept on disk so that no request reads a million lines.

They lie in a folder beside the list's file, and are made again when they are missing.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from annotator.common.files import in_home
from annotator.tagging.list_files import ListFile
from models_engine.lexicon.lexicon import Lexicon, build_lexicon, edition
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.name_list import NameList
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Refusal

SUFFIX = ".compiled"


def compiled_names(path: str, read: Callable[[], Iterable[Entry]]) -> NameList:
    folder = in_home(path + SUFFIX) / f"names-{edition()}"
    with suppress(Refusal, OSError):
        return NameList.load(folder)
    names = NameList.of((entry.word, entry.label) for entry in read() if entry.label)
    _keep(names, folder)
    return names


def compiled_lexicon(files: Sequence[ListFile], read: Callable[[], Sequence[WordList]]) -> Lexicon:
    """Of these lists together. It lies beside the oldest, so a project keeps only one."""
    if not files:
        return build_lexicon()
    paths, codes = [file.path for file in files], [ascii(f.codes) for f in files if f.codes]
    digest = hashlib.sha256(" ".join([edition(), *paths, *codes]).encode()).hexdigest()[:16]
    folder = in_home(paths[0] + SUFFIX) / f"lexicon-{digest}"
    with suppress(Refusal, OSError):
        # Models must not share files that the next list removes.
        return replace(Lexicon.load(folder), folder=None)
    lexicon = build_lexicon(read())
    _keep(lexicon, folder)
    return lexicon


def forget_compiled(path: str) -> None:
    shutil.rmtree(in_home(path + SUFFIX), ignore_errors=True)


def _keep(compiled: NameList | Lexicon, folder: Path) -> None:
    for outdated in folder.parent.glob(folder.name.partition("-")[0] + "-*"):
        shutil.rmtree(outdated, ignore_errors=True)
    with suppress(OSError):  # Another process may have been quicker, or the disk is full.
        compiled.save(folder)
