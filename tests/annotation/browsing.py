"""The page in headless Chromium: one browser, and servers in this process or as the real command."""

import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import pytest
from conftest import IN_CI, PROGRAM, STORY, TAGGED, conllu, pairs, read
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

import simtag
from simtag.annotation.serving import server
from simtag.annotation.serving.address import HOST

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM and not IN_CI, reason="needs Chromium")
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)
# On a busy machine, a slow answer must not pass for a suspended server.
_PATIENT = "const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms >= 4000 ? 1e6 : ms)"
# A number among the keys lets that many milliseconds pass on the keyboard's clock.
_PRESS = """keys => {
    let time = performance.now();
    for (const key of keys) {
        if (typeof key === "number") { time += key; continue; }
        const about = {bubbles: true, cancelable: true, ...(key.key ? key : {key})};
        const event = new KeyboardEvent("keydown", about);
        Object.defineProperty(event, "timeStamp", {value: time});
        document.activeElement.dispatchEvent(event);
    }
}"""
_DOUBLE_PRESS = """async key => {
    const press = (timeStamp) => document.activeElement.dispatchEvent(Object.defineProperty(
        new KeyboardEvent("keydown", {key, bubbles: true}), "timeStamp", {value: timeStamp}));
    const start = performance.now() + 60000;
    press(start);
    while (document.querySelector("[aria-busy=true]")) await new Promise(requestAnimationFrame);
    press(start + 200);
}"""
WORDS = " ".join(f"{a}{b}{c}" for a in "bdgklm" for b in "aeiou" for c in "nrst")


def village(labelled=30, sentences=45):
    """CoNLL-U of the example sentences, of which the first have their tags."""
    return conllu(
        *(
            " ".join(f"{word}/_/{tag if i < labelled else '_'}" for word, tag in sentence)
            for i, sentence in enumerate(pairs(TAGGED)[:sentences])
        )
    )


def labels(path, **options):
    return [pair for sentence in read(path, **options) for pair in sentence if pair[1] != "_"]


@contextmanager
def serving(path, tags=None, port=0, **options):
    """Yields the address."""
    session = server.open_session(str(path), None, tags, (), options)
    address = server.listen(session, port)
    app = server.application(session, address.secret)
    with address.listener:
        web = make_server(HOST, 0, app, threaded=True, fd=address.listener.fileno())
    thread = threading.Thread(target=web.serve_forever, args=[0.02])
    thread.start()
    try:
        yield address.url
    finally:
        web.shutdown()
        thread.join()
        session.close()


@contextmanager
def running(path, *options):
    """The real command, which is killed at the end. Yields the address and the process."""
    command = [*PROGRAM, "annotate", path, "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.kill()


class Tab:
    def __init__(self, page):
        self.page, self.status = page, page.locator("#status")
        self._last_key = None

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        """Wait until all that was typed is done."""
        self.page.wait_for_selector("#actions[aria-busy=false]", state="attached")

    def look(self):
        """For so long that the next press is no double press."""
        self.page.wait_for_timeout(400)

    def rush(self, *keys):
        """With no pause between the keys, however busy the machine is."""
        self.page.evaluate(_PRESS, keys)

    def type(self, text):
        self.rush(*text, "Escape")
        self.settle()

    def press(self, *keys):
        """As a person does who looks at the page before each key."""
        for key in keys:
            if key == self._last_key:
                self.look()
            self._last_key = key
            self.page.keyboard.press(key)
            self.settle()

    def double_press(self, key):
        """The page has answered before the second press, however soon that comes."""
        self.look()
        self.page.evaluate(_DOUBLE_PRESS, key)
        self.settle()

    def given(self):
        """The tags saved so far, oldest first."""
        self.settle()
        self.press("Escape", "3")
        tags = self["#labels .tag"].all_inner_texts()[::-1]
        self.press("Escape", "1")
        return tags

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def choose(self, tag):
        self.click(f"#tags button:has(b:has(bdi:text-is('{tag}')))")

    def download(self, button, folder):
        with self.page.expect_download() as download:
            self.page.click(button)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    @property
    def word(self):
        return self.page.inner_text("#word")


@pytest.fixture(scope="module")
def context():
    simtag.suggest(STORY, 1, annotated=TAGGED)  # Compiling must not count against a wait.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        context = browser.new_context(viewport={"width": 1100, "height": 700})
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture
def visit(context):
    """Open a tab on an address, or on a file. No tab may fail, or ask anything of another place."""
    mishaps = []

    def visit(where, patient=True, **options):
        address = where if isinstance(where, str) else held.enter_context(serving(where, **options))
        page = context.new_page()
        held.callback(page.close)
        page.on("pageerror", mishaps.append)
        own = (address, "blob:")
        page.on("request", lambda x: x.url.startswith(own) or mishaps.append(x.url))
        if patient:
            page.add_init_script(_PATIENT)
        page.goto(address)
        page.wait_for_selector("#word, #sentence:has-text('No word')")
        return Tab(page)

    with ExitStack() as held:
        yield visit
    assert not mishaps
