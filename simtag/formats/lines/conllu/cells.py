"""The fields of CoNLL-U, and predictions as its cells, in the form that its validator accepts."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import filterfalse

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import EXTRAS, GLOSS, GUESS, MORPHEMES, Columns, filled
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch
from simtag.text.strings import Strings, ranges

USUAL = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
MISC = USUAL.index("misc")
ANNOTATION = {name: USUAL.index(name) for name in ("lemma", "upos", "xpos", "feats")}
MISC_GLOSSING = {MORPHEMES: "MSeg=", GLOSS: "MGloss="}
NO_LANGUAGE = "und"  # The code for one that is not known.
NO_SPACE = "SpaceAfter=No"
# Names the column that Guess= is about, where the other holds a person's tag of the same name.
GUESS_IN = "GuessIn="
# Before a key of metadata that would mean something else in a comment.
META = "meta::"

_ADDED = {name: f"{name.title().replace('_', '')}=" for name in (*EXTRAS, GUESS)}
IN_MISC = MISC_GLOSSING | _ADDED
_OURS = re.compile(
    r"(Gloss)?(Confidence=[01]\.\d+|Alternatives=.*:[01]\.\d+)|Unknown=Yes|Guess(In)?=.+"
)
SPACING = whole_strings(["_", NO_SPACE])


def in_misc(value: str) -> str:
    """A bar would end the item."""
    return "_".join(value.replace("|", "/").split())


def misc_item(misc: Strings, key: str) -> Strings:
    """What follows `key` in each cell of MISC, or `_`."""
    return misc.map(
        lambda cell: f"|{cell}".partition(f"|{key}")[2].partition("|")[0].strip() or "_"
    )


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
    named = {k: v for k, v in columns.items() if k in ANNOTATION}
    named |= {tag_column: columns["tag"]} if "tag" in columns else {}
    return {name: _valid(name, values) for name, values in named.items()}


def _without(misc: Strings, keys: Collection[str], goes: Callable[[str], object]) -> Strings:
    """Less the items that go. The same object, if no cell has one of the keys."""
    long = misc[misc.lengths >= min(map(len, keys))]
    if not any(key in cell for cell in long.distinct()[0].tolist() for key in keys):
        return misc
    return misc.map(lambda cell: "|".join(filterfalse(goes, cell.split("|"))) or "_")


def without_extras(misc: Strings) -> Strings:
    """Less what an earlier run added."""
    return _without(misc, _ADDED.values(), _OURS.fullmatch)


def with_extras(misc: Strings, columns: Columns) -> Strings:
    """MISC with items such as MGloss=PST-see and Confidence=0.98."""
    if replaced := tuple(key for name, key in MISC_GLOSSING.items() if name in columns):
        misc = _without(misc, replaced, lambda item: item.startswith(replaced))
    for name, key in IN_MISC.items():
        if (values := columns.get(name)) is None:
            continue
        if _has(values, "|") or _has(values, " "):
            keeps_spaces = name in MISC_GLOSSING
            values = values.map((lambda x: x.replace("|", "/")) if keeps_spaces else in_misc)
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
