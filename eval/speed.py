"""simtag and its peers, timed in turn on the same input: docs/speed.md. Run it alone."""

import lzma
import os
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from eval import ours, peers, protocol, report, timing
from eval.timing import Timing, call, command, repeated, stopwatch
from simtag import Tagger
from simtag.formats import inputs
from simtag.formats.base import Reading
from simtag.methods.options import METHODS
from simtag.tagger.api import pipeline_of

Race = tuple[str, Timing, str, Timing]
OUT = protocol.cache_path("out")


@cache
def plain_text(folder: Path, times: int = 1) -> Path:
    path = protocol.cache_path(f"{folder.name}-{times}.txt")
    path.write_bytes(lzma.decompress((folder / "raw.txt.xz").read_bytes()) * times)
    return path


@cache
def model(folder: Path, size: int | None = None) -> Path:
    path = protocol.cache_path(f"{folder.name}-{size or 'all'}.model")
    ours.train(folder, size).save(path)
    return path


def token_lists(path: Path, tagger: Tagger | None = None) -> list[list[str]]:
    batches = (
        job()
        for job in inputs.jobs(
            path, Reading(tokenizer=pipeline_of(tagger).tokenizer) if tagger else Reading()
        )
    )
    return [sentence for batch in batches for sentence in batch.split(batch.words.tolist())]


def rustling_time(folder: Path, size: int | None, sentences: list[list[str]]) -> Timing:
    tag = peers.rustling(protocol.tagged(folder, "train", size))
    return call(lambda: tag(sentences))


def tagging(corpora: Path) -> Iterator[Race]:
    texts = {
        "no": (1, "20M tokens"),
        "yor": (6, "9M tokens, not NFC"),
        "am": (20, "Ethiopic, with multiword tokens"),
    }
    for name, (times, note) in texts.items():
        folder, text = corpora / name, plain_text(corpora / name, times)
        mine = command("tag", model(folder), text, "-o", OUT)
        theirs = rustling_time(folder, None, token_lists(text, Tagger.load(model(folder))))
        yield (
            f"`tag`, text to TSV: {name}{f' × {times}' * (times > 1)}, {note}",
            mine,
            "rustling",
            theirs,
        )
    folder, size = corpora / "is", 100_000
    sentences = protocol.words_of(protocol.tagged(folder, "train"))
    theirs = rustling_time(folder, size, sentences)
    mine = command("tag", model(folder, size), ours.training_file(folder, None), "-o", OUT)
    yield "`tag`, CoNLL-U to CoNLL-U: is, 938k words", mine, "rustling", theirs

    def fresh(work):
        """Each run loads the model anew, so that no word is cached."""
        return repeated(lambda: stopwatch(partial(work, Tagger.load(model(folder, size)))))

    yield (
        "API, `tag_sentences`: the same words",
        fresh(lambda t: t.tag_sentences(sentences)),
        "rustling",
        theirs,
    )
    crfsuite, some = peers.crfsuite(protocol.tagged(folder, "train", size)), sentences[-10_000:]
    mine = fresh(lambda tagger: [tagger.tag_sentences([words]) for words in some])
    yield (
        "API, one sentence a call, 10,000 calls",
        mine,
        "CRFsuite",
        call(lambda: [crfsuite([w]) for w in some]),
    )
    sentence = protocol.cache_path("sentence.txt")
    sentence.write_text("Ọmọ náà ti lọ sí ilé ìwé.\n")
    importing = repeated(lambda: timing.python_once("-c", "import numba"))
    yield (
        "`tag`, one sentence, cold",
        command("tag", model(corpora / "yor"), sentence),
        "`import numba`",
        importing,
    )


def training(corpora: Path) -> Iterator[Race]:
    folder = corpora / "en-brown"
    for label, size in (("100k", 100_000), ("1M", None)):
        mine = command(
            "train",
            ours.training_file(folder, size),
            "--thesaurus",
            ours.thesaurus_file(folder),
            "-o",
            OUT,
        )
        sentences = protocol.tagged(folder, "train", size)
        yield (
            f"`train`: en-brown, {label} words",
            mine,
            "CRFsuite",
            call(partial(peers.crfsuite, sentences)),
        )


def thesaurus(corpora: Path) -> Iterator[Race]:
    from gensim.models import Word2Vec

    text, trained = plain_text(corpora / "no"), []
    mine, sentences = command("thesaurus", "build", text, "-o", OUT), token_lists(text)
    sentences = [[word.lower() for word in sentence] for sentence in sentences]
    theirs = call(lambda: trained.append(Word2Vec(sentences, workers=os.cpu_count())))
    yield "`thesaurus build`: no", mine, "gensim word2vec", theirs
    timing.python_once("-m", "simtag", "thesaurus", "build", text, "--min-count", 5, "-o", OUT)
    vectors = trained[0].wv.get_normed_vectors()

    def top_20() -> None:
        for start in range(0, len(vectors), 512):
            np.argpartition(vectors[start : start + 512] @ vectors.T, -21, axis=1)[:, -21:].copy()

    mine = command("thesaurus", "export", OUT, "-o", OUT.with_suffix(".tsv"))
    yield (
        f"`thesaurus export`: top 20 of {len(vectors):,} words",
        mine,
        "gensim, batched",
        call(top_20),
    )


def commands(corpora: Path) -> None:
    folder, rows = corpora / "wol", []
    train, test, raw = (
        folder / name for name in ("train.conllu.gz", "test.conllu.gz", "raw.txt.xz")
    )
    given, trained = ["--thesaurus", ours.thesaurus_file(folder)], model(folder)
    for name, arguments in {
        "thesaurus build": [raw, "-o", OUT],
        "thesaurus similar": [given[1], "dem"],
        "train": [train, *given, "-o", OUT],
        "tag": [trained, raw],
        "eval": [trained, test],
        "compare": [trained, trained, test],
        "explain": [trained, "Xale bi dem na."],
        "info": [trained],
        "lexicon": [trained],
        "curve": [train, *given, "--test", test],
        "suggest": [raw, *given, "--annotated", train],
        "check": [train, *given],
    }.items():
        runs = [timing.python_once("-m", "simtag", *name.split(), *arguments) for _ in range(3)]
        rows.append([f"`{name}`", *timing.shown(sorted(runs)[1])])
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        for name, arguments in (
            ("train", [train, "--raw", raw, "-o", OUT]),
            ("tag", [trained, raw]),
        ):
            rows.append(
                [
                    f"first `{name}`, compiling",
                    *timing.shown(timing.python_once("-m", "simtag", name, *arguments)),
                ]
            )
        del os.environ["NUMBA_CACHE_DIR"]
    report.publish("speed.md", "commands", report.table(["Command", "Time", "Memory"], rows))


def methods(corpora: Path) -> None:
    folder, rows = corpora / "en-brown", []
    words = ours.training_file(folder, None)
    for method in METHODS:
        options = ["--thesaurus", ours.thesaurus_file(folder), "--method", method]
        trained = timing.python_once("-m", "simtag", "train", words, *options, "-o", OUT)
        tagged = min(timing.python_once("-m", "simtag", "tag", OUT, words) for _ in range(2))
        rows.append(
            [
                f"`{method}`",
                *timing.shown(trained),
                *timing.shown(tagged),
                f"{OUT.stat().st_size / 1e6:.0f} MB",
            ]
        )
    report.publish(
        "speed.md", "methods", report.table(["1M words", "Train", "", "Tag", "", "Model"], rows)
    )


def race(name: str, corpora: Path) -> None:
    rows = []
    for job, mine, peer, theirs in RACES[name](corpora):
        ratio = theirs.seconds / mine.seconds
        rows.append(
            [
                job,
                *timing.shown(mine),
                peer,
                timing.shown(theirs)[0],
                f"{ratio:.{1 + (ratio < 1)}f}×",
            ]
        )
    report.publish(
        "speed.md",
        name,
        report.table(["Job", "simtag", "Memory", "Peer", "Its time", "Ratio"], rows),
    )


RACES = {"tagging": tagging, "training": training, "thesaurus": thesaurus}
PARTS = {**{name: partial(race, name) for name in RACES}, "commands": commands, "methods": methods}

if __name__ == "__main__":
    chosen = report.arguments(__doc__, PARTS)
    for part in chosen.only:
        PARTS[part](chosen.corpora)
