"""Files under the home folder. The database holds their paths relative to it."""

import re
import uuid
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, Http404

from models_engine.messages import Refusal
from models_engine.storage import atomic_file


def in_home(relative: str) -> Path:
    return settings.HOME / relative


def keep_upload(file: UploadedFile, *, max_bytes: int) -> str:
    """Stores the file under a name of our own, and returns its relative path."""
    if (file.size or 0) > max_bytes:
        raise Refusal(
            "%(file)s is larger than the limit of %(megabytes)s MB.",
            file=file.name or "",
            megabytes=max_bytes // 1024**2,
        )
    relative = f"uploads/{uuid.uuid4().hex}"
    with atomic_file(in_home(relative)) as stream:
        stream.writelines(file.chunks())
    return relative


def download(path: Path, name: str) -> FileResponse:
    if not path.is_file():
        raise Http404
    return attachment(path.open("rb"), name)


def attachment(file: IO[bytes], name: str) -> FileResponse:
    """`name` may hold users' text; what Windows forbids in a file's name is replaced."""
    name = re.sub(r'[\x00-\x1f\x7f\\/:*?"<>|]', "_", name)
    return FileResponse(
        file, as_attachment=True, filename=name, content_type="application/octet-stream"
    )
