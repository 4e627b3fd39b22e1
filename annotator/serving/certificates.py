"""The certificate for HTTPS: the administrator's, or one that the server makes and keeps."""

import ipaddress
import socket
import ssl
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from django.conf import settings
from filelock import FileLock

from annotator.serving.addresses import ALL_INTERFACES, network_addresses
from models_engine.messages import Refusal

_LIFE = timedelta(days=820)  # Apple's systems refuse more than 825.
_RENEWED_WITH = timedelta(days=60)


class Certificate(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str
    """SHA-256, as browsers show it."""


def for_server(host: str, chain: Path | None, key: Path | None) -> Certificate:
    if chain:
        return load(chain, key)
    named = [
        name for name in (*settings.ALLOWED_HOSTS, host) if name not in ("", "*", *ALL_INTERFACES)
    ]
    own = [socket.gethostname(), *network_addresses()]
    return self_signed(settings.HOME / "https", needed=named, useful=own)


def load(chain: Path, key: Path | None) -> Certificate:
    """Without `key`, the chain's file holds that too."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password at all, OpenSSL would wait for one to be typed.
        context.load_cert_chain(chain, key, password="")
        own = x509.load_pem_x509_certificate(chain.read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(
            "The certificate %(path)s cannot be used (%(reason)s). It must be a PEM file, and its "
            "key must belong to it and have no password.",
            path=str(chain),
            reason=getattr(error, "reason", None) or str(error),
        ) from None
    return Certificate(context, own.fingerprint(hashes.SHA256()).hex(":").upper())


def self_signed(folder: Path, *, needed: Collection[str], useful: Collection[str]) -> Certificate:
    """Made for all these hosts, and kept while it names the `needed` ones and has time left.

    A new one costs every browser its warning again, so a passing address is no reason for one.
    """
    folder.mkdir(mode=0o700, exist_ok=True)
    chain, key = folder / "certificate.pem", folder / "key.pem"
    with FileLock(folder / "lock"):
        if not (key.exists() and _still_serves(chain, _as_names(needed))):
            _make(chain, key, _as_names([*needed, *useful]))
        return load(chain, key)


def _as_names(hosts: Collection[str]) -> list[x509.GeneralName]:
    names: list[x509.GeneralName] = []
    for host in hosts:
        try:
            names.append(x509.IPAddress(ipaddress.ip_address(host.strip("[]"))))
        except ValueError:
            # Windows computers often have Chinese names.
            labels = f"*{host}" if host.startswith(".") else host
            with suppress(UnicodeError):
                names.append(x509.DNSName(labels.lower().encode("idna").decode()))
    return list(dict.fromkeys(names))


def _still_serves(chain: Path, names: Collection[x509.GeneralName]) -> bool:
    try:
        stored = x509.load_pem_x509_certificate(chain.read_bytes())
        named = stored.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (FileNotFoundError, ValueError, x509.ExtensionNotFound):
        return False
    has_time = stored.not_valid_after_utc > datetime.now(UTC) + _RENEWED_WITH
    return has_time and set(names) <= set(named)


def _make(chain: Path, key_file: Path, names: list[x509.GeneralName]) -> None:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    public = key.public_key()
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Zhuanming")])
    made = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(public)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))  # Students' clocks may be behind.
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        # Whoever trusts it trusts this server, and no certificate that its key might sign.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    # The certificate goes first and comes last, so that a crash leaves none beside a wrong key.
    chain.unlink(missing_ok=True)
    key_file.touch(mode=0o600)
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    chain.write_bytes(made.public_bytes(pem))
