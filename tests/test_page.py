"""The annotation page in headless Chromium, served by the real command."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from conftest import PROGRAM
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def annotating(browser, path, *options):
    command = [*PROGRAM, "annotate", path, "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, page, requests = process.stdout.readline().strip(), browser.new_page(), []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(address)
            expect(page.locator("#word")).not_to_be_empty()
            yield page, process
            assert address.startswith("http://127.0.0.1:") and all(
                url.startswith(address) for url in requests
            )
        finally:
            process.kill()


def test_keys_label_skip_undo_and_a_killed_server_loses_nothing(browser, write):
    path = write("a.txt", " ".join(f"word{i}" for i in range(300)))
    with annotating(browser, path) as (page, process):
        first = page.inner_text("#word")
        page.keyboard.type("no")
        expect(page.locator("#status")).to_have_text(f"Saved {first} as NOUN")
        page.keyboard.press("Backspace")
        expect(page.locator("#word")).to_have_text(first)
        page.keyboard.press("v")
        expect(page.locator("#status")).to_have_text(f"Saved {first} as VERB")
        for _ in range(200):  # Until the model behind the page has a guess.
            shown = page.inner_text("#word")
            if page.inner_text("#guess") == "Accept VERB":
                break
            page.keyboard.press("ArrowRight")
            expect(page.locator("#word")).not_to_have_text(shown)
            page.wait_for_timeout(500)
        page.keyboard.press("Enter")
        expect(page.locator("#count")).to_contain_text("2 of 300")
        process.kill()
        process.wait()
        page.keyboard.press("x")
        expect(page.locator("#status")).to_contain_text("Not saved")
    assert path.with_suffix(".conllu").read_text().count("\tVERB\t") == 2
    with annotating(browser, path) as (page, _):
        expect(page.locator("#count")).to_contain_text("2 of 300")


def test_corpus_text_stays_text_and_runs_right_to_left(browser, write):
    text = "أين <img/src=x/onerror=alert(1)> البيت Ọ̀rọ̀ <b>هنا</b>"
    with annotating(browser, write("a.txt", text), "--tokenized", "--tags", "<i>N,V") as (page, _):
        assert page.inner_text("#sentence") == text
        assert page.locator("img, #sentence b, #tags i").count() == 0
        assert (
            page.eval_on_selector("#sentence", "node => getComputedStyle(node).direction") == "rtl"
        )
