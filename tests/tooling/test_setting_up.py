import shutil
import sys

import pytest

from scripts.support import environment, locking
from scripts.support.programs import ROOT


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("pyproject.toml", "\ndependencies = [", '\ndependencies = ["six",', list(locking.LOCKS)),
        ("pyproject.toml", "\ndev = [", '\ndev = ["six",', ["requirements-dev.txt"]),
        ("pyproject.toml", 'description = "', 'description = "New: ', []),
        ("requirements.txt", "\ndjango==", "\ndjango>=", ["requirements.txt"]),
    ],
)
def test_the_pins_fall_out_of_step_when_either_side_changes(tmp_path, name, old, new, stale):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for lock in locking.LOCKS:
        shutil.copy(ROOT / lock, tmp_path)
        locking.seal(tmp_path, lock)
    text = (tmp_path / name).read_text(encoding="utf-8")
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new), encoding="utf-8")
    assert locking.out_of_step(tmp_path) == stale


def test_an_installation_repeats_only_after_a_change_or_a_failure(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(environment, "ROOT", tmp_path)
    installer = [sys.executable, "-c", "print('ran'); exit(open('pins').read() == 'bad')"]

    def install(pins):
        (tmp_path / "pins").write_text(pins, encoding="utf-8")
        succeeded = environment.run_when_changed(installer, ["pins"], tmp_path / "stamp")
        return succeeded, "ran" in capfd.readouterr().err

    assert install("one") == (True, True)
    assert install("one") == (True, False)
    assert install("two") == (True, True)
    assert install("bad") == (False, True)
    assert install("two") == (True, True)
