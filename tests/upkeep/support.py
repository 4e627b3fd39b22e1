import json
import tarfile
from pathlib import Path

from django.contrib.auth.models import User

from tests.platform.support import LocalApi
from tests.support.api import ProjectApi

FILES = Path(__file__).with_name("files")


def unpack(fixture, home):
    """Fills a home folder, and gives what the version that wrote it answered."""
    with tarfile.open(fixture) as archive:
        archive.extractall(home, filter="data")
    return json.loads((home / "expected.json").read_text("utf-8"))


def project_of(username, project_id=1):
    return ProjectApi(LocalApi(User.objects.get(username=username)), project_id)
