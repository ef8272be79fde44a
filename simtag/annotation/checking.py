"""Finding the labels that a model of all the others disagrees with."""

from typing import Any, Unpack

import numpy as np

from logdice.parallel import one_blas_thread
from simtag.annotation.options import CheckingOptions
from simtag.annotation.suggesting import context
from simtag.formats import corpus
from simtag.formats.base import Reading
from simtag.methods.crf.held_out import held_out_probabilities
from simtag.methods.options import Options, complete
from simtag.raw.evidence import Evidence
from simtag.system.errors import SimtagError
from simtag.system.keywords import spelled_out
from simtag.tagger import training
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch

CONTEXT_WORDS = 4


@spelled_out
def check(
    annotated: corpus.Annotated, n: int | None = None, **options: Unpack[CheckingOptions]
) -> list[dict[str, Any]]:
    """The n most doubtful labels, worst first. By default, 2% of the labels and at least 20."""
    chosen = complete(options)
    text = corpus.with_tags(corpus.read(annotated, Reading.of(options)), chosen["tag_column"])
    return list(doubtful_labels(text, Resources.of(options), chosen, n).values())


def doubtful_labels(
    text: Batch, resources: Resources, options: Options, n: int | None = None
) -> dict[int, dict[str, Any]]:
    """What `check` finds in the column "tag", by each word's position."""
    tags = corpus.tagset(text)
    if not tags:
        raise corpus.no_tags(text)
    if len(tags) > training.CHAIN_TAGS:
        raise SimtagError(f"check takes up to {training.CHAIN_TAGS} tags; choose a coarser column")
    if n is not None and n < 1:
        raise SimtagError("-n takes a number of at least 1")
    evidence = Evidence(resources.raw, text)
    prepared = training.prepare(text, Batch.of([]), tags, evidence, options)
    tagged = np.flatnonzero(prepared.labels >= 0)
    with one_blas_thread():
        shares = held_out_probabilities(prepared)[tagged]
    own, best = shares[np.arange(len(tagged)), prepared.labels[tagged]], shares.max(axis=1)
    worst = np.argsort(own / best, kind="stable")[: n or max(round(0.02 * len(tagged)), 20)]
    findings = {}
    for i in worst[own[worst] < best[worst]].tolist():
        position = int(tagged[i])
        sides = (
            " ".join(text.words[side].tolist()) for side in context(text, position, CONTEXT_WORDS)
        )
        findings[position] = {
            **dict(zip(("file", "line"), text.place(position), strict=True)),
            "form": text.words.at(position),
            "tag": tags[prepared.labels[position]],
            "probability": float(own[i]),
            "likelier": tags[shares[i].argmax()],
            "likelier_probability": float(best[i]),
            **dict(zip(("before", "after"), sides, strict=True)),
        }
    return findings
