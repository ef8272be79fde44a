"""Text whose words are not told by spaces: word F1 beside CRFsuite, tag F1 beside UDPipe, speed."""

import lzma
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

import regex

from eval import ours, peers, protocol, report, timing
from simtag import Tagger
from simtag.evaluation.segmentation import f1_scores
from simtag.formats import corpus
from simtag.formats.lines.text import sentence_texts
from simtag.formats.reading import Reading
from simtag.tagger.api import pipeline_of
from simtag.text.batch import Batch
from simtag.text.tokenizer import Layout

CORPORA = ["th", "km", "zh", "vi"]
SIZES = {"1k": 1_000, "10k": 10_000}
UDPIPE_SIZE = 10_000
UDPIPE_TAGGER = "iterations=10;" + ";".join(
    f"{verb}_{column}=0" for column in ("lemma", "xpostag", "feats") for verb in ("use", "provide")
)
TIMED_LINES = 3_000
LINE_MEGABYTES = (10, 100)
BY_LINE = Layout(sentence_per_line=True)


def gold_of(path: Path) -> Batch:
    return corpus.with_tags(corpus.read(path, Reading()))


def lines_of(gold: Batch) -> list[str]:
    return sentence_texts(gold)[0].tolist()


def trained(folder: Path, size: int, method: str = "crf") -> Tagger:
    annotation, raw = ours.training_file(folder, size), folder / "raw.txt.xz"
    return Tagger.train(annotation, raw=raw, method=method, skip=ours.ONLY_TAGS)


def tagged(tagger: Tagger, lines: list[str]) -> Batch:
    pipeline = pipeline_of(tagger)
    batch = pipeline.split("\n".join(lines), BY_LINE)
    batch.columns.update(pipeline.annotate(batch))
    return batch


def gap_features(units: list[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *units, "</s>", "</s>"]
    spans = [(start, size) for size in (1, 2, 3) for start in range(6 - size)]
    return [
        [f"{start}{size}={'|'.join(padded[i + start : i + start + size])}" for start, size in spans]
        for i in range(len(units))
    ]


def crfsuite(folder: Path, size: int) -> Callable[[list[str]], list[list[str]]]:
    """Labels characters, or syllables where words hold spaces, by the n-grams around them."""
    import pycrfsuite

    gold = gold_of(ours.training_file(folder, size))
    unit = regex.compile(r"\S+" if gold.words.contains(" ").mean() > 0.05 else r"\S")
    trainer = pycrfsuite.Trainer(verbose=False)
    for sentence in gold.split(gold.words.tolist()):
        words = [unit.findall(word) for word in sentence]
        labels = ["I" if i else "B" for word in words for i in range(len(word))]
        trainer.append(gap_features([x for word in words for x in word]), labels)
    trainer.set_params({"c1": 0.02, "c2": 0.1, "max_iterations": 100})
    labeller = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(f"{scratch}/model")
        labeller.open(f"{scratch}/model")

    def segment(line: str) -> list[str]:
        units, words = unit.findall(line), []
        for text, label in zip(units, labeller.tag(gap_features(units)), strict=True):
            words.append(words.pop() + text if label == "I" and words else text)
        return words

    return lambda lines: list(map(segment, lines))


def udpipe(folder: Path, lines: list[str]) -> Batch:
    """Its training takes minutes, so the model is kept."""
    path = protocol.cache_path(f"UDPipe-segmenter-{folder.name}-{UDPIPE_SIZE}")
    if not path.exists():
        text = protocol.conllu_text(folder, "train", UDPIPE_SIZE)
        text = regex.sub(r"(?m)^((?:[^\t\n]*\t){3})_\t([^\t]*)", r"\1\2\t_", text)  # XPOS as UPOS.
        spaces = ";allow_spaces=1" * (folder.name == "vi")
        path.write_bytes(peers.udpipe_model(text, f"epochs=20{spaces}", UDPIPE_TAGGER))
    process = peers.udpipe_pipeline(path.read_bytes(), "tokenizer=presegmented")
    output = path.with_suffix(".conllu")
    output.write_text(process("\n".join(lines)), "utf-8")
    return gold_of(output)


def scores(folder: Path) -> dict[str, float]:
    gold = gold_of(folder / "test.conllu.gz")
    lines, found = lines_of(gold), {}

    def peer(size: int) -> float:
        return f1_scores(gold, Batch.of(crfsuite(folder, size)(lines)))["words"]

    for name, size in SIZES.items():
        own = f1_scores(gold, tagged(trained(folder, size), lines))
        found[f"Words, {name}: simtag"] = own["words"]
        found[f"Words, {name}: CRFsuite"] = protocol.remembered(
            f"CRFsuite-segmenter-{folder.name}-{size}", partial(peer, size)
        )
        found[f"Tags, {name}: simtag"] = own["tags"]
    return found


def udpipe_scores(folder: Path) -> dict[str, float]:
    gold = gold_of(folder / "test.conllu.gz")
    theirs = f1_scores(gold, udpipe(folder, lines_of(gold)))
    return {"Words, 10k: UDPipe": theirs["words"], "Tags, 10k: UDPipe": theirs["tags"]}


def accuracy(measure: Callable[[Path], dict[str, float]], corpora: Path) -> None:
    """Rows that are not measured keep their figures."""
    columns = ours.on_all_cores(partial(measure, corpora / name) for name in CORPORA)
    rows = {
        x: list(row.values()) for x, row in report.published("tokenizer.md", "segmenting").items()
    }
    rows |= {x: [*(c[x] for c in columns), mean(c[x] for c in columns)] for x in columns[0]}
    lines = ([name, *cells] for name, cells in rows.items())
    report.publish("tokenizer.md", "segmenting", report.table(["F1", *CORPORA, "mean"], lines))


def speed(corpora: Path) -> None:
    rows = []
    for folder in (corpora / name for name in CORPORA):
        text = lzma.decompress((folder / "raw.txt.xz").read_bytes()).decode()
        lines, tagger = text.splitlines()[:TIMED_LINES], trained(folder, SIZES["10k"])
        own = timing.call(partial(tagged, tagger, lines)).seconds
        theirs = timing.stopwatch(partial(crfsuite(folder, SIZES["10k"]), lines)).seconds
        rows.append([folder.name, f"{own:.3g} s", f"{theirs:.3g} s", f"{theirs / own:.0f}×"])
    header = ["", "simtag: segmenting and tagging", "CRFsuite: segmenting", "ratio"]
    report.publish("speed.md", "segmenting", report.table(header, rows))


def line(corpora: Path) -> None:
    """Thai has no full stops, so nothing but the learned sentence ends divides this line."""
    text = lzma.decompress((corpora / "th" / "raw.txt.xz").read_bytes()).replace(b"\n", b" ")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        model, path = Path(scratch, "model"), Path(scratch, "line.txt")
        trained(corpora / "th", SIZES["10k"]).save(model)
        for megabytes in LINE_MEGABYTES:
            path.write_bytes(text * round(megabytes * 1e6 / len(text)))
            taken = timing.python_once("-m", "simtag", "tag", model, path)
            rows.append([f"{megabytes} MB", *timing.shown(taken)])
    report.publish("speed.md", "line", report.table(["One line", "time", "memory"], rows))


def main() -> None:
    parts = {
        "accuracy": partial(accuracy, scores),
        "udpipe": partial(accuracy, udpipe_scores),
        "speed": speed,
        "line": line,
    }
    arguments = report.arguments(__doc__, parts)
    for name in arguments.only:
        parts[name](arguments.corpora)


if __name__ == "__main__":
    main()
