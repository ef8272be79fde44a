"""Accuracy on the Rotokas texts, with and without their dictionary: docs/field.md."""

import argparse
import logging
import tempfile
from pathlib import Path

from eval import report
from simtag import Tagger
from simtag.formats import corpus
from simtag.formats.field.analyses import PUNCTUATION
from simtag.formats.reading import Reading


def coarse(tag: str) -> str:
    """The class before the first dot, as the dictionary has it."""
    return tag.partition(".")[0]


def held_out(texts: list[Path], **options: Path | None) -> float:
    """Over all words that have one tag. Punctuation does not count."""
    right = total = 0
    for text in texts:
        tagger = Tagger.train([x for x in texts if x != text], **options)  # type: ignore[arg-type]
        gold = corpus.read(text, Reading.of({"tag_map": options["tag_map"]}))
        guesses = (tag for x in tagger.tag_sentences(gold.split(gold.words.tolist())) for tag in x)
        for guess, tag in zip(guesses, gold.columns["tag"].tolist(), strict=True):
            total += tag not in ("_", PUNCTUATION)
            right += tag not in ("_", PUNCTUATION) and guess == tag
    return 100 * right / total


def accuracy(samples: Path, folder: Path) -> None:
    texts, tag_map = sorted((samples / "rotokas").iterdir()), folder / "coarse.tsv"
    tags = corpus.tagset(corpus.read(texts, Reading()))
    tag_map.write_text("".join(f"{tag}\t{coarse(tag)}\n" for tag in tags if coarse(tag) != tag))
    rows = [
        [name, *(held_out(texts, tag_map=own, lexicon=x) for x in (None, samples / "rotokas.dic"))]
        for name, own in (("As in the texts", None), ("Coarse", tag_map))
    ]
    header = ["Tags", "Texts alone", "With the dictionary"]
    report.publish("field.md", "rotokas", report.table(header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder with rotokas/ and rotokas.dic")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        accuracy(arguments.samples, Path(folder))


if __name__ == "__main__":
    main()
