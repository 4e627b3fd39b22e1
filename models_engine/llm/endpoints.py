"""The endpoints that the administrator has named, in a file that no page can change."""

import hashlib
import ipaddress
import json
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from models_engine.messages import Refusal

FILE_NAME = "language-models.toml"
CHAT = "/chat/completions"
_PRINTABLE = re.compile(r"[!-~]*")
_RANGES = {"timeout": (1, 240), "parallel": (1, 32), "most_tokens": (0, 10**15)}


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: int = 120
    """Seconds for one answer. A step that waited much longer would be taken to hang."""
    parallel: int = 1
    most_tokens: int = 20_000_000
    """For all projects together."""
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    """Further keys of every request."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def recipient(self) -> str:
        """Changes when the text would go somewhere else."""
        return hashlib.sha256(f"{self.url} {self.model}".encode()).hexdigest()


def read_endpoints(path: Path) -> dict[str, Endpoint]:
    """None without the file. No message quotes a value, which may be a key."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Refusal(
            "%(file)s cannot be read (line %(line)s). Save it as UTF-8, with text in straight "
            "double quotes.",
            file=path.name,
            line=line[1] if line else "?",
        ) from None
    return {name: _endpoint(name, table) for name, table in tables.items()}


def endpoint_named(name: str, path: Path) -> Endpoint:
    if endpoint := read_endpoints(path).get(name):
        return endpoint
    raise Refusal(
        "The administrator has named no endpoint “%(name)s” in %(file)s.", name=name, file=path.name
    )


def _endpoint(name: str, table: Any) -> Endpoint:
    if not isinstance(table, dict) or len(name) > 100:
        raise Refusal(
            "In %(file)s, begin each endpoint with a line such as [local].", file=FILE_NAME
        )
    given: dict[str, Any] = {"url": None, "model": None} | table
    for setting, value in given.items():
        if not _is_valid(setting, value):
            raise Refusal(
                "In %(file)s, “%(setting)s” of [%(name)s] is missing, unknown or not valid.",
                file=FILE_NAME,
                setting=setting[:12],
                name=name,
            )
    return Endpoint(name, **given | {"url": given["url"].rstrip("/").removesuffix(CHAT)})


def _is_valid(setting: str, value: Any) -> bool:
    try:
        match setting, value:
            case "url", str():
                parts = urlsplit(value)
                is_plain = not (parts.username or parts.password or parts.query or parts.fragment)
                is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
                return bool(is_plain and is_web and _PRINTABLE.fullmatch(value))
            case "model", str():
                return bool(value)
            case "key", str():
                return bool(_PRINTABLE.fullmatch(value))
            case "options", dict():
                json.dumps(value)  # TOML also has dates.
                limits = [value.get(name, 1) for name in ("max_tokens", "max_completion_tokens")]
                is_limited = all(isinstance(limit, int) and limit > 0 for limit in limits)
                return is_limited and not {"messages", "model", "stream", "n"} & set(value)
            case _, int() if setting in _RANGES:
                return _RANGES[setting][0] <= value <= _RANGES[setting][1]
    except (ValueError, TypeError):
        pass
    return False
