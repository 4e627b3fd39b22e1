"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.services import HOST

KEY = "sk-never-to-be-seen-0123456789"


def entities_of(row):
    text = row["text"]
    return [{"text": text[s["start"] : s["end"]], "label": s["label"]} for s in row["spans"]]


class MockEndpoint:
    """Answers with the `rows`' own spans, unless `answers` has other content for the sentence.

    `faults` are used up one for each request: a status with its headers, or "slow" or "drip".
    """

    def __init__(self, rows=()):
        self.answers = {row["text"]: json.dumps({"entities": entities_of(row)}) for row in rows}
        self.requests, self.faults, self.paths, self.keys = [], [], [], set()
        self.rejects = lambda body: False
        self.tokens = 100
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                mock.paths.append(self.path)
                self.send_error(404)

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.requests.append(body)
                mock.paths.append(self.path)
                mock.keys.add(self.headers["Authorization"])
                fault = mock.faults.pop(0) if mock.faults else None
                if fault == "slow":
                    time.sleep(1.3)
                elif fault == "drip":
                    self.send_response(200)
                    self.end_headers()
                    for _ in range(7):
                        self.wfile.write(b"\n")
                        time.sleep(0.2)
                elif fault or mock.rejects(body):
                    self._send(*fault or (400, {}), {"error": f"Your key is {KEY}."})
                else:
                    content = mock.answers.get(asked_in(body), '{"entities": []}')
                    usage = {"usage": {"total_tokens": mock.tokens}} if mock.tokens else {}
                    self._send(200, {}, {"choices": [{"message": {"content": content}}]} | usage)

            def _send(self, status, headers, answer):
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((HOST, 0), Handler)
        self._server.handle_error = lambda *_: None  # The client hangs up on slow answers.
        self.url = f"http://{HOST}:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def name_in(self, home, **more):
        settings = {"url": self.url, "model": "mock-1", "key": KEY} | more
        lines = ["[mock]", *(f"{name} = {json.dumps(value)}" for name, value in settings.items())]
        (home / "language-models.toml").write_text("\r\n".join(lines), "utf-8-sig", newline="")

    @property
    def asked(self):
        return list(map(asked_in, self.requests))


def asked_in(body):
    return json.loads(body["messages"][-1]["content"])["text"]


def examples_in(body):
    return [json.loads(message["content"])["text"] for message in body["messages"][1:-1:2]]
