"""Where the pinned packages come ready-built. Anywhere else pip would try to compile them."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from . import NEWEST_PYTHON, OLDEST_PYTHON, refuse

MACHINES = {
    ("win32", "amd64"): "x86_64-pc-windows-msvc",
    ("darwin", "arm64"): "aarch64-apple-darwin",
    ("linux", "x86_64"): "x86_64-manylinux_2_28",
    ("linux", "aarch64"): "aarch64-manylinux_2_28",
}
"""With uv's names for them."""
PYTHONS = [f"3.{minor}" for minor in range(NEWEST_PYTHON[1], OLDEST_PYTHON[1] - 1, -1)]
_OLDEST_GLIBC = [2, 28]
_DESCRIBE = (
    "import json, sys, sysconfig; print(json.dumps([sys.executable, '%d.%d' % sys.version_info[:2],"
    " sysconfig.get_platform(), bool(sysconfig.get_config_var('Py_GIL_DISABLED'))]))"
)


def fitting_python() -> str:
    """This one, or else another that is installed beside it."""
    if sys.platform != "win32":
        _require_fitting_machine()
    if os.name == "nt":
        others = [["py", f"-{version}"] for version in PYTHONS]
    else:
        others = [[f"python{version}"] for version in PYTHONS]
    for command in ([sys.executable], *others):
        if shutil.which(command[0]) and (found := _if_it_fits(command)):
            return found
    return refuse(
        f"Zhuanming's packages are not built for Python {platform.python_version()} "
        f"({sysconfig.get_platform()}). Install Python {PYTHONS[0]} beside it, from "
        "https://www.python.org/downloads/, and run this again. On Windows take the installer "
        "marked 64-bit, on an ARM laptop too.",
        f"专名所需的软件包不支持当前的 Python。请再安装 Python {PYTHONS[0]}"
        "（Windows 请选 64-bit 安装包，ARM 电脑也一样），然后重新运行。",
    )


def _if_it_fits(command: list[str]) -> str | None:
    answer = subprocess.run([*command, "-c", _DESCRIBE], capture_output=True)
    if answer.returncode:
        return None
    executable, version, built_for, is_free_threaded = json.loads(answer.stdout)
    # Windows runs 32-bit and ARM builds too, so there the Python decides and not the machine.
    is_other_build = built_for.startswith("win") and built_for != "win-amd64"
    return None if version not in PYTHONS or is_free_threaded or is_other_build else executable


def _require_fitting_machine() -> None:
    library, version = platform.libc_ver()
    has_glibc = library == "glibc" and list(map(int, version.split(".")[:2])) >= _OLDEST_GLIBC
    is_known = (sys.platform, platform.machine()) in MACHINES
    if not is_known or (sys.platform == "linux" and not has_glibc):
        refuse(
            f"Zhuanming's packages are not built for this system ({platform.platform()}). "
            "Run it with Docker, as docs/administrator.md describes, or on another computer, "
            "which you can use from this one's browser.",
            "专名所需的软件包不支持本机系统（例如 Intel 芯片的 Mac）。请用 Docker 运行，"
            "或在另一台电脑上运行，再用本机的浏览器访问。",
        )


def require_room_for_paths(folder: Path, longest: int) -> None:
    """Windows ends a path at 260 characters unless it is set otherwise, and pip fails late."""
    with tempfile.TemporaryDirectory(dir=folder) as probe:
        try:
            Path(probe, "x" * (longest - len(Path(probe).name) - 1)).touch()
        except OSError:
            refuse(
                f"The path {folder} is too long for the files that go inside it. Move Zhuanming's "
                "folder to a shorter one, such as D:\\zhuanming, and run this again.",
                "路径太长。请把专名的文件夹移到较短的路径（如 D:\\zhuanming），然后重新运行。",
            )
