"""Published findings about methods and features, tested on our corpora: docs/findings.md."""

from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from eval import ours, protocol, report
from simtag.evaluation.plots import plot, short_size
from simtag.methods.options import METHODS

Run = tuple[list[str], int | None, dict[str, Any]]
PLAIN_LSTM = {"method": "lstm", "unstacked": True}
GROUPS = ["character", "case", "position", "affix"]
PATTERNS = ["ddfWaa", "dfWaa", "ddfWa", "fWaa", "ddfW", "dfW", "fWa"]
SIZES = [1000, 10_000, 100_000, None]


def grid(
    corpora: Path, name: str, corner: str, rows: dict[str, dict[str, Any]], columns: dict[str, Run]
) -> list[list[float]]:
    """Publish the mean accuracy of each row's options in each column's runs."""
    cells = [
        [partial(ours.accuracy, corpora / corpus, size, **options, **more) for corpus in group]
        for options in rows.values()
        for group, size, more in columns.values()
    ]
    results = iter(ours.on_all_cores(job for cell in cells for job in cell))
    means = iter([mean(next(results) for _ in cell) for cell in cells])
    values = [[next(means) for _ in columns] for _ in rows]
    lines = [[label, *(f"{x:.2f}" for x in row)] for label, row in zip(rows, values, strict=True)]
    report.publish("findings.md", name, report.table([corner, *columns], lines))
    return values


def stacking(corpora: Path) -> None:
    columns: dict[str, Run] = {
        "African, 1k": (protocol.AFRICAN, 1000, {}),
        "African, all": (protocol.AFRICAN, None, {}),
        **{name: ([name], None, {}) for name in ("en-gum", "en-brown")},
    }
    grid(corpora, "stacking", "", {"`crf`": {}, "`lstm`": {"method": "lstm"}}, columns)


def classic(corpora: Path) -> None:
    rows = {
        "HMM, bigram": {"method": "hmm", "order": 2},
        "HMM, trigram": {"method": "hmm"},
        "Memory-based": {"method": "memory"},
        "LSTM, one-way": {**PLAIN_LSTM, "one_way": True},
        "BiLSTM": PLAIN_LSTM,
    }
    grid(corpora, "classic", "", rows, {name: ([name], None, {}) for name in ("en-brown", "de")})


def vectors(corpora: Path) -> None:
    rows = {
        "thesaurus only": {},
        **{f"`--vectors {v}`": {"vectors": v} for v in ("fasttext", "skipgram")},
    }
    group = ["wol", "zul"]
    columns: dict[str, Run] = {
        "`kernel`": (group, 1000, {"method": "kernel"}),
        "`crf`": (group, 1000, {}),
        "BiLSTM": (group, 10_000, PLAIN_LSTM),
    }
    grid(corpora, "vectors", "", rows, columns)


def groups(corpora: Path) -> None:
    rows = {
        "none of the four": {"without": ",".join(GROUPS)},
        **{f"only {g}": {"without": ",".join(x for x in GROUPS if x != g)} for g in GROUPS},
        "all": {},
        **{
            f"all, without {g}": {"without": g}
            for g in ("vectors", "neighbours", "vectors,neighbours")
        },
    }
    columns: dict[str, Run] = {
        "`crf`, 1k": (["en-gum"], 1000, {}),
        "`crf`, 30k": (["en-gum"], 30_000, {}),
        "LSTM, one-way, 30k": (["en-gum"], 30_000, {**PLAIN_LSTM, "one_way": True}),
    }
    grid(corpora, "groups", "en-gum", rows, columns)


def context(corpora: Path) -> None:
    stts = {"tag_column": "xpos"}
    rows = {
        "forward": {},
        "backward": {"backward": True},
        "Jeffrey, k = 5": {"metric": "jeffrey", "k": 5},
    }
    columns: dict[str, Run] = {
        p: (["de"], None, {**stts, "method": "memory", "pattern": p}) for p in PATTERNS
    }
    grid(corpora, "patterns", "`memory`", rows, columns)
    windows = {
        f"`crf --left {a} --right {b}`": {"left": a, "right": b} for a in (0, 2) for b in (0, 2)
    }
    grid(
        corpora,
        "sides",
        "",
        {**windows, "`hmm`": {"method": "hmm"}},
        {"de, STTS": (["de"], None, stts)},
    )


def window(corpora: Path) -> None:
    rows = {f"window {n}": {"left": n, "right": n} for n in (0, 2)}
    grid(
        corpora,
        "window",
        "African mean",
        rows,
        {str(n): (protocol.AFRICAN, n, {}) for n in (100, 300)},
    )


def curves(corpora: Path) -> None:
    rows = {f"`{method}`": {} if method == "crf" else {"method": method} for method in METHODS}
    total = sum(map(len, protocol.tagged(corpora / "en-brown", "train")))
    values = grid(
        corpora,
        "curves",
        "en-brown",
        rows,
        {short_size(s or total): (["en-brown"], s, {}) for s in SIZES},
    )
    lines = {
        method: [{"size": size or total, "accuracy": x} for size, x in zip(SIZES, row, strict=True)]
        for method, row in zip(METHODS, values, strict=True)
    }
    plot({"English (Brown)": lines}, protocol.DOCS / "methods.png", force=True)


PARTS = {
    part.__name__: part for part in (stacking, classic, vectors, groups, context, window, curves)
}

if __name__ == "__main__":
    chosen = report.arguments(__doc__, PARTS)
    for part in chosen.only:
        PARTS[part](chosen.corpora)
