"""Time and memory on very large and very awkward text, which this generates. Run it alone."""

from pathlib import Path

import numpy as np

from eval import protocol, report, speed, timing
from simtag.text.strings import Strings

SYLLABLES = Strings.of([c + v for c in "bdfghklmnprstvyz" for v in "aeio"] + [""])


def generate(name: str, tokens: int, sentence_end: str = ".\n") -> Path:
    """Words by Zipf's law without an upper rank, so that new ones never stop coming."""
    path, rng = protocol.cache_path(name), np.random.default_rng(0)
    ends = Strings.of(["", sentence_end.strip()])
    with path.open("wb") as stream:
        for _ in range(tokens // 10**6):
            ranks = np.minimum(rng.random(10**6) ** -5.0, 2.0**48 - 1).astype(np.int64)
            parts = [
                SYLLABLES[np.where(ranks >> shift, ranks >> shift & 63, 64)]
                for shift in range(0, 48, 6)
            ]
            last = rng.random(10**6) < 0.05
            text = Strings.zip(10**6, *parts, ends[last.astype(np.intp)], " ")
            if sentence_end.endswith("\n"):
                text.data[text.ends[last] - 1] = ord("\n")
            stream.write(text.data.data)
    return path


def main() -> None:
    model = speed.model(report.arguments(__doc__).corpora / "wol")
    tag, rows = ["tag", model], []
    for job, arguments, tokens, sentence_end in [
        ("`tag`, 5M words", tag, 5, ".\n"),
        ("`tag`, 50M words", tag, 50, ".\n"),
        ("`tag`, 45M words with no line break", tag, 45, "."),
        ("`tag`, one sentence of 1M words", tag, 1, ""),
        ("`thesaurus build`, 20M words", ["thesaurus", "build", "-o", speed.THESAURUS], 20, ".\n"),
        (
            "`thesaurus build`, 200M words",
            ["thesaurus", "build", "-o", speed.THESAURUS],
            200,
            ".\n",
        ),
    ]:
        text = generate("generated.txt", tokens * 10**6, sentence_end)
        measured = timing.python_once("-m", "simtag", *arguments, text)
        rows.append([job, f"{text.stat().st_size / 1e6:,.0f} MB", *timing.shown(measured)])
        text.unlink()
    report.publish("speed.md", "scaling", report.table(["Job", "Text", "Time", "Memory"], rows))


if __name__ == "__main__":
    main()
