"""The default tagger beside its peers: the tables and plot of docs/accuracy.md.

With --only, the other taggers keep the figures that the page has. UDPipe's take about an hour.
"""

from functools import partial
from pathlib import Path
from statistics import mean

from eval import ours, peers, protocol, report
from eval.clusters import crfsuite_with_clusters
from eval.protocol import AFRICAN, DOCS, LARGE_RAW, OTHER
from simtag.evaluation.plots import plot

BIG = ["is", "en-brown", "en-gum"]
ROWS = {
    "African, 1k": (AFRICAN, 1000),
    "African, 10k": (AFRICAN, 10_000),
    "African, all": (AFRICAN, None),
    "Large-raw, 1k": (LARGE_RAW, 1000),
    "Large-raw, 10k": (LARGE_RAW, 10_000),
    **{
        f"{x}, {label}": ([x], size)
        for x in BIG
        for label, size in (("100k", 100_000), ("all", None))
    },
}
ALONE, CLUSTERS = "simtag, no raw text", "CRFsuite with clusters"
PEERS = {
    CLUSTERS: ("python-crfsuite", crfsuite_with_clusters),
    "CRFsuite": ("python-crfsuite", peers.crfsuite),
    "UDPipe": ("ufal.udpipe", peers.udpipe),
    "NLTK": ("nltk", peers.nltk),
}
TAGGERS = ["simtag", ALONE, *PEERS]


def peer_accuracy(peer: str, folder: Path, size: int | None) -> float:
    library, train = PEERS[peer]

    def measure() -> float:
        sentences, gold = protocol.tagged(folder, "train", size), protocol.tagged(folder, "test")
        tag = train(folder, sentences) if peer == CLUSTERS else train(sentences)
        return protocol.accuracy(gold, tag(protocol.words_of(gold)))

    name = f"{peer}-{peers.settings(library, train)}-{folder.name}-{size or 'all'}"
    return protocol.remembered(name, measure)


def measure(tagger: str, folder: Path, size: int | None) -> float | None:
    if tagger == "simtag":
        return ours.accuracy(folder, size)
    large = folder.name in BIG and size not in (1000, 10_000)
    if tagger == ALONE:
        return None if large else ours.accuracy(folder, size, thesaurus=None)
    # These take minutes for each 100k words, so they run at that size on one corpus only.
    if large and tagger != "CRFsuite" and (folder.name, size) != ("is", 100_000):
        return None
    if large and tagger == CLUSTERS:
        return None
    return peer_accuracy(tagger, folder, size)


def means(corpora: Path, taggers: list[str]) -> dict[str, dict[str, float | None]]:
    cases = [(t, name, size) for t in taggers for group, size in ROWS.values() for name in group]
    cases.sort(key=lambda case: case[1])  # A worker keeps one thesaurus at a time.
    jobs = (partial(measure, tagger, corpora / name, size) for tagger, name, size in cases)
    results = dict(zip(cases, ours.on_all_cores(jobs), strict=True))
    figures = {
        label: {tagger: float(cell) if cell else None for tagger, cell in row.items()}
        for label, row in report.published("accuracy.md", "means").items()
    }
    for label, (group, size) in ROWS.items():
        for tagger in taggers:
            values = [results[tagger, name, size] for name in group]
            figures[label][tagger] = None if None in values else mean(values)
    rows = [[label, *map(figures[label].get, TAGGERS)] for label in ROWS]
    report.publish("accuracy.md", "means", report.table(["UPOS accuracy", *TAGGERS], rows))
    return figures


def by_corpus(corpora: Path) -> None:
    names, sizes = AFRICAN + LARGE_RAW + OTHER, (1000, 10_000, None)
    jobs = (partial(ours.accuracy, corpora / name, size) for name in names for size in sizes)
    results = iter(ours.on_all_cores(jobs))
    rows = [[name, *(next(results) for _ in sizes)] for name in names]
    report.publish("accuracy.md", "corpora", report.table(["simtag", "1k", "10k", "all"], rows))
    errors = [
        [label, f"{mean(ours.scores(corpora / x, size)['calibration_error'] for x in group):.3f}"]
        for label, (group, size) in list(ROWS.items())[:5]
    ]
    report.publish(
        "accuracy.md", "calibration", report.table(["", "Expected calibration error"], errors)
    )


def main() -> None:
    chosen = report.arguments(__doc__, TAGGERS)
    figures = means(chosen.corpora, chosen.only)
    if "simtag" in chosen.only:
        by_corpus(chosen.corpora)
    whole = mean(sum(map(len, protocol.tagged(chosen.corpora / x, "train"))) for x in AFRICAN)
    panels = {
        title: {
            tagger: [
                {"size": size or whole, "accuracy": figures[label].get(tagger)}
                for label, (group, size) in ROWS.items()
                if group == wanted
            ]
            for tagger in TAGGERS
        }
        for title, wanted in (
            ("14 African languages", AFRICAN),
            ("Five with much raw text", LARGE_RAW),
        )
    }
    plot(panels, DOCS / "accuracy.png", force=True)


if __name__ == "__main__":
    main()
