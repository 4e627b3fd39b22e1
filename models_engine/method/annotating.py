"""The first half of the paper's step 3: re-annotates one shard, and counts what it finds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.method.inputs import Report
from models_engine.method.workspace import Workspace, step_output, write_notes
from models_engine.text.batches import Batch, batches
from models_engine.trigram.evidence import Evidence
from models_engine.trigram.segmenting import greedy_path
from models_engine.trigram.tagger import TrigramTagger


def annotate_shard(work: Workspace, round_number: int, shard: int, report: Report) -> None:
    """Tags the shard once for each seed set, leaving out the sentences that the set corrects."""
    texts, prints = work.raw_shard(shard)
    words, changed = [], []

    def report_within(seed_set: int, done: float) -> None:
        report((seed_set + done) / work.set_count)

    with step_output(work.annotated(round_number, shard)) as draft:
        for seed_set in range(work.set_count):
            own = [texts[row] for row in np.flatnonzero(~work.are_seeds(prints, seed_set))]
            marks = np.zeros(sum(map(len, own)) + len(own), np.uint8)
            paths = _paths(
                _annotator(work, round_number, seed_set),
                own,
                marks,
                work.classes.first_label,
                partial(report_within, seed_set),
            )
            folder = draft / str(seed_set)
            folder.mkdir()
            Evidence.of_paths(work.classes, paths).write(folder)
            storage.write_arrays(folder, {"marks": marks})
            words.append(int(np.count_nonzero(marks)))
            changed.append(words[-1])
            if round_number > 1:
                previous = work.annotated(round_number - 1, shard) / str(seed_set)
                changed[-1] = int(np.count_nonzero(marks != storage.read_array(previous, "marks")))
        write_notes(draft, words=words, changed=changed)


def _annotator(
    work: Workspace, round_number: int, seed_set: int
) -> Callable[[Batch], NDArray[Any]]:
    if round_number > 1:
        folder = work.retrained_model(round_number - 1, seed_set)
    elif work.is_bootstrap:
        return partial(greedy_path, work.classes)
    else:
        folder = work.seed_model(seed_set)
    return TrigramTagger.load(folder / "model").best_path


def _paths(
    best_path: Callable[[Batch], NDArray[Any]],
    texts: list[str],
    marks: NDArray[np.uint8],
    first_label: int,
    report: Report,
) -> Iterator[tuple[Batch, NDArray[Any]]]:
    """Also marks where words start: 1 for an ordinary word, more for each label."""
    done = 0
    for batch in batches(texts):
        report(done / len(marks))
        path = best_path(batch)
        marks[done + path["start"]] = np.clip(path["cls"] - first_label + 2, 1, 255)
        done += len(batch.codes)
        yield batch, path
