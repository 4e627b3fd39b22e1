"""The command line in Chinese. It takes a process, since gettext's domain is set for good."""

import os
import subprocess
import sys

from tests.support.server import ROOT


def in_chinese(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "annotator", *arguments],
        env=os.environ | {"LANGUAGE": "zh"},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    return done.stdout + done.stderr


def test_help_and_mistakes_in_usage_are_translated():
    shown = in_chinese("backup", "--help")
    assert all(text in shown for text in ("用法：", "TARGET 是", "今天的自动备份", "显示本帮助"))
    assert "'none.zip' 不存在" in in_chinese("restore", "none.zip")
