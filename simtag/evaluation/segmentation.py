"""Scoring from plain text, by the rules of the CoNLL 2018 shared task."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simtag.formats.lines.text import sentence_texts
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import TAGS_ONLY
from simtag.text.batch import Batch
from simtag.text.strings import offsets_of
from simtag.text.tokenizer import PARAGRAPHS

Span = tuple[int, int]


class PlacedWord(NamedTuple):
    """The span is that of the word's token, counted in visible characters."""

    start: int
    end: int
    shared: bool  # Part of a multiword token.
    form: str


class Segmentation(NamedTuple):
    tokens: set[Span]
    sentences: set[Span]
    words: list[PlacedWord]

    @classmethod
    def of(cls, batch: Batch) -> Segmentation:
        tokens, positions = batch.tokens()
        visible = tokens.map(
            lambda token: "".join(c for c in token if c.isprintable() and c != " ")
        )
        edges = offsets_of(visible.lengths).tolist()
        sizes = np.diff(positions, append=len(batch))
        owners = np.repeat(np.arange(len(sizes)), sizes).tolist()
        words = [
            PlacedWord(edges[token], edges[token + 1], sizes[token] > 1, form.lower())
            for token, form in zip(owners, batch.words.tolist(), strict=True)
        ]
        starts = [edges[token] for token in np.searchsorted(positions, batch.offsets)]
        return cls(set(pairwise(edges)), set(pairwise(starts)), words)


def _common_subsequence(a: list[str], b: list[str]) -> Iterator[Span]:
    lengths = np.zeros((len(a) + 1, len(b) + 1), int)
    for i in reversed(range(len(a))):
        for j in reversed(range(len(b))):
            matched = lengths[i + 1, j + 1] + (a[i] == b[j])
            lengths[i, j] = max(matched, lengths[i + 1, j], lengths[i, j + 1])
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] == b[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif lengths[i, j] == lengths[i + 1, j]:
            i += 1
        else:
            j += 1


def _inside(words: list[PlacedWord], i: int, end: int) -> bool:
    return i < len(words) and (words[i].start < end if words[i].shared else words[i].end <= end)


def align(gold: list[PlacedWord], system: list[PlacedWord]) -> Iterator[Span]:
    """Words match by their spans or, around multiword tokens, by their forms."""
    g = s = 0
    while g < len(gold) and s < len(system):
        if not (gold[g].shared or system[s].shared):
            if gold[g][:2] == system[s][:2]:
                yield g, s
                g, s = g + 1, s + 1
            elif gold[g].start <= system[s].start:
                g += 1
            else:
                s += 1
            continue
        end = gold[g].end if gold[g].shared else system[s].end
        if not system[s].shared and system[s].start < gold[g].start:
            s += 1
        elif not gold[g].shared and gold[g].start < system[s].start:
            g += 1
        first_g, first_s = g, s
        while _inside(gold, g, end) or _inside(system, s, end):
            if g < len(gold) and (s == len(system) or gold[g].start <= system[s].start):
                word, g = gold[g], g + 1
            else:
                word, s = system[s], s + 1
            end = max(end, word.end) if word.shared else end
        forms = [w.form for w in gold[first_g:g]], [w.form for w in system[first_s:s]]
        yield from ((first_g + i, first_s + j) for i, j in _common_subsequence(*forms))


def running_text(gold: Batch) -> str:
    """The gold sentences as one paragraph, so that the splitter gets no help from line breaks."""
    return " ".join(sentence_texts(gold)[0].tolist())


def f1_scores(gold: Batch, system: Batch) -> dict[str, float]:
    """Token, sentence, word and tag F1 in percent, for two versions of one text."""
    ours = Segmentation.of(system)
    theirs = Segmentation.of(gold)
    pairs = np.array(list(align(theirs.words, ours.words)), int).reshape(-1, 2)
    right = gold.column("tag").hashes()[pairs[:, 0]] == system.column("tag").hashes()[pairs[:, 1]]
    scores = {
        name: 200 * len(a & b) / (len(a) + len(b))
        for name, a, b in zip(("tokens", "sentences"), ours[:2], theirs[:2], strict=True)
    }
    words = len(gold) + len(system)
    return scores | {"words": 200 * len(pairs) / words, "tags": 200 * int(right.sum()) / words}


def score_from_text(pipeline: Pipeline, gold: Batch, tags: bool = True) -> dict[str, float]:
    system = pipeline.split(running_text(gold), PARAGRAPHS)
    system.columns.update(pipeline.annotate(system, TAGS_ONLY))
    return {name: f1 for name, f1 in f1_scores(gold, system).items() if tags or name != "tags"}
