"""The default tagger beside CRFsuite, UDPipe and NLTK: the tables and plot of docs/accuracy.md."""

from functools import partial
from pathlib import Path
from statistics import mean

from eval import ours, report
from eval.peers import PEERS, peer_accuracy
from eval.protocol import AFRICAN, DOCS, LARGE_RAW, OTHER
from simtag.evaluation.plots import plot

BIG = ["is", "en-brown", "en-gum"]
ROWS = [
    ("African, 1k", AFRICAN, 1000),
    ("African, 10k", AFRICAN, 10_000),
    ("African, all", AFRICAN, None),
    ("Large-raw, 1k", LARGE_RAW, 1000),
    ("Large-raw, 10k", LARGE_RAW, 10_000),
    *(
        (f"{name}, {label}", [name], size)
        for name in BIG
        for label, size in (("100k", 100_000), ("all", None))
    ),
]
TAGGERS = ["simtag", *PEERS]


def measure(tagger: str, folder: Path, size: int | None) -> float | None:
    if tagger == "simtag":
        return ours.accuracy(folder, size)
    # UDPipe and NLTK take minutes for each 100k words, so they run at that size on one corpus only.
    large = (
        folder.name in BIG and size not in (1000, 10_000) and (folder.name, size) != ("is", 100_000)
    )
    return None if large and tagger != "CRFsuite" else peer_accuracy(tagger, folder, size)


def sizes_of(name: str) -> list[int | None]:
    return [1000, 10_000, *([100_000] if name in BIG else []), None]


def main() -> None:
    corpora, names = report.arguments(__doc__).corpora, LARGE_RAW + AFRICAN + OTHER
    cases = [
        (tagger, name, size) for name in names for size in sizes_of(name) for tagger in TAGGERS
    ]
    jobs = (partial(measure, tagger, corpora / name, size) for tagger, name, size in cases)
    results = dict(zip(cases, ours.on_all_cores(jobs), strict=True))

    def average(tagger: str, group: list[str], size: int | None) -> float | None:
        values = [results[tagger, name, size] for name in group]
        return None if None in values else mean(values)

    rows = [[label, *(average(t, group, size) for t in TAGGERS)] for label, group, size in ROWS]
    report.publish("accuracy.md", "means", report.table(["UPOS accuracy", *TAGGERS], rows))
    rows = [
        [
            name,
            *(
                f"{results['simtag', name, s]:.1f} / {results['CRFsuite', name, s]:.1f}"
                for s in (1000, 10_000, None)
            ),
        ]
        for name in AFRICAN + LARGE_RAW + OTHER
    ]
    report.publish(
        "accuracy.md", "corpora", report.table(["simtag / CRFsuite", "1k", "10k", "all"], rows)
    )
    errors = [
        [
            label,
            f"{mean(ours.scores(corpora / name, size)['calibration_error'] for name in group):.3f}",
        ]
        for label, group, size in ROWS[:5]
    ]
    report.publish(
        "accuracy.md", "calibration", report.table(["", "Expected calibration error"], errors)
    )

    def lines(group: list[str]) -> dict[str, list[dict[str, float]]]:
        def words(size: int | None) -> float:
            return size or mean(
                ours.training_file(corpora / n, None).read_text().count("\t") / 9 for n in group
            )

        return {
            tagger: [
                {"size": words(size), "accuracy": value}
                for size in sizes_of(group[0])
                if (value := average(tagger, group, size))
            ]
            for tagger in TAGGERS
        }

    plot(
        {"14 African languages": lines(AFRICAN), "Icelandic": lines(["is"])}, DOCS / "accuracy.png"
    )


if __name__ == "__main__":
    main()
