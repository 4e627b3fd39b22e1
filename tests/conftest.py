"""Fixtures for tests against a real server. Those in `platform/` run in this process instead."""

import pytest

from tests.support.server import Zhuanming


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One embedded server for the whole run. Each test makes its own project and members."""
    with Zhuanming(tmp_path_factory.mktemp("home"), "--workers", "1") as running:
        running.supervisor = running.create_supervisor()
        yield running
