"""What the scripts share. Standard library only: it runs before anything is installed."""

import sys
from typing import NoReturn

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)


def refuse(english: str, chinese: str) -> NoReturn:
    """In both languages, since the translations are not installed yet."""
    sys.exit(english + "\n" + chinese)


# Checked on import, because an old Python cannot even load the other modules.
if sys.version_info < OLDEST_PYTHON:
    refuse(
        "This Python is too old for Zhuanming. Install Python %d.%d from "
        "https://www.python.org/downloads/ and run this script with it." % NEWEST_PYTHON,
        "当前的 Python 版本太旧。请安装 Python %d.%d，再用它运行本脚本。" % NEWEST_PYTHON,
    )
