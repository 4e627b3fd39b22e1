"""A small disk in memory that can be made full at any moment."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

CAPACITY = 4 * 1024**3


def _mount(*arguments):
    program = shutil.which("mount")
    return (
        bool(program) and not subprocess.run([program, *arguments], capture_output=True).returncode
    )


class Volume:
    """Mounting takes root on Linux. Elsewhere this is a plain folder, and `can_fill` is false."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="zhuanming-faults-"))
        self.can_fill = _mount("-t", "tmpfs", "-o", f"size={CAPACITY}", "faults", self.folder)
        return self

    def __exit__(self, *_):
        if self.can_fill:
            subprocess.run(["umount", "--lazy", self.folder], check=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _resize(self, size):
        return _mount("-o", f"remount,size={size}", self.folder)

    @contextmanager
    def full(self, but_for=0):
        # The kernel refuses a size that a write has just overtaken.
        assert any(self._resize(shutil.disk_usage(self.folder).used + but_for) for _ in range(200))
        try:
            yield
        finally:
            assert self._resize(CAPACITY)
