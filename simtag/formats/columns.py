"""The columns of annotation that readers give, taggers add and writers take."""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from logdice.compiled import Array
from simtag.text.batch import NO_MULTIWORDS, Batch
from simtag.text.strings import Strings, offsets_of, ranges

# What a tagger adds to each word: "tag", and perhaps MORPHOLOGY and EXTRAS.
Columns: TypeAlias = dict[str, Strings]
MORPHOLOGY = ("lemma", "feats", "xpos", "upos")
# A word's morphemes and their glosses, each with `-` or `=` between them: `ti-mika`, `PST-see`.
MORPHEMES, GLOSS = GLOSSING = "morphemes", "gloss"
EXTRAS = ("confidence", "alternatives", "unknown", "gloss_confidence", "gloss_alternatives")
NO_GLOSS = "???"
STEMS = "stems"  # Beside guessed morphemes: `01` where the first is an affix and the second a stem.
# On a sentence's first word. The name may end in a language's code, as in `translation_en`.
TRANSLATION = "translation"

# Further columns of annotation. CHOICES holds the competing tags of a word whose "tag" is `_`,
# with OR between them. PLACE says where a word is in the user's own tool, where a line would not.
CHOICES, OR, PLACE = "choices", "\x1f", "place"


class TextOrigin(NamedTuple):
    """Plain text's tokens, as spans of a block that begins at this character of its file."""

    tokens: Strings
    offset: int
    files: Array | None = None  # Where each begins, in a block of several whole files.


def translations(batch: Batch) -> dict[str, Strings]:
    """For each language's code, or "" where it is not known, the translation of each sentence."""
    return {
        name[len(TRANSLATION) + 1 :]: values[batch.offsets[:-1]]
        for name, values in batch.columns.items()
        if name.startswith(TRANSLATION)
    }


def translation_column(language: str) -> str:
    return f"{TRANSLATION}_{language}" if language else TRANSLATION


def filled(values: Strings) -> Strings:
    """With `_` for each empty value."""
    empty = np.flatnonzero(values.lengths == 0)
    return values.replaced(empty, Strings.repeat("_", len(empty)))


def in_order(columns: Columns) -> Columns:
    """For formats without names: tag, lemma, feats and xpos keep their places; extras follow."""
    other_tag = "upos" if "upos" in columns else "xpos"
    names = ["tag", "lemma", "feats", other_tag]
    while names[-1] not in columns:
        names.pop()
    blank = Strings.repeat("_", len(columns["tag"]))
    names += [name for name in EXTRAS if name in columns]
    return {name: columns.get(name, blank) for name in names}


def as_typed(batch: Batch, columns: Columns) -> tuple[Batch, Columns]:
    """For formats without multiword tokens: where the words of a plain-text token do not spell
    it, write the token, with its words' values joined by `+`."""
    firsts, sizes, forms = batch.multiwords
    if not len(firsts) or not isinstance(batch.original, TextOrigin):
        return batch, columns

    def joined(column: Strings, glue: str) -> Strings:
        pieces = Strings.zip(len(column), column, glue)
        return Strings(
            pieces.data, pieces.starts[firsts], pieces.ends[firsts + sizes - 1] - len(glue)
        )

    differs = joined(batch.words, "").hashes() != forms.hashes()
    firsts, sizes, forms = firsts[differs], sizes[differs], forms[differs]
    keep = np.ones(len(batch), bool)
    keep[ranges(firsts + 1, sizes - 1)] = False
    glued = None if batch.glued is None else batch.glued[keep]
    batch = replace(
        batch,
        words=batch.words.replaced(firsts, forms)[keep],
        offsets=offsets_of(keep)[batch.offsets],
        glued=glued,
        multiwords=NO_MULTIWORDS,
    )
    return batch, {k: v.replaced(firsts, joined(v, "+"))[keep] for k, v in columns.items()}
