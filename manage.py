#!/usr/bin/env python
"""Django's commands from a checkout; the same as ``zhuanming manage``."""

import sys

from annotator.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    main()
