"""Few labels: chosen words, related languages, and how many changed labels `check` finds."""

import random
import time
from functools import partial
from pathlib import Path
from statistics import mean

import simtag
from eval import ours, protocol, report
from simtag.evaluation.plots import plot

SIZES = [100, 300, 1000]
CHANGED = 0.02
PAIRS = {
    "hsb": "cs",
    "nds": "de",
    "lij": "it",
    "mdf": "myv",
    "jv": "id",
    "pcm": "en-gum",
    "da": "no",
}
RELATED_WORDS, UNRELATED, UNRELATED_AT = 30_000, "swa", 300
TIMED, TIMED_LABELS, TIMED_RUNS = "nds", 300, 3


def curves(folder: Path) -> list[dict[str, object]]:
    train, test = folder / "train.conllu.gz", folder / "test.conllu.gz"
    return simtag.learning_curve(
        train, test=test, sizes=SIZES, thesauri=[ours.thesaurus(folder)], active=True
    )


def found_share(folder: Path) -> float:
    """Change some labels at random, and see how many of them are in as many top findings."""
    rows = [line.split("\t") for line in protocol.conllu_text(folder, "train").split("\n")]
    words, rng = [i for i, row in enumerate(rows) if row[0].isdigit()], random.Random(0)
    tags, changed = (
        sorted({rows[i][3] for i in words}),
        rng.sample(words, round(CHANGED * len(words))),
    )
    for i in changed:
        rows[i][3] = rng.choice([tag for tag in tags if tag != rows[i][3]])
    path = protocol.cache_path(f"changed-{folder.name}.conllu")
    path.write_text("\n".join(map("\t".join, rows)))
    found = simtag.check(path, len(changed), thesaurus=ours.thesaurus(folder))
    return 100 * len({finding["line"] - 1 for finding in found} & set(changed)) / len(changed)


def with_relative(folder: Path, size: int, relative: str | None) -> simtag.Tagger:
    related = [ours.training_file(folder.parent / relative, RELATED_WORDS)] if relative else []
    return simtag.Tagger.train(
        [ours.training_file(folder, size)] if size else [],
        thesaurus=ours.thesaurus(folder),
        related=related,
        tag_column="upos",
        skip=ours.ONLY_TAGS,
    )


def pair_accuracy(folder: Path, size: int, relative: str | None) -> float:
    def measure() -> float:
        tagger = with_relative(folder, size, relative)
        return simtag.evaluate(tagger, folder / "test.conllu.gz")["accuracy"]

    return protocol.remembered(f"{ours.version()}-{folder.name}-{size}-with-{relative}", measure)


def choosing(corpora: Path) -> None:
    lines = {}
    jobs = (partial(curves, corpora / name) for name in protocol.AFRICAN)
    for points in zip(*ours.on_all_cores(jobs), strict=True):
        point = {"size": points[0]["size"], "accuracy": mean(p["accuracy"] for p in points)}
        lines.setdefault(points[0]["annotation"], []).append(point)
    rows = [[name, *(point["accuracy"] for point in points)] for name, points in lines.items()]
    report.publish("annotation.md", "choosing", report.table(["Labels", *map(str, SIZES)], rows))
    plot({"14 African languages": lines}, protocol.DOCS / "choosing.png", force=True)


def related(corpora: Path) -> None:
    def row(size: int, relatives: dict[str, str | None]) -> list[float]:
        jobs = (partial(pair_accuracy, corpora / own, size, x) for own, x in relatives.items())
        return ours.on_all_cores(jobs)

    sizes = [0, *SIZES]
    helped = [row(size, PAIRS) for size in sizes]
    rows = [[f"{a} from {b}", *x] for (a, b), *x in zip(PAIRS.items(), *helped, strict=True)]
    unrelated = mean(row(UNRELATED_AT, dict.fromkeys(PAIRS, UNRELATED)))
    rows += [
        ["Mean, with the relative", *map(mean, helped)],
        ["Mean, alone", None, *(mean(row(size, dict.fromkeys(PAIRS))) for size in SIZES)],
        [f"Mean, with {UNRELATED}", *(unrelated if n == UNRELATED_AT else None for n in sizes)],
    ]
    report.publish("related.md", "pairs", report.table(["Labels", *map(str, sizes)], rows))


def cost(corpora: Path) -> None:
    """Processor time, the least of a few runs. A fresh model has not met any of the words."""
    folder, rows = corpora / TIMED, []
    sentences = protocol.words_of(protocol.tagged(folder, "train"))
    for name, relative in (("Alone", None), ("With the relative", PAIRS[TIMED])):
        training, tagging = [], []
        for _ in range(TIMED_RUNS):
            start = time.process_time()
            tagger = with_relative(folder, TIMED_LABELS, relative)
            training.append(time.process_time() - start)
            start = time.process_time()
            tagger.tag_sentences(sentences * 10)
            tagging.append(time.process_time() - start)
        tagger.save(path := protocol.cache_path("related.model"))
        rows.append([name, min(training), 1000 * min(tagging), path.stat().st_size // 1000])
    header = ["", "Training, s", "Tagging 113k words, ms", "Model, kB"]
    report.publish("speed.md", "related", report.table(header, rows))


def checking(corpora: Path) -> None:
    shares = ours.on_all_cores(partial(found_share, corpora / name) for name in protocol.AFRICAN)
    row = ["Changed labels in the top 2%", *(f"{f(shares):.0f}%" for f in (mean, min, max))]
    report.publish("annotation.md", "checking", report.table(["", "Mean", "Worst", "Best"], [row]))


def main() -> None:
    parts = {part.__name__: part for part in (choosing, related, cost, checking)}
    arguments = report.arguments(__doc__, parts)
    for name in arguments.only:
        parts[name](arguments.corpora)


if __name__ == "__main__":
    main()
