"""HTTPS, asked for on loopback. Clients trust only the server's own certificate file."""

import hashlib
import random
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders

from annotator.serving import certificates
from annotator.serving.addresses import needs_https, server_urls
from models_engine.messages import Refusal
from tests.support.api import Api
from tests.support.server import CLASSROOM_HOST, PASSWORD, Zhuanming
from tests.support.services import HOST


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    server = Zhuanming(tmp_path_factory.mktemp("home"), "--https", "--workers", "0")
    server.start(needs_worker=False)
    try:
        server.plain_url, server.url = server.url, f"https://{HOST}:{server.port}"
        server.supervisor = server.create_supervisor()
        yield server
    finally:
        server.stop()


def test_https_is_the_default_beyond_loopback_unless_a_proxy_is_named():
    hosts = "127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "192.168.1.20", "127.example.org"
    assert [needs_https(host, "") for host in hosts] == [False] * 3 + [True] * 4
    assert not needs_https("0.0.0.0", "https://corpus.example.org")
    own, *for_the_class = server_urls("0.0.0.0", 8000, https=True)
    assert own == "http://localhost:8000"
    assert all(url.startswith("https://") for url in for_the_class)


def test_the_printed_fingerprint_is_that_of_the_certificate_which_is_served(secure):
    context = ssl.create_default_context(cafile=secure.certificate)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with (
        socket.create_connection((HOST, secure.port), 60) as plain,
        context.wrap_socket(plain, server_hostname=CLASSROOM_HOST) as connection,
    ):
        served = hashlib.sha256(connection.getpeercert(binary_form=True)).digest()
    assert served.hex(":").upper() in secure.log.read_text("utf-8")


def test_large_bodies_go_in_and_come_out_whole(secure):
    project, content = secure.supervisor.new_project(), random.Random(0).randbytes(5 * 2**20)
    project.upload(content)
    assert content in [file.read_bytes() for file in (secure.home / "uploads").iterdir()]
    script = "drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
    downloaded = project.api.download(f"{secure.url}/static/{script}")
    assert downloaded == Path(finders.find(script)).read_bytes()
    assert project.post("invitations/")["url"].startswith(f"{secure.url}/join/")
    too_large = project.api.call("POST", "projects/", {"name": "a" * 8 * 2**20})
    assert too_large.status_code == 413


def test_plain_http_is_sent_on_unless_it_names_this_computer(secure):
    def get(host):
        url, headers = f"{secure.plain_url}/login/?next=/a", {"Host": f"{host}:{secure.port}"}
        return Api(url).session.get(url, headers=headers, allow_redirects=False, timeout=60)

    assert get("localhost").status_code == 200
    sent_on = get(CLASSROOM_HOST)
    assert (sent_on.status_code, sent_on.headers["Location"], len(sent_on.cookies)) == (
        307,
        f"https://{CLASSROOM_HOST}:{secure.port}/login/?next=/a",
        0,
    )


def test_a_session_that_began_over_https_is_never_sent_without_it(secure):
    cookies = secure.in_browser("supervisor", PASSWORD).session.cookies
    assert [cookie.secure for cookie in cookies if "session" in cookie.name] == [True]


def test_connections_that_say_nothing_or_nonsense_hold_up_nobody(secure):
    def leave_after(sent):
        with socket.create_connection((HOST, secure.port), 60) as connection:
            connection.sendall(sent)

    with socket.create_connection((HOST, secure.port), 60), ThreadPoolExecutor(4) as pool:
        # More than it has places, so that one which is not given back would show.
        list(pool.map(leave_after, [b"", b"\x16\x03", b"\x16nonsense", b"GET / HT"] * 130))
        assert secure.supervisor.get("me/")["username"] == "supervisor"
    assert "Traceback" not in secure.log.read_text("utf-8")


def test_a_certificate_is_kept_until_it_lacks_a_needed_name_or_nears_its_end(tmp_path, monkeypatch):
    def fingerprint(*needed, useful=()):
        return certificates.self_signed(tmp_path, needed=needed, useful=useful).fingerprint

    first = fingerprint("corpus.lab", useful=["192.168.1.20", "语言学的电脑", "[::1]"])
    assert fingerprint("192.168.1.20", "Corpus.lab", useful=["10.0.0.2"]) == first
    assert (second := fingerprint("other.lab")) != first
    monkeypatch.setattr(certificates, "_RENEWED_WITH", timedelta(days=900))
    assert fingerprint("other.lab") != second


def test_ones_own_certificate_needs_its_own_key(tmp_path):
    one, other = tmp_path / "我的 证书", tmp_path / "other"
    made, _ = (certificates.self_signed(f, needed=["a.lab"], useful=[]) for f in (one, other))
    both = tmp_path / "both.pem"
    both.write_bytes((one / "key.pem").read_bytes() + (one / "certificate.pem").read_bytes())
    assert certificates.load(both, None).fingerprint == made.fingerprint
    for key in (other / "key.pem", None):
        with pytest.raises(Refusal, match="its key must belong to it"):
            certificates.load(one / "certificate.pem", key)
