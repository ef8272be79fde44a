"""Which tags the page offers, and in which column of CoNLL-U they go."""

import os
from collections.abc import Collection

from simtag.formats.reading import Reading
from simtag.formats.tables.lists import read_tagset
from simtag.formats.tagset import UPOS, is_universal
from simtag.system.errors import SimtagError

COLUMNS = ("upos", "xpos")


def read_tags(option: str | None, reading: Reading) -> dict[str, str]:
    """Each tag with its meaning, from a list with commas or from a file."""
    if option is None:
        return {}
    if os.path.isfile(option):
        tags = read_tagset(option, reading.for_others())
    else:
        tags = dict.fromkeys(option.replace(",", " ").split(), "")
    tags.pop("_", None)
    if len(tags) < 2:
        raise SimtagError(f"--tags {option}: give a file of tags, or a list such as N,V,ADJ")
    return tags


def _kinship(given: Collection[str], used: Collection[str]) -> float:
    """1 where the tags given are among those of a column, or extend them; 0 if none is shared."""
    ours, theirs = ({tag.upper() for tag in tags} for tags in (given, used))
    if not theirs:
        return 0
    known = theirs | set(UPOS) if is_universal(theirs) else theirs
    return max(len(ours & known) / len(ours), len(ours & theirs) / len(theirs))


def are_akin(given: Collection[str], used: Collection[str]) -> bool:
    return _kinship(given, used) >= 0.5


def column_for(given: Collection[str], used: dict[str, list[str]], usual: str) -> str:
    """Tags mostly like those of a column go on with it. Another tagset is another layer."""
    if not given:
        return usual
    nearest = max(COLUMNS, key=lambda name: (_kinship(given, used[name]), name == usual))
    if are_akin(given, used[nearest]):
        return nearest
    return "upos" if is_universal(given) else "xpos"


def offered(given: dict[str, str], known: list[str], column: str) -> dict[str, str]:
    """The tags given, in the spelling of the `known` ones that the files have, and then those."""
    tags = given or (UPOS if is_universal(known) and (known or column == "upos") else {})
    spelled = {tag.upper(): tag for tag in known if tag not in tags}
    tags = {t if t in known else spelled.pop(t.upper(), t): text for t, text in tags.items()}
    tags |= {tag: "" for tag in known if tag not in tags}
    return {tag: meaning or UPOS.get(tag, "") for tag, meaning in tags.items()}
