"""The product's settings, on a throwaway folder and with quick password hashing."""

import atexit
import os
import shutil
import tempfile

_home = os.environ["ZHUANMING_HOME"] = tempfile.mkdtemp(prefix="zhuanming-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in (
    "DATABASE_URL",
    "REDIS_URL",
    "ZHUANMING_PUBLIC_URL",
    "ZHUANMING_ALLOWED_HOSTS",
    "ZHUANMING_HTTPS",
):
    os.environ.pop(_name, None)

from annotator.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
