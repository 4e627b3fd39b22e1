"""Not for people: an import runs it for an earlier release's file. See `lifecycle.upgrading`."""

import sys
from pathlib import Path

from annotator.serving.background import exit_with
from annotator.startup import set_up_django


def main(source: str, target: str, parent: str) -> None:
    exit_with(int(parent))
    set_up_django()
    from annotator.lifecycle.upgrading import upgrade_here

    upgrade_here(Path(source), Path(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
