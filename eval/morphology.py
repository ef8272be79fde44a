"""Lemmas, features and XPOS beside UDPipe at 10k words. It also times both, so run it alone."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import simtag
from eval import ours, peers, protocol, report

CORPORA = ["da", "no", "cs", "de", "is"]
SIZE = 10_000
COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5}
# One model for the tags and features, and a second for lemmas.
UDPIPE = (
    "models=2;iterations=10;use_lemma_1=0;provide_lemma_1=0;"
    "templates_2=lemmatizer;use_xpostag_2=0;provide_xpostag_2=0;use_feats_2=0;provide_feats_2=0"
)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def scores(gold: str, output: str) -> dict[str, float]:
    pairs = list(zip(protocol.word_rows(gold), protocol.word_rows(output), strict=True))
    # A few stray values do not make a column.
    filled = {name: i for name, i in COLUMNS.items() if mean(a[i] != "_" for a, _ in pairs) > 0.01}
    return {name: 100 * mean(a[i] == b[i] for a, b in pairs) for name, i in filled.items()}


def without_answers(gold: str) -> str:
    rows = (line.split("\t") for line in gold.split("\n"))
    return "\n".join(
        "\t".join([*row[:2], *"____", *row[6:]] if len(row) == 10 else row) for row in rows
    )


def measure(folder: Path) -> list[dict[str, float]]:
    gold = protocol.conllu_text(folder, "test")
    source, output = protocol.cache_path("untagged.conllu"), protocol.cache_path("tagged.conllu")
    source.write_text(without_answers(gold))
    train, raw = ours.training_file(folder, SIZE), ours.thesaurus_file(folder)
    tagger, training = timed(lambda: simtag.Tagger.train(train, thesaurus=raw))
    tagging = timed(lambda: tagger.tag_files(source, output, force=True))[1]
    mine = scores(gold, output.read_text()) | {"training": training, "tagging": tagging}
    model, training = timed(lambda: peers.udpipe_model(train.read_text(), "none", UDPIPE))
    process = peers.udpipe_pipeline(model, "conllu")
    text, tagging = timed(lambda: process(source.read_text()))
    return [mine, scores(gold, text) | {"training": training, "tagging": tagging}]


def main() -> None:
    corpora = report.arguments(__doc__).corpora
    warm = ours.train(corpora / "da", 1000, skip=())  # Load the compiled code before timing.
    warm.tag_files(
        corpora / "da" / "dev.conllu.gz", protocol.cache_path("tagged.conllu"), force=True
    )
    results = {name: measure(corpora / name) for name in CORPORA}
    keys = [*COLUMNS, "training", "tagging"]
    results["mean"] = [
        {k: mean(results[n][side][k] for n in CORPORA if k in results[n][side]) for k in keys}
        for side in (0, 1)
    ]

    def table(columns: dict[str, str], digits: int) -> str:
        rows = [
            [name, *(" / ".join(f"{x[k]:.{digits}f}" for x in sides if k in x) for k in columns)]
            for name, sides in results.items()
        ]
        return report.table(["simtag / UDPipe", *columns.values()], rows)

    accuracies = {"lemma": "Lemma", "upos": "UPOS", "xpos": "XPOS", "feats": "FEATS"}
    report.publish("morphology.md", "udpipe", table(accuracies, 1))
    times = {"training": "Training, s", "tagging": "Tagging, s"}
    report.publish("speed.md", "morphology", table(times, 2))


if __name__ == "__main__":
    main()
