"""Predictions as the cells of CoNLL-U, in the form that its validator accepts."""

import re
from functools import lru_cache

import numpy as np

from logdice.compiled import Array
from simtag.formats.base import EXTRAS, Columns, filled
from simtag.formats.conllu.reading import ANNOTATION, NO_SPACE, in_misc
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch
from simtag.text.strings import Strings, ranges

# "guess" marks the tags that are a model's, among those of a person.
IN_MISC = (*EXTRAS, "guess")
_KEYS = tuple(f"{name.title()}=" for name in IN_MISC)
_OURS = re.compile(r"Confidence=[01]\.\d+|Alternatives=.*:[01]\.\d+|Unknown=Yes|Guess=.+")
SPACING = whole_strings(["_", NO_SPACE])


@lru_cache(maxsize=1 << 16)
def _sorted_features(feats: str) -> str:
    pairs = (item.strip().partition("=") for item in feats.split("|"))
    items = (key + sign + ",".join(sorted(x.split(","), key=str.lower)) for key, sign, x in pairs)
    return "|".join(sorted(filter(None, items), key=str.lower)).replace(" ", "_")


def _has(values: Strings, mark: str) -> bool:
    """Tags are mostly spans of a short list, which is quicker to search."""
    if len(values.data) < len(values) and mark.encode() not in values.data.tobytes():
        return False
    return bool(values.contains(mark).any())


def _valid(name: str, values: Strings) -> Strings:
    if name == "feats":
        values = values.map(_sorted_features)
    elif name != "lemma" and _has(values, " "):
        values = values.map(lambda tag: "_".join(tag.split()))
    return filled(values)


def annotation(columns: Columns, tag_column: str) -> Columns:
    named = {**{k: v for k, v in columns.items() if k in ANNOTATION}, tag_column: columns["tag"]}
    return {name: _valid(name, values) for name, values in named.items()}


def without_extras(misc: Strings) -> Strings:
    """Less what an earlier run added. The same object, if there is no such thing."""
    long = misc[misc.lengths >= min(map(len, _KEYS))]
    if not any(key in cell for cell in long.distinct()[0].tolist() for key in _KEYS):
        return misc
    return misc.map(lambda x: "|".join(i for i in x.split("|") if not _OURS.fullmatch(i)) or "_")


def with_extras(misc: Strings, columns: Columns) -> Strings:
    """MISC with items such as Confidence=0.98."""
    for name, key in zip(IN_MISC, _KEYS, strict=True):
        if (values := columns.get(name)) is None:
            continue
        values = values.map(in_misc) if _has(values, "|") or _has(values, " ") else values
        alone, wanted = misc.blank(), ~values.blank()
        kept = Strings(misc.data, misc.starts, np.where(alone, misc.starts, misc.ends))
        glue = Strings.of([f"|{key}", key])[alone.astype(np.intp)]
        misc = misc.replaced(wanted, Strings.zip(len(misc), kept, glue, values)[wanted])
    return misc


def spacing(batch: Batch) -> tuple[Array, Array]:
    """For each word and for each multiword token, which of SPACING is its MISC."""
    glued = np.zeros(len(batch), np.intp) if batch.glued is None else batch.glued.astype(np.intp)
    firsts, sizes, _ = batch.multiwords
    of_tokens = glued[firsts]
    glued[ranges(firsts, sizes)] = 0
    return glued, of_tokens
