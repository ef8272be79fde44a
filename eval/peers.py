"""Other taggers, each trained by one function that returns its tagging function."""

import hashlib
import inspect
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from eval import protocol
from eval.protocol import Tagged

TagSentences = Callable[[list[list[str]]], list[list[str]]]


def crfsuite_features(words: list[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    rows = []
    for i, word in enumerate(words):
        lower = padded[i + 2]
        row = ["bias", *(f"w{k}={padded[i + k]}" for k in range(5))]
        row += [f"p{k}={lower[:k]}" for k in range(1, 5)]
        row += [f"s{k}={lower[-k:]}" for k in range(1, 5)]
        shape = {
            "title": word[:1].isupper(),
            "upper": word.isupper(),
            "digit": any(map(str.isdigit, word)),
            "hyphen": "-" in word,
            "letters": word.isalpha(),
        }
        rows.append(row + [name for name, holds in shape.items() if holds])
    return rows


def crfsuite_model(sequences: Iterable[tuple[list, Sequence[str]]]) -> Any:
    """CRFsuite's tagger, trained on the features and labels of each sequence."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer(verbose=False)
    for features, labels in sequences:
        trainer.append(features, labels)
    trainer.set_params({"c1": 0.02, "c2": 0.1, "max_iterations": 100})
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger.open(f"{folder}/model")
    return tagger


def crfsuite(
    train: Tagged, features: Callable[[list[str]], list] = crfsuite_features
) -> TagSentences:
    columns = (zip(*sentence, strict=True) for sentence in train)
    tagger = crfsuite_model((features(list(words)), tags) for words, tags in columns)
    return lambda sentences: [tagger.tag(features(words)) for words in sentences]


def nltk(train: Tagged) -> TagSentences:
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train(train)
    return lambda sentences: [[tag for _, tag in tagger.tag(words)] for words in sentences]


def udpipe_model(conllu: str, tokenizer: str, tagger: str) -> bytes:
    """Train UDPipe 1; "none" leaves out the tokenizer or the tagger."""
    from ufal import udpipe

    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(conllu)
    sentences, sentence, error = udpipe.Sentences(), udpipe.Sentence(), udpipe.ProcessingError()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, tagger, "none", error
    )
    if error.occurred():
        raise RuntimeError(error.message)
    return model


def udpipe_pipeline(model: bytes, source: str, tag: bool = True) -> Callable[[str], str]:
    """A function from text (`source` is "tokenize" or "conllu") to CoNLL-U."""
    from ufal import udpipe

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(model)
        loaded = udpipe.Model.load(f"{folder}/model")
    tagger = udpipe.Pipeline.DEFAULT if tag else udpipe.Pipeline.NONE
    return lambda text: udpipe.Pipeline(
        loaded, source, tagger, udpipe.Pipeline.NONE, "conllu"
    ).process(text)


def as_conllu(sentences: Tagged) -> str:
    return "".join(
        "".join(f"{i}\t{w}\t_\t{t}\t_\t_\t_\t_\t_\t_\n" for i, (w, t) in enumerate(s, 1)) + "\n"
        for s in sentences
    )


def udpipe(train: Tagged) -> TagSentences:
    options = "iterations=10;use_lemma=0;provide_lemma=0;use_xpostag=0;use_feats=0"
    process = udpipe_pipeline(udpipe_model(as_conllu(train), "none", options), "conllu")

    def tag(sentences: list[list[str]]) -> list[list[str]]:
        output = process(as_conllu([[(word, "_") for word in words] for words in sentences]))
        blocks = output.strip("\n").split("\n\n")
        return [[row[3] for row in protocol.word_rows(block)] for block in blocks]

    return tag


def rustling(train: Tagged) -> Any:
    from rustling.perceptron_pos_tagger import AveragedPerceptron

    tagger = AveragedPerceptron(random_seed=0)
    tagger.fit(protocol.words_of(train), [[tag for _, tag in sentence] for sentence in train])
    return tagger


def word2vec(sentences: list[list[str]], **settings: object) -> tuple[list[str], np.ndarray, float]:
    """gensim's words, commonest first, their vectors, and the seconds that its training took."""
    with tempfile.TemporaryDirectory() as folder:
        text, output = Path(folder, "text"), Path(folder, "vectors.npz")
        text.write_text("\n".join(map(" ".join, sentences)), "utf-8")
        run = [
            sys.executable,
            "-m",
            "uv",
            "run",
            "-q",
            "--script",
            protocol.ROOT / "eval/word2vec.py",
        ]
        subprocess.run([*run, text, json.dumps(settings), output], check=True)
        with np.load(output) as saved:
            return saved["words"].item().split("\n"), saved["vectors"], saved["seconds"].item()


def settings(library: str, code: Callable[..., object]) -> str:
    """A peer's figures are kept only while its code here, and its library's version, stay."""
    modules = inspect.getmodule(code), sys.modules[__name__], protocol
    source = version(library) + "".join(map(inspect.getsource, modules))
    return hashlib.sha256(source.encode()).hexdigest()[:8]


def udpipe_tokenizer(folder: Path, size: int) -> Callable[[str], str]:
    """UDPipe's tokenizer, trained with its defaults. That takes minutes, so the model is kept."""
    path = protocol.cache_path(
        f"UDPipe-tokenizer-{settings('ufal.udpipe', udpipe)}-{folder.name}-{size}"
    )
    if not path.exists():
        path.write_bytes(udpipe_model(protocol.conllu_text(folder, "train", size), "", "none"))
    return udpipe_pipeline(path.read_bytes(), "tokenize", tag=False)
