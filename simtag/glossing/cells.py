"""A word's morphemes and glosses, as the cells of a batch write them."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, MORPHEMES, NO_GLOSS
from simtag.text.batch import Batch
from simtag.text.hashing import Index, combine
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings

JOINTS = "-="  # Before an affix, and before a clitic.
NO_JOINTS = str.maketrans("", "", JOINTS)
INNER_HYPHEN = "\u2011"  # Inside one morpheme's gloss.
_JOINT = re.compile(r"([-=])[-=]*")

type WordCells = tuple[str, str, str]  # A word, its morphemes and its gloss. Either may be "".


class Analysis(NamedTuple):
    """There is a gloss for each form, if only NO_GLOSS, and a joint between each two."""

    forms: list[str]
    glosses: list[str]
    joints: str

    def written(self, parts: list[str]) -> str:
        """The forms or the glosses as one cell."""
        if "=" not in self.joints:
            return "-".join(parts)
        return "".join(map(str.__add__, parts, [*self.joints, ""], strict=True))


def split(cell: str) -> tuple[list[str], str]:
    """The parts of a cell, and the joints between them."""
    fields = _JOINT.split(cell.strip(JOINTS + " "))
    return ([], "") if fields in ([""], ["_"]) else (fields[::2], "".join(fields[1::2]))


def parse(word: str, morphemes: str, gloss: str) -> Analysis | None:
    """What a word's cells say for certain, if anything."""
    if not morphemes and not gloss:
        return None
    forms, joints = split(morphemes)
    glosses = split(gloss)[0]
    if not forms:
        forms, joints = split(word)
        if not forms or set(glosses) <= {NO_GLOSS}:
            return None
        if len(forms) != len(glosses):  # The gloss is of the whole word.
            if NO_GLOSS in glosses:
                return None
            forms, joints = ["".join(forms)], ""
    if len(forms) == 1 and glosses and NO_GLOSS not in glosses:
        glosses = [INNER_HYPHEN.join(glosses)]
    if len(glosses) != len(forms):
        glosses = [NO_GLOSS] * len(forms)
    return Analysis(forms, [NO_GLOSS if x.strip() in ("", "_") else x for x in glosses], joints)


def is_whole(gloss: str) -> bool:
    """Whether the cell has a gloss, with no gaps in it."""
    parts = split(gloss)[0] if gloss else []
    return bool(parts) and not any(part.strip() in (NO_GLOSS, "_", "") for part in parts)


def distinct(
    batch: Batch, span: slice = slice(None), given: bool = True
) -> tuple[list[WordCells], Array]:
    """The different words, with their cells if those are `given`; and each token's number."""
    columns = [batch.words[span]]
    for name in (MORPHEMES, GLOSS):
        if given and name in batch.columns:
            values = batch.columns[name][span]
            ends = np.where(values.blank(), values.starts, values.ends)
            columns.append(Strings(values.data, values.starts, ends))
        else:
            columns.append(Strings.repeat("", len(columns[0])))
    numbers, firsts = Index().add(combine(*(column.hashes() for column in columns)))
    return list(zip(*(x[firsts].tolist() for x in columns), strict=True)), numbers


def folded(spelling: Spelling, text: str) -> str:
    """As texts are compared: in small letters, with each mark apart from its letter."""
    return unicodedata.normalize("NFD", spelling.normal(text).lower())


def as_form(folded_text: str) -> str:
    """The letters by which a morpheme is known. Folding makes plain hyphens of some others."""
    return folded_text.translate(NO_JOINTS) or "_"


def comparable(cell: str) -> str:
    """For scoring: folded, with plain hyphens, and none at its ends."""
    return folded(STANDARD, cell.replace(INNER_HYPHEN, "-")).strip(JOINTS + " ")


def all_folded(spelling: Spelling, texts: list[str]) -> list[str]:
    return folded(spelling, "\n".join(texts)).split("\n") if texts else []
