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
from simtag.evaluation.plots import short_size
from simtag.formats import inputs
from simtag.formats.reading import Reading
from simtag.methods.options import METHODS
from simtag.tagger.api import pipeline_of

Race = tuple[str, Timing, str, Timing]
OUT, MODEL, THESAURUS = (protocol.cache_path(f"out.{x}") for x in ("tsv", "model", "thesaurus"))
ONLY_TAGS = "--skip", ",".join(ours.ONLY_TAGS)


@cache
def plain_text(folder: Path) -> Path:
    path = protocol.cache_path(f"{folder.name}.txt")
    path.write_bytes(lzma.decompress((folder / "raw.txt.xz").read_bytes()))
    return path


def model(folder: Path, size: int | None = None, all_columns: bool = False) -> Path:
    path = protocol.cache_path(f"{ours.version()}-{folder.name}-{size}-{all_columns}.model")
    if not path.exists():
        ours.train(folder, size, **{"skip": ()} if all_columns else {}).save(path)
    return path


def token_lists(path: Path, tagger: Tagger | None = None) -> list[list[str]]:
    batches = (
        job()
        for job in inputs.jobs(
            path, Reading(tokenizer=pipeline_of(tagger).tokenizer) if tagger else Reading()
        )
    )
    return [sentence for batch in batches for sentence in batch.split(batch.words.tolist())]


def against_rustling(job: str, trained: tuple[Path, int | None], source: Path) -> Iterator[Race]:
    """A job of under a million words is also timed with rustling as a whole process."""
    (folder, size), output = trained, OUT.with_suffix(source.suffix.replace(".txt", ".tsv"))
    peer, saved_model = peers.rustling(protocol.tagged(folder, "train", size)), model(folder, size)
    sentences = token_lists(source, Tagger.load(saved_model))
    words, mine = sum(map(len, sentences)), command("tag", saved_model, source, "-o", output)
    theirs = call(lambda: peer.predict(sentences))
    yield f"`tag`, {job}: {folder.name}, {short_size(words)} words", mine, "rustling", theirs
    if words < 1_000_000:
        peer.save(saved := str(protocol.cache_path("rustling.fb.zst")))
        script = protocol.ROOT / "eval" / "rustling_command.py"
        theirs = repeated(lambda: timing.python_once(script, saved, source, output))
        yield "The same", mine, "rustling, as a process", theirs


def tagging(corpora: Path) -> Iterator[Race]:
    for name in ("no", "cs", "en-gum", "yor", "am", "wol"):
        folder = corpora / name
        yield from against_rustling("text to TSV", (folder, None), plain_text(folder))
    source = ours.training_file(corpora / "is", None)
    yield from against_rustling("CoNLL-U to CoNLL-U", (corpora / "is", 100_000), source)
    sentence = protocol.cache_path("sentence.txt")
    sentence.write_text("Ọmọ náà ti lọ sí ilé ìwé.\n")
    importing = repeated(lambda: timing.python_once("-c", "import numba"))
    yield (
        "`tag`, one sentence, cold",
        command("tag", model(corpora / "yor"), sentence),
        "`import numba`",
        importing,
    )


def calls(corpora: Path) -> Iterator[Race]:
    folder, size = corpora / "is", 100_000
    sentences = protocol.words_of(protocol.tagged(folder, "train"))
    peer = peers.rustling(protocol.tagged(folder, "train", size))
    source, output = ours.training_file(folder, None), OUT.with_suffix(".conllu")
    texts, theirs = list(map(" ".join, sentences)), call(lambda: peer.predict(sentences))

    def fresh(work):
        """Each run loads the model anew, so that no word is cached."""
        return repeated(lambda: stopwatch(partial(work, Tagger.load(model(folder, size)))))

    for job, work in {
        "`tag_files`: is, 938k words": lambda x: x.tag_files(source, output, force=True),
        "`tag_sentences`: the same words": lambda x: x.tag_sentences(sentences),
        "`predict`: the same, a sentence a text": lambda x: x.predict(texts),
        "`tag_texts`: the same": lambda x: x.tag_texts(texts),
    }.items():
        yield job, fresh(work), "rustling", theirs
    crfsuite, some = peers.crfsuite(protocol.tagged(folder, "train", size)), sentences[-10_000:]
    mine = fresh(lambda tagger: [tagger.tag_sentences([words]) for words in some])
    yield (
        "`tag_sentences`, one sentence a call, 10,000 calls",
        mine,
        "CRFsuite",
        call(lambda: [crfsuite([w]) for w in some]),
    )


def formats(corpora: Path) -> None:
    folder, rows = corpora / "cs", []
    text, tags, columns = plain_text(folder), model(folder), model(folder, all_columns=True)

    def timed(job: str, trained: Path, source: Path, name: str, against: Timing | None) -> Timing:
        measured = command("tag", trained, source, "-o", protocol.cache_path(name))
        times = f"{measured.seconds / (against or measured).seconds:.2f}"
        rows.append([job, *timing.shown(measured), times])
        return measured

    to_tsv = timed("Text to TSV", tags, text, "out.tsv", None)
    names = {"csv": "CSV", "jsonl": "JSON Lines", "vert": "vertical", "conllu": "CoNLL-U"}
    for ending, name in names.items():
        first = timed(f"Text to {name}", tags, text, f"first.{ending}", to_tsv)
        timed(
            f"{name} to {name}",
            tags,
            protocol.cache_path(f"first.{ending}"),
            f"out.{ending}",
            to_tsv,
        )
    timed(
        "Text to CoNLL-U with all columns, against UPOS alone", columns, text, "out.conllu", first
    )
    for ending in names:
        for stem in ("first", "out"):
            protocol.cache_path(f"{stem}.{ending}").unlink()
    header = ["cs", "Time", "Memory", "Times as long as text to TSV"]
    report.publish("speed.md", "formats", report.table(header, rows))


def training(corpora: Path) -> Iterator[Race]:
    def train(name: str, size: int | None) -> Timing:
        files = ours.training_file(corpora / name, size), ours.thesaurus_file(corpora / name)
        return command("train", files[0], "--thesaurus", files[1], *ONLY_TAGS, "-o", MODEL)

    yield "`train`: cs, 1k words", train("cs", 1000), "simtag on wol", train("wol", 1000)
    for name, size in (("wol", None), ("cs", None), ("en-brown", 100_000), ("en-brown", None)):
        sentences = protocol.tagged(corpora / name, "train", size)
        job = f"`train`: {name}, {short_size(sum(map(len, sentences)))} words"
        yield job, train(name, size), "CRFsuite", call(partial(peers.crfsuite, sentences))


def sizes(corpora: Path) -> None:
    models = {
        "wol, 1k words": model(corpora / "wol", 1000),
        "cs, 1k words": model(corpora / "cs", 1000, all_columns=True),
        "en-brown, 1M words": model(corpora / "en-brown"),
        "is, 938k words, all columns": model(corpora / "is", all_columns=True),
    }
    rows = [
        [
            name,
            f"{path.stat().st_size / 1e6:.1f} MB",
            timing.shown(call(partial(Tagger.load, path)))[0],
        ]
        for name, path in models.items()
    ]
    report.publish("speed.md", "sizes", report.table(["Model", "Size", "Loading"], rows))


def thesaurus(corpora: Path) -> Iterator[Race]:
    text = plain_text(corpora / "cs")
    mine, sentences = command("thesaurus", "build", text, "-o", THESAURUS), token_lists(text)
    sentences = [[word.lower() for word in sentence] for sentence in sentences]
    _, vectors, seconds = peers.word2vec(sentences, workers=os.cpu_count())
    yield "`thesaurus build`: cs", mine, "gensim word2vec", Timing(seconds)
    timing.python_once(
        "-m", "simtag", "thesaurus", "build", text, "--min-count", 5, "-o", THESAURUS
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def top_20() -> None:
        for start in range(0, len(vectors), 512):
            np.argpartition(vectors[start : start + 512] @ vectors.T, -21, axis=1)[:, -21:].copy()

    mine = command("thesaurus", "export", THESAURUS, "--rare", "-o", OUT)
    yield (
        f"`thesaurus export`: top 20 of {len(vectors):,} words",
        mine,
        "numpy on those vectors",
        call(top_20),
    )


def commands(corpora: Path) -> None:
    folder, rows = corpora / "wol", []
    train, test, raw = (
        folder / name for name in ("train.conllu.gz", "test.conllu.gz", "raw.txt.xz")
    )
    given, trained = ["--thesaurus", ours.thesaurus_file(folder)], model(folder)
    for name, arguments in {
        "thesaurus build": [raw, "-o", THESAURUS],
        "thesaurus similar": [given[1], "dem"],
        "train": [train, *given, "-o", MODEL],
        "tag": [trained, raw],
        "eval": [trained, test],
        "compare": [trained, trained, test],
        "explain": [trained, "Xale bi dem na."],
        "info": [trained],
        "lexicon": [trained],
        "convert": [train, "--to", "csv"],
        "curve": [train, *given, "--test", test],
        "suggest": [raw, *given, "--annotated", train],
        "check": [train, *given],
    }.items():
        runs = [timing.python_once("-m", "simtag", *name.split(), *arguments) for _ in range(3)]
        rows.append([f"`{name}`", *timing.shown(sorted(runs)[1])])
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        for name, arguments in (
            ("train", [train, "--raw", raw, "-o", MODEL]),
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
        trained = timing.python_once("-m", "simtag", "train", words, *options, "-o", MODEL)
        tagged = command("tag", MODEL, words)
        rows.append(
            [
                f"`{method}`",
                *timing.shown(trained),
                *timing.shown(tagged),
                f"{MODEL.stat().st_size / 1e6:.0f} MB",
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


RACES = {"tagging": tagging, "calls": calls, "training": training, "thesaurus": thesaurus}
PARTS = {
    **{name: partial(race, name) for name in RACES},
    "formats": formats,
    "sizes": sizes,
    "commands": commands,
    "methods": methods,
}

if __name__ == "__main__":
    chosen = report.arguments(__doc__, PARTS)
    for part in chosen.only:
        PARTS[part](chosen.corpora)
