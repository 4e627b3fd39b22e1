import json
import tarfile
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner
from django.contrib.auth.models import User

from annotator.cli.main import cli
from tests.platform.support import LocalApi
from tests.support.api import ProjectApi

FILES = Path(__file__).with_name("files")


def unpack(fixture, home):
    """Fills a home folder, and gives what the version that wrote it answered."""
    with tarfile.open(fixture) as archive:
        archive.extractall(home, filter="data")
    return expected_of(fixture)


def expected_of(fixture):
    with tarfile.open(fixture) as archive:
        return json.load(archive.extractfile("expected.json"))


def project_of(username, project_id=1):
    return ProjectApi(LocalApi(User.objects.get(username=username)), project_id)


def zhuanming(*arguments, status=0):
    """What the command prints. It runs in this process, on the test's installation."""
    with patch("django.setup"), patch.dict("os.environ", LANGUAGE="en"):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def export_as_released(project):
    """Today's export, less the keys that it has gained since the fixtures were made."""
    records = project.export()
    for record in records:
        del record["source_file"]
        for span in record["spans"]:
            assert span.pop("tagged_by", None) != record["provenance"]["tagged_by"]
        record["document"] = str(record.pop("document_id"))
    return records
