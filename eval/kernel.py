"""The kernel tagger's learning curves beside the published ones: docs/kernel.md."""

import lzma
from functools import partial
from pathlib import Path
from statistics import mean

import simtag
from eval import ours, protocol, report
from simtag.evaluation.plots import plot, short_size

SIZES = [1000, 10_000, 100_000, 1_000_000]
PUBLISHED = {
    "published, 1M-token thesaurus": [70.7, 78.8, 87.7, 92.9],
    "published, 33M-token thesaurus": [72.9, 81.7, 88.5, 92.8],
}


def curve(folder: Path, raw_words: int | None = None) -> list[dict[str, float]]:
    thesaurus = ours.thesaurus(folder)
    if raw_words:
        path, words = protocol.cache_path(f"{folder.name}-raw-{raw_words}.txt"), 0
        with lzma.open(folder / "raw.txt.xz") as lines, path.open("wb") as start:
            while words < raw_words and (line := lines.readline()):
                words += len(line.split())
                start.write(line)
        thesaurus = simtag.Thesaurus.build(path)
    train, test = folder / "train.conllu.gz", folder / "test.conllu.gz"
    return simtag.learning_curve(
        train, test=test, sizes=SIZES, methods=["kernel"], thesauri=[thesaurus]
    )


def main() -> None:
    corpora = report.arguments(__doc__).corpora
    jobs = {
        "cs, 1M-word thesaurus": partial(curve, corpora / "cs", 1_000_000),
        "cs, whole thesaurus": partial(curve, corpora / "cs"),
        **{name: partial(curve, corpora / name) for name in ("is", "en-brown")},
    }
    lines = dict(zip(jobs, ours.on_all_cores(jobs.values()), strict=True))
    for name, values in PUBLISHED.items():
        lines[name] = [
            {"size": s, "accuracy": v, "dashed": True} for s, v in zip(SIZES, values, strict=True)
        ]
    rows = []
    for name, points in lines.items():
        cells = [
            f"{p['accuracy']:.1f}" + f" ({short_size(p['size'])})" * (p["size"] not in SIZES)
            for p in points
        ]
        rows.append([name, *cells, *[""] * (len(SIZES) - len(cells))])
    report.publish("kernel.md", "curves", report.table(["", *map(short_size, SIZES)], rows))
    published = {name: lines[name] for name in PUBLISHED}
    czech, others = (
        {name: lines[name] for name in part} | published
        for part in (list(jobs)[:2], list(jobs)[2:])
    )
    plot(
        {"Czech": czech, "Icelandic and English": others},
        protocol.DOCS / "kernel.png",
        forecast=False,
        force=True,
    )

    def african(size: int | None, search: str) -> str:
        jobs = (
            partial(ours.accuracy, corpora / n, size, method="kernel", search=search)
            for n in protocol.AFRICAN
        )
        return f"{mean(ours.on_all_cores(jobs)):.2f}"

    rows = [
        [search, *(african(size, search) for size in (1000, 10_000, None))]
        for search in ("annoy", "exact")
    ]
    report.publish(
        "kernel.md", "african", report.table(["African mean, `--search`", "1k", "10k", "all"], rows)
    )


if __name__ == "__main__":
    main()
