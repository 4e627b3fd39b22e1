"""Large bodies, against the real web server: only it can keep them off the disk."""

import json
import socket
from contextlib import suppress
from http.client import HTTPResponse

import pytest
import requests

from tests.support.services import HOST

MEGABYTE = 2**20
UPLOAD = "multipart/form-data; boundary=b"


@pytest.fixture(scope="module")
def project(server):
    return server.supervisor.new_project()


@pytest.fixture(scope="module")
def student(server, project):
    return server.add_member(project, "sender-of-bodies")


def answer_to_headers(server, path, api, megabytes, content_type=UPLOAD):
    """No byte of the body is sent, so an answer shows that the server did not wait to store it."""
    token = api.session.headers["Authorization"] if api else "none"
    size = megabytes * MEGABYTE
    with socket.create_connection((HOST, server.port), timeout=30) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: {token}\r\n"
            f"Content-Type: {content_type}\r\nContent-Length: {size}\r\n\r\n".encode()
        )
        answer = HTTPResponse(connection)
        answer.begin()
        return answer.status, json.loads(answer.read())["error"]["message"]


def test_a_large_body_is_refused_by_its_headers(server, project, student):
    base, supervisor = f"/api/v1/{project.path}", project.api
    cases = [
        (("/login/", None, 3), 413, "2.5 MB"),
        ((base + "imports/", None, 2000), 401, ""),
        ((base + "imports/", student.api, 2000), 403, ""),
        ((base + "assignments/", student.api, 2000), 413, "2.5 MB"),
        ((base + "imports/", supervisor, 3, "application/json"), 413, "2.5 MB"),
        ((base + "imports/", supervisor, 2100), 413, "2048 MB"),
        ((base + "word-lists/", supervisor, 103), 413, "100 MB"),
        ((base + "outside-systems/", supervisor, 53), 413, "50 MB"),
    ]
    for request, status, reason in cases:
        answered, message = answer_to_headers(server, *request)
        assert (answered, reason in message) == (status, True), (request, message)


def test_a_client_that_sends_it_all_reads_the_reason_and_can_go_on(project, student):
    file = ("large.txt", b"a" * 8 * MEGABYTE)
    assert student.api.call("POST", project.path + "imports/", {}, file).status_code == 403
    assert student.get()["role"] == "student"


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(server):
    session = requests.Session()
    session.trust_env = False
    left = iter([b"a" * MEGABYTE] * 64)
    with suppress(requests.ConnectionError):
        assert session.post(f"{server.url}/login/", left, timeout=30).status_code == 413
    assert len(list(left)) > 32


def test_a_supervisor_may_upload_with_a_token_or_from_a_browser(server, project):
    colleague = server.add_member(project, "uploader", "supervisor")
    for api in (colleague.api, server.in_browser(colleague.username, colleague.password)):
        file = ("list.txt", b"\0" * 4 * MEGABYTE)
        answer = api.call("POST", project.path + "word-lists/", {}, file)
        assert "list.txt is not a text file" in answer.json()["error"]["message"]
