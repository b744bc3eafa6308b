"""A headless Chromium, and the workbench in a process of its own."""

import re
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.workspace import spawn

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_SELECT = """words => {
    const places = [...document.querySelectorAll(".leaves .source")].flatMap(leaf => {
        const walker = document.createTreeWalker(leaf, NodeFilter.SHOW_TEXT), found = [];
        for (let node; (node = walker.nextNode()); )
            for (let at = 0; at < node.length; at++) found.push([node, at]);
        return found;
    });
    const start = places.map(([node, at]) => node.data[at]).join("").indexOf(words);
    const [last, at] = places[start + words.length - 1];
    getSelection().setBaseAndExtent(...places[start], last, at + 1);
}"""

expect.set_options(timeout=15_000)


@contextmanager
def opened(address, **options):
    """Open a file or a URL, and fail on any script error. `page.requested` lists what it loaded.

    No build can run in this process meanwhile, since Playwright holds the event loop.
    """
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        page = browser.new_context(**options).new_page()
        errors, page.requested = [], []
        page.on("pageerror", errors.append)
        page.on("request", lambda request: page.requested.append(request.url))
        page.set_default_timeout(15_000)
        page.goto(address if "://" in str(address) else Path(address).resolve().as_uri())
        yield page
        assert not errors


class Server:
    """`kaoju open`, or another command that serves the workbench."""

    def __init__(self, *command):
        self._command = command or ("open",)

    def start(self):
        self._process = spawn(*self._command)
        line = self._process.stdout.readline()
        assert line, self._process.stderr.read()
        self.address = re.search(r"http://127\.0\.0\.1:\S+", line)[0]
        return self

    def stop(self, how=signal.SIGINT):
        self._process.send_signal(how)
        assert "Traceback" not in self._process.communicate(timeout=20)[1]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@contextmanager
def workbench(place="", **options):
    """The page at #/PLACE. `page.server` is its server, and it may load nothing from elsewhere."""
    permissions = ["clipboard-read", "clipboard-write"]
    with (
        Server() as server,
        opened(f"{server.address}#/{place}", permissions=permissions, **options) as page,
    ):
        page.server = server
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert all(url.startswith((server.address, "data:")) for url in page.requested)


def go(page, screen):
    page.locator("nav").get_by_role("link", name=screen, exact=True).click()
    expect(page.locator("h1")).to_have_text(screen)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def field(within, label):
    return within.get_by_label(label, exact=True).first


def search(within, words):
    within.get_by_role("searchbox").first.fill(words)
    within.get_by_role("searchbox").first.press("Enter")


def saved(page):
    expect(page.locator(".save-state")).to_have_text("均已保存")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(file := Path("下载", download.value.suggested_filename))
    return file


def drop(page, label, file):
    page.locator(".drop", has_text=label).locator("input").set_input_files(file)


def build(page, button="生成 Word 稿"):
    go(page, "生成")
    press(page, button)
    expect(page.get_by_text("已生成，是最新的")).to_be_visible(timeout=120_000)


def select(page, words):
    """In the book that is open, as a drag of the mouse would. They may run over two pages."""
    page.locator(".leaves .source").first.wait_for()
    page.evaluate(_SELECT, words)
    expect(page.locator(".reader footer")).to_contain_text(f"已选：{words}")


def shown(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.piece)")
