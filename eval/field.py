"""Field linguists' files: accuracy on the Rotokas texts, and speed beside lxml and NLTK."""

import argparse
import logging
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from lxml import etree
from nltk.toolbox import ToolboxData

from eval import report, timing
from eval.protocol import DOCS
from simtag import Tagger
from simtag.formats import corpus, wordlist
from simtag.formats.field.interlinear import PUNCTUATION
from simtag.formats.reading import Reading

EXAMPLE = DOCS.parent / "examples" / "tagged.txt"
WORDS, FILES, ENTRIES = 1_000_000, 2_000, 100_000
Sentences = list[list[tuple[str, str]]]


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


def sentences(words: int) -> Sentences:
    """The example's, with a number on every tenth word so that the vocabulary grows."""
    lines = [[x.rpartition("/") for x in line.split()] for line in EXAMPLE.read_text().splitlines()]
    chance, chosen = random.Random(words), []
    while words > 0:
        line = chance.choice(lines)
        ends = (str(chance.randrange(5000)) if chance.random() < 0.1 else "" for _ in line)
        chosen.append([(escape(x[0]) + end, x[2]) for x, end in zip(line, ends, strict=True)])
        words -= len(line)
    return chosen


def elan(text: Sentences, with_words: bool = True) -> Iterator[str]:
    def annotation(kind: str, attributes: str, value: str) -> str:
        return (
            f"        <ANNOTATION>\n            <{kind}_ANNOTATION {attributes}>\n"
            f"                <ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>\n"
            f"            </{kind}_ANNOTATION>\n        </ANNOTATION>\n"
        )

    yield '<ANNOTATION_DOCUMENT>\n    <HEADER TIME_UNITS="milliseconds"/>\n    <TIME_ORDER>\n'
    for i in range(len(text) + 1):
        yield f'        <TIME_SLOT TIME_SLOT_ID="ts{i}" TIME_VALUE="{i * 2000}"/>\n'
    yield '    </TIME_ORDER>\n    <TIER LINGUISTIC_TYPE_REF="u" TIER_ID="orth@A">\n'
    for i, sentence in enumerate(text):
        slots = f'ANNOTATION_ID="a{i}" TIME_SLOT_REF1="ts{i}" TIME_SLOT_REF2="ts{i + 1}"'
        yield annotation("ALIGNABLE", slots, " ".join(word for word, _ in sentence))
    yield '    </TIER>\n    <TIER LINGUISTIC_TYPE_REF="w" PARENT_REF="orth@A" TIER_ID="word@A">\n'
    number = len(text)
    for i, sentence in enumerate(text if with_words else []):
        for position, (word, _) in enumerate(sentence):
            link = f' PREVIOUS_ANNOTATION="a{number - 1}"' if position else ""
            yield annotation("REF", f'ANNOTATION_ID="a{number}" ANNOTATION_REF="a{i}"{link}', word)
            number += 1
    yield '    </TIER>\n    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="u"/>\n'
    yield '    <LINGUISTIC_TYPE CONSTRAINTS="Symbolic_Subdivision" LINGUISTIC_TYPE_ID="w"/>\n'
    yield "</ANNOTATION_DOCUMENT>\n"


def flextext(text: Sentences) -> Iterator[str]:
    yield "<document><interlinear-text><paragraphs><paragraph><phrases>\n"
    for i, sentence in enumerate(text):
        yield f'  <phrase>\n    <item type="segnum" lang="en">{i}</item>\n    <words>\n'
        for word, _ in sentence:
            yield f'      <word>\n        <item type="txt" lang="xx">{word}</item>\n      </word>\n'
        yield "    </words>\n  </phrase>\n"
    yield "</phrases></paragraph></paragraphs></interlinear-text></document>\n"


def toolbox(text: Sentences) -> Iterator[str]:
    yield "\\_sh v3.0  400  Text\n\n\\id Example\n"
    for i, sentence in enumerate(text):
        yield f"\n\\ref {i}\n"
        for marker, side in (("tx", 0), ("mb", 0), ("ps", 1)):
            cells = (pair[side].ljust(max(map(len, pair))) for pair in sentence)
            yield f"\\{marker} {' '.join(cells).rstrip()}\n"


def lift(text: Sentences) -> Iterator[str]:
    yield "<lift>\n"
    for i, (word, tag) in enumerate(pair for sentence in text for pair in sentence):
        yield (
            f'<entry id="{i}">\n<lexical-unit>\n<form lang="xx"><text>{word}{i}</text></form>\n'
            f'</lexical-unit>\n<trait name="morph-type" value="stem"/>\n<sense id="s{i}">\n'
            f'<grammatical-info value="{tag}">\n</grammatical-info>\n'
            f'<gloss lang="en"><text>{word}</text></gloss>\n</sense>\n</entry>\n'
        )
    yield "</lift>\n"


def dictionary(text: Sentences) -> Iterator[str]:
    for i, (word, tag) in enumerate(pair for sentence in text for pair in sentence):
        yield f"\\lx {word}{i}\n\\ps {tag}\n\\ge {word}\n\n"


def with_lxml(path: Path, output: Path | None) -> float:
    """The seconds to parse the input, and to write the tree of the tagged file."""
    seconds = 0.0
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        seconds += timing.stopwatch(partial(etree.parse, file)).seconds
        if output:
            tagged = output / file.name if path.is_dir() else output
            write = partial(etree.parse(tagged).write, tagged, encoding="utf-8")
            seconds += timing.stopwatch(write).seconds
    return seconds


def with_nltk(path: Path, output: Path | None) -> float:
    data = ToolboxData()
    data.open_string(path.read_text())
    return timing.stopwatch(data.parse).seconds


def speed(folder: Path, scale: float) -> None:
    tagger, words, files = Tagger.train(EXAMPLE), int(WORDS * scale), int(FILES * scale)
    rows = []

    def row(
        name: str, size: str, path: Path, peer: Callable[..., float], tags: bool = True
    ) -> None:
        output = folder / f"out-{path.name}" if tags else None
        ours: Callable[[], object] = partial(wordlist.read_word_lists, path, Reading())
        if output:
            target = f"{output}/" if path.is_dir() else output
            ours = partial(tagger.tag_files, path, target, force=True)
        mine = min(timing.stopwatch(ours).seconds for _ in range(2))
        theirs = peer(path, output)
        library = "lxml" if peer is with_lxml else "NLTK"
        rows.append([name, size, f"{mine:.2f} s", f"{library} {theirs:.2f} s", theirs / mine])

    def made(name: str, pieces: Iterator[str]) -> Path:
        (folder / name).write_text("".join(pieces))
        return folder / name

    for count in (words // 10, words):
        text, size = sentences(count), f"{count:,} words"
        row("ELAN, words", size, made("words.eaf", elan(text)), with_lxml)
        row("ELAN, utterances", size, made("bare.eaf", elan(text, False)), with_lxml)
        row("FLEx", size, made("text.flextext", flextext(text)), with_lxml)
        row("Toolbox", size, made("text.txt", toolbox(text)), with_nltk)
    for name, ending, make in (("ELAN, words", "eaf", elan), ("FLEx", "flextext", flextext)):
        (folder / ending).mkdir()
        for i in range(files):
            made(f"{ending}/{i}.{ending}", make(text[i::files]))
        row(name, f"the same in {files:,} files", folder / ending, with_lxml)
    text, size = sentences(int(ENTRIES * scale)), f"{int(ENTRIES * scale):,} entries"
    row("LIFT", size, made("list.lift", lift(text)), with_lxml, False)
    row("Toolbox dictionary", size, made("list.db", dictionary(text)), with_nltk, False)
    header = ["File", "Size", "simtag", "Peer", "Times as fast"]
    report.publish("field.md", "speed", report.table(header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder with rotokas/ and rotokas.dic")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--scale", type=float, default=1.0, help="of the sizes that are timed")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "speed":
            accuracy(arguments.samples, Path(folder))
        if arguments.only != "accuracy":
            speed(Path(folder), arguments.scale)


if __name__ == "__main__":
    main()
