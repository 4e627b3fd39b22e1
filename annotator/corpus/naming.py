"""What a document is called, where it is from, and which domain it belongs to."""

from collections.abc import Mapping
from typing import Any

from annotator.corpus.models import LONGEST_NAME

_NAMING_KEYS = (
    *(
        "title",
        "标题",
        "標題",
        "题名",
        "題名",
        "篇名",
        "题目",
        "題目",
        "回目",
        "name",
        "名称",
        "名稱",
    ),
    *("filename", "file_name", "文件名", "doc_id", "docid", "document_id", "id", "编号", "編號"),
)


def name_for(given: str | None, meta: Mapping[str, Any], file: str, number: int) -> str:
    """The name that its file gives it, or its title or id, or else its `number` in the file."""
    if given and given.strip():
        return given[:LONGEST_NAME]
    values = {key.strip().lower(): value for key, value in meta.items()}
    for value in map(values.get, _NAMING_KEYS) if values else ():
        if type(value) in (str, int) and (name := " ".join(str(value).split())):
            return name[:LONGEST_NAME]
    return f"{file}#{number}"[-LONGEST_NAME:]


def source_for(upload_name: str, file: str) -> str:
    """`file` is what the reader called it: the upload, perhaps unpacked, a sheet, or a member."""
    if upload_name.startswith(file):
        return upload_name
    return file if file.startswith(upload_name) else f"{upload_name}/{file}"


def domain_in(meta: Mapping[str, Any]) -> str:
    for key, value in meta.items():
        if key.lower() in ("domain", "领域"):
            return str(value or "").strip()[:100]
    return ""
