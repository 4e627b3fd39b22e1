"""The addresses to tell the user."""

import socket
from contextlib import suppress

import psutil


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


def server_urls(host: str, port: int) -> list[str]:
    """For all interfaces: this machine's own address first, then those that a class can use."""
    hosts = [f"[{host}]" if ":" in host else host]
    if host in ("0.0.0.0", "::"):
        hosts = ["localhost"]
        with suppress(OSError):
            hosts += [
                address.address
                for addresses in psutil.net_if_addrs().values()
                for address in addresses
                if address.family == socket.AF_INET
                and not address.address.startswith(("127.", "169.254."))
            ]
    return [f"http://{name}:{port}" for name in hosts]
