"""Finding the labels that a model of all the others disagrees with."""

from typing import Any

import numpy as np

from simtag import corpus, training
from simtag.annotation.suggesting import context
from simtag.errors import SimtagError
from simtag.evidence.raw import Evidence, RawText
from simtag.files import PathLike
from simtag.formats.base import Reading
from simtag.methods.held_out import held_out_probabilities
from simtag.options import Options
from simtag.tagger import Paths
from simtag.text.batch import Batch
from simtag.text.learning import learn_tokenizer
from simtag.thesaurus import Thesaurus
from thesaurus.parallel import one_blas_thread

CONTEXT_WORDS = 4


def check(
    annotated: corpus.Annotated,
    n: int | None = None,
    *,
    raw: Paths = (),
    thesaurus: Thesaurus | PathLike | None = None,
    seed: int = 0,
    tag_column: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
) -> list[dict[str, Any]]:
    """The n most doubtful labels, worst first. By default, 2% of the labels and at least 20."""
    options = Options(seed=seed, tag_column=tag_column)
    text = corpus.with_tags(
        corpus.read(annotated, Reading(format, encoding, columns)), options.tag_column
    )
    tags = corpus.tagset(text)
    if not tags:
        raise corpus.no_tags(text)
    if len(tags) > training.CHAIN_TAGS:
        raise SimtagError(f"check takes up to {training.CHAIN_TAGS} tags; choose a coarser column")
    if n is not None and n < 1:
        raise SimtagError("-n takes a number of at least 1")
    evidence = Evidence(RawText(raw or (), thesaurus, encoding), text, learn_tokenizer(text))
    prepared = training.prepare(text, Batch.of([]), tags, evidence, options)
    tagged = np.flatnonzero(prepared.labels >= 0)
    with one_blas_thread():
        shares = held_out_probabilities(prepared)[tagged]
    own, best = shares[np.arange(len(tagged)), prepared.labels[tagged]], shares.max(axis=1)
    worst = np.argsort(own / best, kind="stable")[: n or max(round(0.02 * len(tagged)), 20)]
    findings = []
    for i in worst[own[worst] < best[worst]].tolist():
        position = int(tagged[i])
        sides = (
            " ".join(text.words[side].tolist()) for side in context(text, position, CONTEXT_WORDS)
        )
        findings.append(
            {
                **dict(zip(("file", "line"), text.place(position), strict=True)),
                "form": text.words.at(position),
                "tag": tags[prepared.labels[position]],
                "probability": float(own[i]),
                "likelier": tags[shares[i].argmax()],
                "likelier_probability": float(best[i]),
                **dict(zip(("before", "after"), sides, strict=True)),
            }
        )
    return findings
