"""Times how long the next sentence takes to be painted, at the desk and in doccano.

``python -m benchmarks.desk_latency FOLDER [--sentences 45000] [--rounds 150]``. FOLDER holds
doccano's virtual environment, which is installed if it is missing (Linux or macOS).
With ``--beside CHECKOUT`` in place of FOLDER, the other desk is that of another checkout.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory, mkdtemp

from playwright.sync_api import Browser, Page, Response

from benchmarks import corpora, peer_servers
from benchmarks.desk.browser import chromium
from benchmarks.interop import Bench
from tests.browser.support import log_in
from tests.support.server import ROOT, Zhuanming

TARGET_RATIO = 0.2
TARGET_BYTES = 100_000
WARM_UP_ROUNDS = 3
READING_MS = 1_000

# From the key's own time stamp until the frame that shows other text has been drawn.
WATCH = """(selector) => {
    const text = () => [...document.querySelectorAll(selector)].map((e) => e.textContent).join("");
    const before = text();
    let pressed;
    const note = (event) => (pressed = event.timeStamp);
    addEventListener("keydown", note, {capture: true, once: true});
    window.painted = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (!text() || text() === before) return;
            observer.disconnect();
            requestAnimationFrame(() => {
                const { port1, port2 } = new MessageChannel();
                port1.onmessage = () => resolve(performance.now() - pressed);
                port2.postMessage(null);
            });
        });
        observer.observe(document.body, {subtree: true, childList: true, characterData: true});
    });
}"""


class Screen:
    """Only the last of `keys` is timed; the ones before it are given time to finish."""

    def __init__(self, page: Page, url: str, selector: str, keys: Sequence[str]) -> None:
        self._page, self._selector, self._keys = page, selector, keys
        responses: list[Response] = []
        page.on("response", lambda response: responses.append(response))
        page.goto(url)
        page.wait_for_selector(selector)
        scripts = [each for each in responses if each.request.resource_type == "script"]
        self.script_bytes = sum(len(script.body()) for script in scripts)

    def time_next(self) -> float:
        for key in self._keys[:-1]:
            self._page.keyboard.press(key)
        self._page.wait_for_timeout(READING_MS)
        self._page.evaluate(WATCH, self._selector)
        self._page.keyboard.press(self._keys[-1])
        return self._page.evaluate("painted")


@contextmanager
def desk(browser: Browser, bench: Bench, rounds: int, checkout: Path = ROOT) -> Iterator[Screen]:
    command = (sys.executable, checkout / "annotator" / "__main__.py")
    home, env = mkdtemp(dir=bench.folder), {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}
    with Zhuanming(home, "--workers", "1", env=env, command=command) as server:
        project = server.create_supervisor().new_project(auto_train_characters=0)
        # Every desk shows the same sentences, since a longer one takes longer to paint.
        lines = bench.export("jsonl", bench.records).read_bytes().splitlines(keepends=True)
        shown = WARM_UP_ROUNDS + rounds + 1
        project.add(b"".join(lines[:shown]))
        project.draw(strategy="random")
        project.add(b"".join(lines[shown:]), "rest.jsonl")
        student = server.add_member(project, "student")
        student.api.patch("me/", practice_done=True)
        project.wait_until_idle()
        with browser.new_context(locale="zh-CN") as context:
            with context.new_page() as login:
                log_in(login, server.url, student.username, student.password)
            url = f"{server.url}/projects/{project.id}/desk/"
            yield Screen(context.new_page(), url, ".sentence .char", ["Enter"])
        if student.get("my-progress/")["sentences"] < rounds:
            raise SystemExit("The desk did not save the accepted sentences.")


@contextmanager
def doccano(browser: Browser, bench: Bench, rounds: int) -> Iterator[Screen]:
    with peer_servers.doccano(bench.environment("doccano")) as ask:
        file = bench.export("doccano", bench.records)
        project = peer_servers.doccano_project(ask, file.read_bytes())
        login = {"Authorization": str(ask.session.headers["Authorization"])}
        with browser.new_context(extra_http_headers=login) as context:
            url = f"http://{peer_servers.HOST}:{ask.port}{project}/sequence-labeling?page=1"
            keys = ["Enter", "ArrowRight"]
            yield Screen(context.new_page(), url, ".annotation-text svg text", keys)
        done = ask("GET", f"/v1{project}/examples", params={"confirmed": "true"}).json()["count"]
        if done < rounds:
            raise SystemExit("doccano did not save the accepted sentences.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peer = parser.add_mutually_exclusive_group(required=True)
    peer.add_argument("environments", type=Path, metavar="FOLDER", nargs="?")
    peer.add_argument("--beside", type=Path, metavar="CHECKOUT")
    parser.add_argument("--sentences", type=int, default=45_000)
    parser.add_argument("--rounds", type=int, default=150)
    options = parser.parse_args()
    records = corpora.load("msra/train.bio")[: options.sentences]
    with TemporaryDirectory() as folder, chromium() as browser:
        bench = Bench(Path(options.environments or folder).absolute(), Path(folder), records)
        peer_desk = (
            desk(browser, bench, options.rounds, options.beside.absolute())
            if options.beside
            else doccano(browser, bench, options.rounds)
        )
        with desk(browser, bench, options.rounds) as ours, peer_desk as theirs:
            # By turns, so that a busy minute weighs on both.
            turns = range(WARM_UP_ROUNDS + options.rounds)
            pairs = [(ours.time_next(), theirs.time_next()) for _ in turns][WARM_UP_ROUNDS:]
    own, other = zip(*pairs, strict=True)
    for name, times, screen in (
        ("Zhuanming", own, ours),
        (options.beside or "doccano", other, theirs),
    ):
        slow, size = quantiles(times, n=10, method="inclusive")[-1], screen.script_bytes
        print(f"{name}: median {median(times):.1f} ms, p90 {slow:.1f} ms, {size:,} B of script")
    ratio = median(own) / median(other)
    print(f"Ratio of medians {ratio:.3f} (target beside doccano: at most {TARGET_RATIO})")
    if (ratio > TARGET_RATIO and not options.beside) or ours.script_bytes >= TARGET_BYTES:
        raise SystemExit("A target is missed.")


if __name__ == "__main__":
    main()
