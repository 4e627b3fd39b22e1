"""Fixtures for tests against a real server. Those in `platform/` run in this process instead."""

import pytest

from tests.support.encoders import save_tiny_encoder
from tests.support.server import Zhuanming


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One embedded server for the whole run. Each test makes its own project and members."""
    with Zhuanming(tmp_path_factory.mktemp("home"), "--workers", "1") as running:
        running.supervisor = running.create_supervisor()
        yield running


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained encoder that fine-tunes in a second or two."""
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    pytest.importorskip("torch", reason="the neural extra is not installed").set_num_threads(1)
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))
