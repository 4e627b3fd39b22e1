"""The tests' settings on a throwaway PostgreSQL: ``pytest --ds tests.postgresql_settings``."""

import atexit
from contextlib import ExitStack

import environ

from tests.settings import *  # noqa: F403
from tests.support.services import postgresql

_server = ExitStack()
atexit.register(_server.close)
DATABASES = {"default": environ.Env.db_url_config(_server.enter_context(postgresql()))}
