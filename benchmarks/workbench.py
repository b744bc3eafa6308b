"""The workbench with 15,000 passages, in Chromium: `python -m benchmarks.workbench CORPUS`."""

import json
import sys
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.library import make_workspace
from benchmarks.measuring import judge, measure
from benchmarks.report import KAOJU
from tests.browsing import saved, workbench
from tests.provider.server import Provider

PASSAGES, DECIDED, ROUNDS = 15_000, 2_000, 5
MOST_SECONDS_TO_OPEN, MOST_SECONDS_TO_SHOW = 1, 0.1
LISTS = ["", "?page=700", "?state=undecided", "?words=天下", "?state=unquoted&theme=祈雨"]

OPENED = "() => document.querySelector('.keys') && performance.now()"
# From the key to the frame after the one that shows the decision.
TIMED = """async () => {
    const count = () => document.querySelectorAll(".reject[aria-pressed=true]").length;
    const before = count(), start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {code: "KeyR", bubbles: true}));
    do await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    while (count() === before);
    return (performance.now() - start) / 1000;
}"""


def keep_all(request, reply):
    if request.kind == "screen":
        match = {
            "theme": "祈雨",
            "is_relevant": True,
            "relevance_level": "HIGH",
            "reason": "此段涉及祈雨。",
        }
        numbers = range(1, request.text.count("<段 n=") + 1)
        return {"passages": [{"n": n, "matches": [match]} for n in numbers]}
    return reply


def build(folder, limit):
    """The test double keeps every page that it is shown."""
    file = folder / "data/projects/all/project.yaml"
    settings = {"themes": ["祈雨"], "limit": limit, "documents": False}
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))
    with Provider().start() as provider:
        provider.tamper = keep_all
        model = {"base_url": provider.url, "model": "double"}
        (folder / "kaoju.yaml").write_text(
            json.dumps({"models": {"default": model}, "budget": 10**9})
        )
        measure(*KAOJU, "build", "--until", "corpus", cwd=folder)
        provider.shutdown()
    corpus = json.loads((folder / "outputs/all/2_final_corpus.json").read_bytes())
    decided = corpus[:: PASSAGES // DECIDED][: DECIDED * limit // PASSAGES]
    entries = (
        f"- {{piece_id: '{r['piece_id']}', theme: 祈雨, decision: accept}}\n" for r in decided
    )
    file.with_name("review.yaml").write_text("".join(entries), "utf-8")
    return len(corpus)


def seconds_to_open(page, address):
    """From a blank tab to the frame that has the list, by the browser's own clock."""
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    return page.wait_for_function(OPENED).json_value() / 1000


def times(folder):
    with chdir(folder), workbench() as page:
        address = f"{page.server.address}#/all/evidence"
        first = seconds_to_open(page, address)
        lists = [seconds_to_open(page, address + options) for options in LISTS]
        seconds_to_open(page, address)
        shown, written = [], []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            shown.append(page.evaluate(TIMED))
            page.wait_for_function("() => !localStorage.length", polling=10)
            written.append(time.perf_counter() - start)
        saved(page)
    print(
        f"  first list after a start: {first:.2f} s; others: {' '.join(f'{t:.2f}' for t in lists)} s"
    )
    print(
        f"  a decision shows in at most {1000 * max(shown):.0f} ms, and is on disk in {1000 * median(written):.0f} ms"
    )
    return [first, *lists], max(shown)


def main(corpus):
    with TemporaryDirectory() as scratch:
        folder, results = make_workspace(Path(scratch), corpus), []
        for limit in (PASSAGES // 100, PASSAGES):
            print(f"{build(folder, limit):,} passages:")
            results.append(times(folder))
    (few, _), (many, lag) = results
    is_quick = max(many) < MOST_SECONDS_TO_OPEN and lag < MOST_SECONDS_TO_SHOW
    return judge("a list of 100 times as many", median(many) / median(few), 3) and is_quick


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]).resolve()))
