"""CRFsuite with what raw text teaches: word vectors, and clusters of them at several sizes.

The settings were chosen on the dev sets of wol, hau and zul, with 1,000 training words. There
word2vec did better on average than vectors from an SVD of neighbour counts.
"""

import lzma
import os
import unicodedata
import warnings
from functools import lru_cache
from pathlib import Path

import numpy as np
import regex
from scipy.cluster.vq import kmeans2

from eval import protocol
from eval.peers import TagSentences, crfsuite, crfsuite_features, word2vec
from eval.protocol import Tagged

DIMENSIONS = 50
CLUSTERS = (16, 64, 256)
MIN_COUNT = 2
TRAINING_TOKENS = 20_000_000  # word2vec makes up to ten passes, and fewer over a large text.
SCALE = 2  # Of a word's own vector. Its neighbours' vectors did not help; their clusters are used.
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’-][\p{L}\p{M}\p{N}]+)*|\S")


def _learn(folder: Path) -> dict[str, np.ndarray]:
    text = lzma.decompress((folder / "raw.txt.xz").read_bytes()).decode()
    lines = unicodedata.normalize("NFC", text).lower().split("\n")
    sentences = [_TOKEN.findall(line) for line in lines]
    epochs = int(np.clip(TRAINING_TOKENS // sum(map(len, sentences)), 1, 10))
    settings = {"window": 1, "sg": 1, "min_count": MIN_COUNT, "workers": 1, "seed": 0}
    words, vectors, _ = word2vec(sentences, vector_size=DIMENSIONS, epochs=epochs, **settings)
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with warnings.catch_warnings(action="ignore"):  # Of empty clusters.
        clusters = [
            kmeans2(vectors, min(k, len(words)), minit="points", seed=0)[1] for k in CLUSTERS
        ]
    return {
        "words": np.array("\n".join(words)),
        "vectors": vectors,
        "clusters": np.stack(clusters, 1),
    }


@lru_cache(maxsize=1)
def _learned(folder: Path) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
    path = protocol.cache_path(f"clusters-{folder.name}.npz")
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(draft, **_learn(folder))
        draft.replace(path)
    with np.load(path) as saved:
        numbers = {word: i for i, word in enumerate(saved["words"].item().split("\n"))}
        return numbers, saved["vectors"], saved["clusters"]


def crfsuite_with_clusters(folder: Path, train: Tagged) -> TagSentences:
    numbers, vectors, clusters = _learned(folder)
    names = [f"v{i}" for i in range(vectors.shape[1])]

    def features(words: list[str]) -> list[dict[str, float]]:
        rows = [dict.fromkeys(row, 1.0) for row in crfsuite_features(words)]
        for i, word in enumerate(words):
            if (number := numbers.get(word.lower())) is None:
                continue
            rows[i].update(zip(names, (SCALE * vectors[number]).tolist(), strict=True))
            own = list(enumerate(clusters[number].tolist()))
            for j in range(max(i - 1, 0), min(i + 2, len(words))):
                rows[j].update({f"c{i - j}.{k}={cluster}": 1.0 for k, cluster in own})
        return rows

    return crfsuite(train, features)
