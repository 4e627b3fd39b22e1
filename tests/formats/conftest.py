import pytest

from tests.formats.support import Reader


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("uploads"))
