"""Word vectors from elsewhere: trained by fastText on the raw text, or read from a file."""

import os
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from logdice.compiled import Array
from logdice.parallel import ordered_map
from logdice.vectors import DIMENSIONS, principal, unit_rows
from simtag.formats.lines.breaks import line_ends
from simtag.formats.reading import Jobs
from simtag.raw.counting import SEEN
from simtag.raw.embedding import side_by_side, smoothed
from simtag.raw.space import Space
from simtag.raw.usage import Usage
from simtag.system.errors import Option, SimtagError
from simtag.system.files import open_bytes
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

TRAINED = {
    "fasttext": {"model": "skipgram", "minn": 3, "maxn": 5, "bucket": 200_000},
    "skipgram": {"model": "skipgram", "maxn": 0, "bucket": 0},
    "cbow": {"model": "cbow", "maxn": 0, "bucket": 0},
}
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
MAX_WORDS = 200_000
_LEAST_SEEN = 2  # A word with a vector must have been seen.
_TOKENS_TO_SEE = 5_000_000

Vectors = tuple[list[str], Array]


def _fasttext() -> Any:
    try:
        return import_module("fasttext")
    except ImportError:  # It has no wheel for Windows on ARM.
        raise SimtagError("these vectors need fastText; pip install fasttext-community") from None


def _from_model(model: Any, wanted: list[str]) -> Vectors:
    """A model with subwords has a vector for every word. One without gives zeros."""
    words = list(dict.fromkeys(wanted + model.get_words(on_unicode_error="replace")[:MAX_WORDS]))
    return words, np.array([model.get_word_vector(word) for word in words])


def train_vectors(kind: str, jobs: Jobs, spelling: Spelling, wanted: list[str]) -> Vectors:
    fasttext = _fasttext()
    with tempfile.TemporaryDirectory() as folder:
        path, tokens = Path(folder, "text"), 0
        with path.open("wb") as stream:
            for batch in ordered_map(lambda job: job(), jobs):
                keys = spelling.forms_and_keys(batch.words)[1]
                stream.write(Strings.zip(len(keys), keys, line_ends(batch, " ", "\n")).data.data)
                tokens += len(batch)
        model = fasttext.train_unsupervised(
            str(path),
            **TRAINED[kind],
            dim=DIMENSIONS,
            ws=2,  # A narrow window tells of syntax more than of topic.
            t=1e-2,
            minCount=2 if tokens > 1000 else 1,
            epoch=int(np.clip(_TOKENS_TO_SEE // max(tokens, 1), 1, 20)),
            thread=1,  # Only one thread gives the same vectors each time.
            verbose=0,
        )
    return _from_model(model, wanted)


def _text_entries(
    path: str, lines: Iterator[bytes], size: int, first: int
) -> Iterator[tuple[bytes, Array]]:
    for number, line in enumerate(lines, first):
        parts = line.rsplit(None, size)
        try:
            vector = np.array(parts[-size:], np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if parts and (size < 1 or len(vector) != size or not np.isfinite(vector).all()):
            problem = "not a word and its vector; give a fastText, word2vec or GloVe file"
            raise SimtagError(problem, file=path, place=number)
        if len(parts) > size:
            yield parts[0], vector


def _binary_entries(
    stream: IO[bytes], held: bytes, size: int, count: int
) -> Iterator[tuple[bytes, Array]]:
    for _ in range(count):
        held += stream.read(max(4 * size + 1024 - len(held), 0))
        word, _, rest = held.partition(b" ")
        yield word.strip(), np.nan_to_num(np.frombuffer(rest, "<f4", size))
        held = rest[4 * size :]


def read_vectors(path: str, wanted: list[str]) -> Vectors:
    """The first words of a fastText .bin or .vec, word2vec (text or binary) or GloVe file."""
    if not os.path.isfile(path):
        raise SimtagError(
            "no such file; ",
            Option("vectors"),
            f" takes a file, or {', '.join(TRAINED)}",
            file=path,
        )
    with open_bytes(path) as stream:
        first = stream.readline(1 << 20).removeprefix(b"\xef\xbb\xbf")
        if first.startswith(_FASTTEXT_MAGIC):
            return _read_fasttext(path, first, stream, wanted)
        header = first.split()
        if len(header) == 2 and all(map(bytes.isdigit, header)):
            second, (count, size) = stream.readline(1 << 20), map(int, header)
            numbers = second.partition(b" ")[2]
            if len(numbers.split()) > size // 2 and not numbers.strip(b"0123456789.eE+- \t\r\n"):
                entries = _text_entries(path, chain([second], stream), size, 2)
            else:
                entries = _binary_entries(stream, second, size, count)
        else:
            entries = _text_entries(path, chain([first], stream), len(header) - 1, 1)
        found = list(islice(entries, MAX_WORDS))
    if not found:
        raise SimtagError("holds no vectors; check the file", file=path)
    return [word.decode(errors="replace") for word, _ in found], np.array([v for _, v in found])


def _read_fasttext(path: str, first: bytes, rest: IO[bytes], wanted: list[str]) -> Vectors:
    fasttext = _fasttext()
    with tempfile.TemporaryDirectory() as folder:
        if not path.endswith(".bin"):  # fastText reads only unpacked files.
            path = f"{folder}/model.bin"
            with open(path, "wb") as unpacked:
                unpacked.write(first)
                shutil.copyfileobj(rest, unpacked)
        return _from_model(fasttext.load_model(path), wanted)


def with_vectors(usage: Usage, vectors: Vectors, replace: bool) -> Space:
    """The space with these vectors beside its own or in their place. Its words keep their rows."""
    space, spelling = usage.space, usage.spelling
    usable = np.flatnonzero(vectors[1].any(axis=1))
    keys = spelling.forms_and_keys(Strings.of(vectors[0]))[1][usable]
    keys, numbers = keys.distinct()
    firsts = usable[np.unique(numbers, return_index=True)[1]]
    rows, new = Index(space.hashes).add(keys.hashes())
    size = min(len(space) + len(new), max(MAX_WORDS, len(space)))
    reduced = unit_rows(vectors[1][firsts])
    reduced = unit_rows(principal(reduced - reduced.mean(axis=0), DIMENSIONS))
    added, evidence = np.zeros((size, DIMENSIONS), np.float32), np.zeros(size)
    added[rows[rows < size]], evidence[rows[rows < size]] = reduced[rows < size], 100
    slots = spelling.slots(Strings.chain([usage.counts.keys[: len(space)], keys[new]])[:size])
    tallies = np.pad(space.tallies, ((0, size - len(space)), (0, 0)))
    tallies[:, SEEN] = np.maximum(tallies[:, SEEN], (evidence > 0) * _LEAST_SEEN)
    outside = smoothed(slots, tallies, added, evidence)
    return outside if replace else side_by_side(slots, space, outside)


def extended_space(usage: Usage, source: str, jobs: Callable[[], Jobs], alone: bool) -> Space:
    """With the vectors of a file, or those of a kind in TRAINED, which are trained on the jobs."""
    wanted = usage.counts.keys[1 : len(usage.space)].tolist()
    if source in TRAINED:
        return with_vectors(usage, train_vectors(source, jobs(), usage.spelling, wanted), alone)
    return with_vectors(usage, read_vectors(source, wanted), alone)
