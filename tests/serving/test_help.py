"""The command line in Chinese. It takes a process, since gettext's domain is set for good."""

import ctypes
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from annotator.cli.output import system_language
from tests.support.server import ROOT

_RUN_EACH = """
import sys
from contextlib import suppress
from annotator.cli.main import COMMANDS, main
for arguments in [*(f"{name} --help" for name in COMMANDS), *sys.argv[1:]]:
    sys.argv[1:] = arguments.split()
    with suppress(SystemExit):
        main()
"""
_TYPED_AS_THEY_ARE = r"zhuanming( manage)?( help| \w+)?|\[[\w|-]+\]|'[^']*'"


def test_help_and_mistakes_in_usage_are_translated(tmp_path):
    mistakes = ("restore none.zip", "serve --prot", "serve --port", "convert", "doctor 1", "trian")
    of_django = ("createsuperuser -h", "changepassword -h", "drf_create_token -h", "check -v")
    done = subprocess.run(
        [sys.executable, "-c", _RUN_EACH, "--help", *mistakes, *(f"manage {a}" for a in of_django)],
        env=os.environ | {"LANGUAGE": "zh", "ZHUANMING_HOME": str(tmp_path), "COLUMNS": "200"},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    shown = done.stdout + done.stderr
    for text in (
        "用法：",
        "TARGET 是",
        "显示本帮助",
        "'none.zip' 不存在",
        "创建管理员",
        "需要一个值",
    ):
        assert text in shown
    lines = (re.sub(_TYPED_AS_THEY_ARE, "", line) for line in shown.splitlines())
    prose = r"(?<![\w-])[A-Za-z][a-z]+ [a-z]{2,}\b|\b(OPTIONS|INTEGER|RANGE|TEXT|options)\b"
    assert not [line for line in lines if re.search(prose, line, re.ASCII)]


@pytest.mark.parametrize(
    ("variables", "windows_shows", "language"),
    [
        ({}, 0x0804, "zh-hans"),
        ({"LANG": "C.UTF-8"}, 0x0404, "zh-hans"),
        ({}, 0x0409, "en"),
        ({"LANG": "en_GB.UTF-8"}, 0x0804, "en"),
        ({"LANG": "en_GB.UTF-8", "LC_ALL": "zh_CN.UTF-8"}, 0x0409, "zh-hans"),
    ],
)
def test_the_language_is_the_chosen_one_or_else_that_of_windows(
    variables, windows_shows, language, monkeypatch
):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: windows_shows)
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", variables)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
        assert system_language() == language
