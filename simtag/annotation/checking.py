"""Finding the labels that a model of all the others disagrees with."""

from itertools import zip_longest
from typing import TypedDict, Unpack

import numpy as np

from logdice.parallel import one_blas_thread
from simtag.annotation.options import CheckingOptions
from simtag.annotation.suggesting import in_context, place_of
from simtag.formats import corpus
from simtag.formats.columns import GLOSS
from simtag.formats.reading import Reading
from simtag.formats.wordlist import like_annotation
from simtag.methods.crf.held_out import held_out_probabilities
from simtag.methods.options import Options, complete
from simtag.raw.evidence import Evidence
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import spelled_out
from simtag.tagger import training
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch

CONTEXT_WORDS = 4
USUAL_SHARE, FEWEST = 0.02, 20


class Finding(TypedDict):
    """A tag or a morpheme's gloss, and the one that the other labels make likelier."""

    file: str
    line: int
    place: str | None  # In the user's own tool: the record, or the speaker and the time.
    form: str
    tag: str
    probability: float
    likelier: str
    likelier_probability: float
    before: str
    after: str
    morpheme: str | None  # With one, `tag` and `likelier` are glosses of this morpheme.


def _finding(
    text: Batch,
    position: int,
    own: tuple[str, float],
    likelier: tuple[str, float],
    morpheme: str | None = None,
) -> Finding:
    (before, after) = in_context(text, position, CONTEXT_WORDS)
    (file, line) = text.place(position)
    return Finding(
        file=file,
        line=line,
        place=place_of(text, position),
        form=text.words.at(position),
        tag=own[0],
        probability=own[1],
        likelier=likelier[0],
        likelier_probability=likelier[1],
        before=before,
        after=after,
        morpheme=morpheme,
    )


def _most(n: int | None, labels: int) -> int:
    if n is not None and n < 1:
        raise SimtagError(Option("n"), " takes a number of at least 1")
    return n or max(round(USUAL_SHARE * labels), FEWEST)


@spelled_out
def check(
    annotated: corpus.Annotated, n: int | None = None, **options: Unpack[CheckingOptions]
) -> list[Finding]:
    """Find the tags and glosses that are most likely wrong or inconsistent.

    Args:
        annotated: Files or folders; or sentences of (word, tag) pairs, or of `conllu` tokens.
        n: How many at most; by default, 2% of the labels and at least 20.

    Returns:
        The findings, worst first. Those of tags and those of glosses take turns.
    """
    chosen = complete(options)
    text = corpus.with_tags(corpus.read(annotated, Reading.of(options)), chosen["tag_column"])
    resources = Resources.of(options)
    glossed = np.count_nonzero(~text.column(GLOSS).blank())
    if not glossed:
        return list(doubtful_labels(text, resources, chosen, n).values())
    from simtag.annotation.inconsistencies import doubtful_glosses

    most = _most(n, int(glossed))
    of_tags = doubtful_labels(text, resources, chosen, n).values() if corpus.tagset(text) else ()
    of_glosses = [
        _finding(
            text,
            x.position,
            (x.gloss, x.probability),
            (x.likelier, x.likelier_probability),
            x.morpheme,
        )
        for x in doubtful_glosses(text, resources.listed, chosen["seed"])[:most]
    ]
    return [x for pair in zip_longest(of_tags, of_glosses) for x in pair if x][:n]


def doubtful_labels(
    text: Batch, resources: Resources, options: Options, n: int | None = None
) -> dict[int, Finding]:
    """What `check` finds in the column "tag", by each word's position."""
    listed = like_annotation(text, resources.entries)
    if not corpus.tagset(text):
        raise corpus.no_tags(text)
    if len(training.tagset(text, listed)) > training.CHAIN_TAGS:
        raise SimtagError(f"check takes up to {training.CHAIN_TAGS} tags; choose a coarser column")
    most = _most(n, int(np.count_nonzero(~text.column("tag").blank())))
    evidence = Evidence(resources.raw, text)
    prepared = training.arrange(text, listed, resources, evidence, options)[0]
    training.trusts(prepared)
    tagged = np.flatnonzero(prepared.labels >= 0)
    with one_blas_thread():
        shares = held_out_probabilities(prepared)[tagged]
    own = shares[np.arange(len(tagged)), prepared.labels[tagged]]
    best = shares.max(axis=1)
    worst = np.argsort(own / best, kind="stable")[:most]
    return {
        int(tagged[i]): _finding(
            text,
            int(tagged[i]),
            (prepared.tags[prepared.labels[tagged[i]]], float(own[i])),
            (prepared.tags[shares[i].argmax()], float(best[i])),
        )
        for i in worst[own[worst] < best[worst]].tolist()
    }
