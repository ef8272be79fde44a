"""The columns of annotation that readers give, taggers add and writers take."""

from dataclasses import replace

import numpy as np

from simtag.text.batch import NO_MULTIWORDS, Batch
from simtag.text.strings import Strings, offsets_of, ranges

# What a tagger adds to each word: "tag", and perhaps MORPHOLOGY and EXTRAS.
type Columns = dict[str, Strings]
TAG_COLUMNS = ("tag", "upos", "xpos")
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


# Beside "tag" in an output: not blank where that is a model's, and blank where it is a person's.
GUESS = "guess"
OWN_PREFIX = "simtag_"  # For a column or key whose usual name holds the user's own values.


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


def within_choices(batch: Batch, columns: Columns) -> Columns:
    """Where a person's analyses compete, the guess has to be one of them."""
    if CHOICES not in batch.columns or "tag" not in columns:
        return columns
    which = np.flatnonzero(~batch.columns[CHOICES].blank())
    choices = (cell.split(OR) for cell in batch.columns[CHOICES][which].tolist())
    pairs = zip(columns["tag"][which].tolist(), choices, strict=True)
    tags = Strings.of([tag if tag in own else own[0] for tag, own in pairs])
    return columns | {"tag": columns["tag"].replaced(which, tags)}


def in_order(columns: Columns) -> Columns:
    """For formats without names: tag, lemma, feats and xpos keep their places; others follow."""
    names = ["tag", "lemma", "feats", "upos" if "upos" in columns else "xpos"]
    while names and names[-1] not in columns:
        names.pop()
    names += GLOSSING if columns.keys() & GLOSSING else ()
    names += [name for name in EXTRAS if name in columns]
    names += [name for name in columns if name.startswith(TRANSLATION)]
    blank = Strings.repeat("_", len(next(iter(columns.values()), "")))
    return {name: columns.get(name, blank) for name in names}


def as_typed(batch: Batch, columns: Columns) -> tuple[Batch, Columns]:
    """For formats without multiword tokens: where the words of a plain-text token do not spell
    it, write the token, with its words' values joined by `+`."""
    firsts, sizes, forms = batch.multiwords
    if not len(firsts) or batch.spans is None:
        return batch, columns

    def joined(column: Strings, glue: str) -> Strings:
        glued_on = Strings.zip(len(column), column, glue)
        return Strings(
            glued_on.data, glued_on.starts[firsts], glued_on.ends[firsts + sizes - 1] - len(glue)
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
    return batch, {
        k: v.replaced(firsts, joined(v, "-" if k in GLOSSING else "+"))[keep]
        for k, v in columns.items()
    }


def value_or_none(cell: str) -> str | None:
    return None if cell == "_" else cell
