"""Windows, as far as Wine shows it. Needs Debian's wine and wine64, and micromamba."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.installations.whole_loop import check, whole_loop
from tests.support.server import ROOT, Zhuanming

_PYTHON = "3.12"
_AS_IN_A_CONSOLE = ("bash", "-c", 'exec setsid "$@" </dev/null > >(cat) 2>&1', "-")
"""Wine's Python cannot write to a Linux file, and Ctrl+C must reach a whole group of processes."""


def try_under_wine(folder: Path) -> None:
    checkout, home = folder / "专名 程序", folder / "专名 数据"
    subprocess.run(["git", "clone", "-q", ROOT, checkout], check=True)
    python, wheels = _windows_python(folder / "python"), _wheels(folder / "wheels")
    env = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b",
        "WINEPATH": ";".join(map(_on_windows, (python, python / "Library" / "bin"))),
        "LC_ALL": "zh_CN.UTF-8",
        "LANGUAGE": "zh",
        "ZHUANMING_HOME": _on_windows(home),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": _on_windows(wheels),
    }
    command = ("wine", _on_windows(checkout / ".venv/Scripts/zhuanming.exe"))
    server = Zhuanming(home, "--workers", "1", env=env, command=command)
    server.serving = [*_AS_IN_A_CONSOLE, "wine", "python", _on_windows(checkout / "scripts/start")]

    def press_ctrl_c() -> None:
        os.killpg(server.process.pid, signal.SIGINT)
        server.process.wait(120)

    whole_loop(server, press_ctrl_c)
    launcher = ["wine", "cmd", "/c", _on_windows(checkout / "Start-Zhuanming.bat"), "--help"]
    answer = subprocess.run(launcher, env=server.env, stdin=subprocess.DEVNULL, capture_output=True)
    check(b"--port" in answer.stdout, "the launcher reaches the program", repr(answer))


def _on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _windows_python(folder: Path) -> Path:
    create = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", "win-64"]
    subprocess.run([*create, "-p", folder, f"python={_PYTHON}"], check=True)
    (folder / "DLLs" / "_wmi.pyd").unlink()  # Wine's WMI crashes it.
    shutil = folder / "Lib" / "shutil.py"  # Wine 8 lacks CopyFile2.
    source = shutil.read_bytes().replace(b'hasattr(_winapi, "CopyFile2")', b"False")
    shutil.unlink()  # It is a link into micromamba's cache.
    shutil.write_bytes(source)
    return folder


def _wheels(folder: Path) -> Path:
    """Fetched outside Wine, where the system's certificates and mirror are known."""
    pins = folder.with_suffix(".txt")
    resolve = ["-m", "uv", "pip", "compile", "-q", "--no-deps", "--python-platform", "windows"]
    resolve += ["--python-version", _PYTHON, "requirements.txt"]
    lines = subprocess.check_output([sys.executable, *resolve], cwd=ROOT, text=True).splitlines()
    [jieba] = [line for line in lines if line.startswith("jieba")]  # It has no wheel.
    pins.write_text("\n".join(line for line in lines if line != jieba), encoding="utf-8")
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--dest", str(folder)]
    target = ["--platform", "win_amd64", "--python-version", _PYTHON]
    subprocess.run([*download, *target, "-r", pins, "setuptools"], check=True)
    subprocess.run([*download, jieba], check=True)
    return folder
