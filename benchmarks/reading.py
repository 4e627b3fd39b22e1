"""Scrolls through a document of a million characters in the reading view.

``python -m benchmarks.reading [--characters 1000000] [--screens 300]``. The text is MSRA's, with
its tags as suggestions. How a page's time depends on the corpus is measured by `benchmarks.scale`.
"""

import argparse
from itertools import accumulate, takewhile
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import corpora
from benchmarks.desk.browser import chromium
from models_engine.text.spans import spans_to_json
from tests.browser.support import log_in
from tests.support.server import PASSWORD, Zhuanming

SENTENCES_IN_PARAGRAPH = 6

# A tenth of a screen in every frame, which is far faster than anyone reads.
SCROLL = """async (screens) => {
    const frames = [];
    let [elements, stalls] = [0, 0];
    for (let last = performance.now(); frames.length < screens * 10; ) {
        const bottom = document.documentElement.scrollHeight - innerHeight;
        stalls += scrollY >= bottom - 1 && document.getElementById("the-end").hidden;
        scrollBy(0, innerHeight / 10);
        await new Promise(requestAnimationFrame);
        frames.push(performance.now() - last);
        last = performance.now();
        elements = Math.max(elements, document.getElementsByTagName("*").length);
    }
    const fetches = performance.getEntries().filter((r) => r.name.includes("/text/"));
    return {frames, elements, stalls, fetches: fetches.map((r) => r.duration)};
}"""


def book(characters: int) -> list[dict[str, Any]]:
    records = corpora.load("msra/train.bio")
    lengths = accumulate(len(record.text) for record in records)
    count = sum(1 for _ in takewhile(lambda length: length <= characters, lengths))
    paragraphs = []
    for first in range(0, count, SENTENCES_IN_PARAGRAPH):
        text, spans = "", []
        for record in records[first : first + SENTENCES_IN_PARAGRAPH]:
            spans += [span.shifted(len(text)) for span in record.spans]
            text += record.text
        paragraphs.append({"text": text, "spans": spans_to_json(spans), "document": "书"})
    return paragraphs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=1_000_000)
    parser.add_argument("--screens", type=int, default=300)
    options = parser.parse_args()
    with TemporaryDirectory() as home, Zhuanming(home, "--workers", "1") as server:
        project = server.create_supervisor().new_project(auto_train_characters=0)
        project.add(book(options.characters))
        [document] = project.get("documents/")["results"]
        with chromium() as browser, browser.new_context() as context:
            page = context.new_page()
            log_in(page, server.url, "supervisor", PASSWORD)
            page.goto(f"{server.url}/{project.path}documents/{document['id']}/")
            page.wait_for_selector(".line")
            with page.expect_response("**/text/?share=500"):
                page.locator("#place").fill("500")
            found = page.evaluate(SCROLL, options.screens)
    frames, fetches = found["frames"], found["fetches"]
    print(f"{document['characters']:,} characters; {options.screens} screens from the middle on")
    print(f"Frames: median {median(frames):.1f} ms, p99 {quantiles(frames, n=100)[-1]:.1f} ms")
    print(f"Frames that waited for text: {found['stalls']} of {len(frames)}")
    print(f"A stretch of text: median {median(fetches):.1f} ms, of {len(fetches)}")
    print(f"Elements on the page: at most {found['elements']:,}")


if __name__ == "__main__":
    main()
