"""How soon the annotation page confirms a label, and whether typing ahead loses any."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from eval import report

SIZES = [10_000, 1_000_000]
LABELS, BETWEEN_MS = 60, 150
AHEAD, KEY_MS = 40, 20
# From the key's own time to the moment at which the page says "Saved".
_STOPWATCH = """
window.delays = [];
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
new MutationObserver(() => {
  if (document.getElementById("status").textContent.startsWith("Saved"))
    delays.push(performance.now() - pressed);
}).observe(document.getElementById("status"), { childList: true });
"""


def made_up_text(words: int) -> str:
    """Sentences of 15 words, whose frequencies follow Zipf's law."""
    rng, syllables = random.Random(0), [c + v for c in "bdfgklmnprstwy" for v in "aeiou"]
    types = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(words // 20)]
    tokens = rng.choices(types, [1 / rank for rank in range(1, len(types) + 1)], k=words)
    return "".join(" ".join(tokens[i : i + 15]) + "\n" for i in range(0, words, 15))


def measure(browser, text: Path) -> list[str]:
    command = [sys.executable, "-m", "simtag", "annotate", text, "--no-browser"]
    start, page = time.perf_counter(), browser.new_page()
    page.set_default_timeout(300_000)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            page.goto(process.stdout.readline().strip())
            page.wait_for_selector("#word")
            first_word = time.perf_counter() - start
            page.evaluate(_STOPWATCH)
            for i in range(LABELS):
                page.keyboard.press("vx"[i % 2])
                page.wait_for_timeout(BETWEEN_MS)  # First, since watching the page slows it.
                page.wait_for_selector("#actions[aria-busy=false]")
            delays = page.evaluate("delays")
            page.keyboard.type("av" * AHEAD, delay=KEY_MS)
            page.wait_for_selector("#actions[aria-busy=false]")
        finally:
            process.terminate()
    page.close()
    saved = text.with_suffix(".conllu").read_text().count("\tADV\t")
    times = median(delays), quantiles(delays, n=20)[-1]
    return [f"{first_word:.1f} s", *(f"{x:.0f} ms" for x in times), f"{saved} of {AHEAD}"]


def main() -> None:
    rows = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in SIZES:
            text = Path(folder, f"{size}.txt")
            text.write_text(made_up_text(size))
            rows.append([f"{size:,}", *measure(browser, text)])
    header = ["Words", "Start to first word", "Label, median", "95th percentile"]
    header.append(f"Saved at {KEY_MS} ms a key")
    report.publish("speed.md", "page", report.table(header, rows))


if __name__ == "__main__":
    main()
