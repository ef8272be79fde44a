"""Tokens, words and sentences beside UDPipe, both trained on the same 10k words."""

from functools import partial
from pathlib import Path

from eval import ours, peers, protocol, report
from simtag import Tagger
from simtag.evaluation.segmentation import f1_scores, running_text
from simtag.formats import corpus
from simtag.formats.reading import Reading
from simtag.tagger.api import pipeline_of
from simtag.text.tokenizer import PARAGRAPHS

CORPORA = ["cs", "no", "da", "de", "en-gum", "is", "am"]
SIZE = 10_000
LEVELS = ["tokens", "words", "sentences"]


def measure(folder: Path) -> list[str]:
    gold = corpus.read(folder / "test.conllu.gz", Reading())
    text, path = running_text(gold), protocol.cache_path(f"UDPipe-tokens-{folder.name}.conllu")
    path.write_text(peers.udpipe_tokenizer(folder, SIZE)(text))
    tagger = Tagger.train(ours.training_file(folder, SIZE), method="frequent", skip=ours.ONLY_TAGS)
    mine, theirs = (
        f1_scores(gold, pipeline_of(tagger).split(text, PARAGRAPHS)),
        f1_scores(gold, corpus.read(path, Reading())),
    )
    return [folder.name, *(f"{mine[level]:.2f} / {theirs[level]:.2f}" for level in LEVELS)]


def main() -> None:
    corpora = report.arguments(__doc__).corpora
    rows = ours.on_all_cores(partial(measure, corpora / name) for name in CORPORA)
    report.publish("tokenizer.md", "f1", report.table(["F1, simtag / UDPipe", *LEVELS], rows))


if __name__ == "__main__":
    main()
