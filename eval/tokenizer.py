"""Tokens, words and sentences beside UDPipe, both trained on the same 10k words.

With --only simtag, UDPipe keeps the figures that the page has. It trains for minutes a corpus.
"""

from functools import partial
from pathlib import Path

from eval import ours, peers, protocol, report
from simtag import Tagger
from simtag.evaluation.segmentation import f1_scores, running_text
from simtag.formats import corpus
from simtag.formats.reading import Reading
from simtag.tagger.api import pipeline_of
from simtag.text.batch import Batch
from simtag.text.tokenizer import PARAGRAPHS

CORPORA = ["cs", "no", "da", "de", "en-gum", "is", "am"]
SIZE = 10_000
LEVELS = ["tokens", "words", "sentences"]


def simtag_words(folder: Path, text: str) -> Batch:
    tagger = Tagger.train(ours.training_file(folder, SIZE), method="frequent", skip=ours.ONLY_TAGS)
    return pipeline_of(tagger).split(text, PARAGRAPHS)


def udpipe_words(folder: Path, text: str) -> Batch:
    path = protocol.cache_path(f"UDPipe-tokens-{folder.name}.conllu")
    path.write_text(peers.udpipe_tokenizer(folder, SIZE)(text))
    return corpus.read(path, Reading())


TOKENIZERS = {"simtag": simtag_words, "UDPipe": udpipe_words}


def measure(folder: Path, chosen: list[str]) -> list[str]:
    gold = corpus.read(folder / "test.conllu.gz", Reading())
    row = report.published("tokenizer.md", "f1")[folder.name]
    cells = {level: row[level].split(" / ") for level in LEVELS}
    for side, (name, cut) in enumerate(TOKENIZERS.items()):
        if name in chosen:
            scores = f1_scores(gold, cut(folder, running_text(gold)))
            for level in LEVELS:
                cells[level][side] = f"{scores[level]:.2f}"
    return [folder.name, *map(" / ".join, cells.values())]


def main() -> None:
    chosen = report.arguments(__doc__, TOKENIZERS)
    rows = ours.on_all_cores(partial(measure, chosen.corpora / x, chosen.only) for x in CORPORA)
    report.publish("tokenizer.md", "f1", report.table(["F1, simtag / UDPipe", *LEVELS], rows))


if __name__ == "__main__":
    main()
