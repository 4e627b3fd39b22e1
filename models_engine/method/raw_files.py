"""Unlabelled text kept in shard files, so that a corpus of any size needs little memory."""

import json
from collections.abc import Iterable
from pathlib import Path

SHARD_CHARACTERS = 1_000_000


class RawFiles:
    def __init__(self, folder: Path, sentences: Iterable[str]) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self.shard_count = 0
        shard, size = [], 0
        for sentence in sentences:
            shard.append(sentence)
            size += len(sentence) + 1
            if size >= SHARD_CHARACTERS:
                self._add(shard)
                shard, size = [], 0
        if shard:
            self._add(shard)

    def shard(self, index: int) -> list[str]:
        return json.loads((self._folder / f"{index}.json").read_bytes())

    def _add(self, shard: list[str]) -> None:
        content = json.dumps(shard, ensure_ascii=False).encode("utf-8", "surrogatepass")
        (self._folder / f"{self.shard_count}.json").write_bytes(content)
        self.shard_count += 1
