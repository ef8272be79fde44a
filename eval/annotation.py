"""Chosen words against running text, and how many changed labels `check` finds."""

import random
from functools import partial
from pathlib import Path
from statistics import mean

import simtag
from eval import ours, protocol, report
from simtag.evaluation.plots import plot

SIZES = [100, 300, 1000]
CHANGED = 0.02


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


def main() -> None:
    folders = [report.arguments(__doc__).corpora / name for name in protocol.AFRICAN]
    lines = {}
    for points in zip(
        *ours.on_all_cores(partial(curves, folder) for folder in folders), strict=True
    ):
        point = {"size": points[0]["size"], "accuracy": mean(p["accuracy"] for p in points)}
        lines.setdefault(points[0]["annotation"], []).append(point)
    rows = [[name, *(point["accuracy"] for point in points)] for name, points in lines.items()]
    report.publish("annotation.md", "choosing", report.table(["Labels", *map(str, SIZES)], rows))
    plot({"14 African languages": lines}, protocol.DOCS / "choosing.png")
    shares = ours.on_all_cores(partial(found_share, folder) for folder in folders)
    row = ["Changed labels in the top 2%", *(f"{f(shares):.0f}%" for f in (mean, min, max))]
    report.publish("annotation.md", "checking", report.table(["", "Mean", "Worst", "Best"], [row]))


if __name__ == "__main__":
    main()
