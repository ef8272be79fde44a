"""Text that is spelled otherwise than the annotation, and raw text that repeats itself."""

import lzma
import unicodedata
from functools import cache, partial
from pathlib import Path
from statistics import mean

from eval import ours, protocol, report
from eval.protocol import Tagged
from simtag import Tagger, Thesaurus, evaluate

LANGUAGES = ["yor", "fon", "bbj", "ibo", "mos", "wol"]
SIZE = 3000
# A made-up crawl: a twentieth of the lines is mirrored, and some are a menu on every page.
MIRRORS, MENU_LINES, PAGE_LINES = 20, 10, 10


def unmarked(text: str) -> str:
    return "".join(x for x in unicodedata.normalize("NFD", text) if not unicodedata.combining(x))


def changed(sentences: Tagged, change) -> Tagged:
    return [[(change(word) or word, tag) for word, tag in sentence] for sentence in sentences]


def transcript(sentences: Tagged) -> Tagged:
    return [[(word.lower(), tag) for word, tag in s if tag != "PUNCT"] for s in sentences]


def raw_lines(folder: Path) -> list[str]:
    return lzma.decompress((folder / "raw.txt.xz").read_bytes()).decode().splitlines()


@cache
def unmarked_thesaurus(folder: Path) -> Thesaurus:
    return Thesaurus.from_texts(map(unmarked, raw_lines(folder)))


def spellings(folder: Path, split: str = "test") -> dict[tuple[str, str], float]:
    train, gold = protocol.tagged(folder, "train", SIZE), protocol.tagged(folder, split)
    taggers = {
        "as given": Tagger.train(train, thesaurus=ours.thesaurus(folder)),
        "without marks": Tagger.train(
            changed(train, unmarked), thesaurus=unmarked_thesaurus(folder)
        ),
    }
    texts = {
        "as given": gold,
        "without marks": changed(gold, unmarked),
        "in capitals": changed(gold, str.upper),
        "like a transcript": transcript(gold),
    }
    cases = [("as given", text) for text in texts] + [("without marks", x) for x in list(texts)[:2]]
    return {(a, b): evaluate(taggers[a], texts[b])["accuracy"] for a, b in cases}


def repeats(folder: Path, split: str = "dev") -> list[float]:
    lines = raw_lines(folder)
    menu = [" ".join(line.split()[: 2 + i]) for i, line in enumerate(lines[:MENU_LINES])]
    crawl = lines + lines[::20] * MIRRORS + menu * (len(lines) // PAGE_LINES)
    train, gold = protocol.tagged(folder, "train", 1000), protocol.tagged(folder, split)
    thesauri = (
        Thesaurus.from_texts(x, keep_repeats=keep) for x in (lines, crawl) for keep in (True, False)
    )
    return [evaluate(Tagger.train(train, thesaurus=x), gold)["accuracy"] for x in thesauri]


def main() -> None:
    folders = [report.arguments(__doc__).corpora / name for name in LANGUAGES]
    results = ours.on_all_cores(partial(spellings, folder) for folder in folders)
    rows = [[*case, mean(result[case] for result in results)] for case in results[0]]
    header = ["Annotation and raw text", "Text to tag", "Accuracy"]
    report.publish("spelling.md", "spellings", report.table(header, rows))
    results = ours.on_all_cores(partial(repeats, folder) for folder in folders)
    means = [f"{mean(column):.2f}" for column in zip(*results, strict=True)]
    rows = [["As it is", *means[:2]], ["With mirrors and a menu", *means[2:]]]
    header = ["Raw text", "`--keep-repeats`", "Default"]
    report.publish("findings.md", "repeats", report.table(header, rows))


if __name__ == "__main__":
    main()
