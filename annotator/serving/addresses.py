"""The addresses to tell the user."""

import ipaddress
import socket
from contextlib import suppress

import psutil

ALL_INTERFACES = ("0.0.0.0", "::")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def needs_https(host: str, public_url: str) -> bool:
    """Unless the administrator says otherwise. A public address means that a proxy is in front."""
    return not (is_loopback(host) or public_url)


def network_addresses() -> list[str]:
    with suppress(OSError):
        return [
            address.address
            for addresses in psutil.net_if_addrs().values()
            for address in addresses
            if address.family == socket.AF_INET
            and not address.address.startswith(("127.", "169.254."))
        ]
    return []


def server_urls(host: str, port: int, *, https: bool) -> list[str]:
    """For all interfaces: this machine's own address first, then those that a class can use."""
    scheme = "https" if https else "http"
    if host in ALL_INTERFACES:
        return [
            f"http://localhost:{port}",
            *(f"{scheme}://{a}:{port}" for a in network_addresses()),
        ]
    return [f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"]
