"""What the scripts share. Standard library only: it runs before anything is installed."""

import sys

OLDEST_PYTHON = (3, 11)

# Checked on import, because an old Python cannot even load the other modules.
if sys.version_info < OLDEST_PYTHON:
    sys.exit(
        "Zhuanming needs Python %d.%d or newer, and this is Python %d.%d. "
        "Install a newer one from https://www.python.org/downloads/ and run this script with it."
        % (OLDEST_PYTHON + sys.version_info[:2])
    )
