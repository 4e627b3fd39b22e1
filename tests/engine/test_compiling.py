import subprocess
import sys

from tests.support.server import ROOT

HELPER = """
from models_engine.compiling import inlined
BASE = {base}

@inlined
def scaled(number):
    return number * {factor}
"""
KERNEL = """
import helper
from helper import scaled
from models_engine.compiling import kernel

@kernel
def answer(number):
    return scaled(number) + helper.BASE

print(answer(1), len(answer.stats.cache_hits))
"""


def test_a_cached_kernel_follows_what_it_takes_from_another_file(tmp_path):
    (tmp_path / "main.py").write_text(KERNEL, encoding="utf-8")

    def answer_and_hits(**numbers):
        (tmp_path / "helper.py").write_text(HELPER.format(**numbers), encoding="utf-8")
        program = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import main"
        return subprocess.check_output([sys.executable, "-Bc", program], cwd=ROOT).split()

    assert answer_and_hits(base=10, factor=2) == [b"12", b"0"]
    assert answer_and_hits(base=10, factor=2) == [b"12", b"1"]
    assert answer_and_hits(base=10, factor=3) == [b"13", b"0"]
    assert answer_and_hits(base=20, factor=3) == [b"23", b"0"]
