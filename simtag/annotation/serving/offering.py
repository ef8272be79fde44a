"""Which tags the page offers, and in which column of CoNLL-U they go."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from simtag.formats import corpus
from simtag.formats.files.sources import tags_in
from simtag.formats.lines.conllu.marks import COLUMNS
from simtag.formats.reading import Reading
from simtag.formats.tables.lists import read_tagset
from simtag.formats.tagset import UPOS, is_universal, unspaced
from simtag.system.errors import SimtagError
from simtag.tagger.training import CHAIN_TAGS
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD

_FILE_NAME = re.compile(r"(?is)[^,]*|.*\.(txt|csv|tsv|xlsx)")
_NEARLY_ALL = 0.9


def read_tags(option: str | None, reading: Reading) -> dict[str, str]:
    """Each tag with its meaning, from a list with commas or from a file."""
    if option is None:
        return {}
    advice = "give a file of tags, or a list with commas, such as N,V,ADJ"
    if os.path.isfile(option):
        tags = read_tagset(option, reading.for_others())
    elif _FILE_NAME.fullmatch(option):
        raise SimtagError(f"--tags {option}: no such file; {advice}")
    else:
        tags = dict.fromkeys(option.split(","), "")
    tags = {" ".join(STANDARD.normal(tag).split()): meaning for tag, meaning in tags.items()}
    tags = {tag: meaning for tag, meaning in tags.items() if tag not in ("", "_")}
    if len(tags) < 2:
        raise SimtagError(f"--tags {option}: fewer than two tags; {advice}")
    return tags


def caseless(tag: str) -> str:
    """Equal for the spellings of one tag in different files."""
    return unspaced(tag).upper()


def _kinship(given: Collection[str], used: Collection[str]) -> float:
    """1 where the tags given are among those of a column, or extend them; 0 if none is shared."""
    ours, theirs = (set(map(caseless, tags)) for tags in (given, used))
    if not theirs:
        return 0
    known = theirs | set(UPOS) if is_universal(theirs) else theirs
    return max(len(ours & known) / len(ours), len(ours & theirs) / len(theirs))


def _are_akin(given: Collection[str], used: Collection[str]) -> bool:
    return _kinship(given, used) >= 0.5


def column_for(given: Collection[str], used: dict[str, list[str]], usual: str) -> str:
    """Tags mostly like those of a column go on with it. Another tagset is another layer."""
    if not given:
        return usual
    nearest = max(COLUMNS, key=lambda name: (_kinship(given, used[name]), name == usual))
    if _are_akin(given, used[nearest]):
        return nearest
    return "upos" if is_universal(given) else "xpos"


def _spaced(tags: Iterable[str], models: Iterable[str]) -> list[str]:
    """With the spaces that CoNLL-U has turned into `_`, where one of the `models` shows them."""
    spellings = {unspaced(tag): tag for tag in models if " " in tag}
    return sorted({spellings.get(unspaced(tag), tag) for tag in tags})


def _with_meanings(given: dict[str, str], known: list[str], column: str) -> dict[str, str]:
    """The tags given, in the spelling of the `known` ones that the files have, and then those."""
    tags = given or (UPOS if is_universal(known) and (known or column == "upos") else {})
    spelled = {caseless(tag): tag for tag in known if tag not in tags}
    tags = {t if t in known else spelled.pop(caseless(t), t): text for t, text in tags.items()}
    tags |= {tag: "" for tag in known if tag not in tags}
    return {tag: meaning or UPOS.get(tag, "") for tag, meaning in tags.items()}


class Wishes(NamedTuple):
    """What the command says of the tags."""

    tags: dict[str, str]  # With their meanings.
    column: str | None
    further: list[str]  # Of word lists, relatives and other annotation; for want of any others.


@dataclass
class Offer:
    column: str
    tags: dict[str, str]  # With their meanings.
    named: list[str]  # By --tags, now or in an earlier run.
    text: Batch  # With its labels in the column "tag".
    notice: str | None

    def memory(self) -> dict[str, Any]:
        return {"column": self.column, "tags": self.tags, "named": self.named}


def _notice(text: Batch, column: str, usual: str, wishes: Wishes, is_treebank: bool) -> str | None:
    used = tags_in(text.column(column))
    if wishes.tags and used and not _are_akin(wishes.tags, used):
        return (
            f"Your labels go to {column.upper()}, which has other tags already, such as "
            f"{', '.join(sorted(used)[-3:])}. Those stay, and are offered too. To begin afresh, "
            "empty that column in a copy of the file."
        )
    if column != usual and corpus.filled(text, usual):
        return (
            f"The file's {usual.upper()} tags stay as they are, and your labels go to "
            f"{column.upper()}. Train on those with --tag-column {column}."
        )
    is_unasked = is_treebank and column == "xpos" and not (wishes.tags or wishes.column)
    is_done = (~text.column("xpos").blank()).mean() >= _NEARLY_ALL
    if is_unasked and is_done and not corpus.filled(text, "upos"):
        return (
            "These are the file's tags in XPOS. To fill in its empty column UPOS, run the command "
            "again with --tag-column upos."
        )
    return None


def _check_size(tags: Collection[str], column: str, file: str) -> None:
    other = "; or label the column UPOS, with --tag-column upos" * (column == "xpos")
    if len(tags) > CHAIN_TAGS:
        raise SimtagError(
            f"the page takes up to {CHAIN_TAGS} tags, and there are {len(tags)} for "
            f"{column.upper()}; make them coarser with --tag-map, or use suggest{other}",
            file=file,
        )


def offer_for(
    text: Batch,
    wishes: Wishes,
    before: dict[str, Any],
    of_source: dict[str, list[str]],
    is_treebank: bool,
) -> Offer:
    """What is not given is as it was `before`, so that the keys stay where they were.

    `of_source` has the tags that the source has for a column beside those in `text`. Only a
    file that `is_treebank` has both columns as the user knows it.
    """
    given, further = wishes.tags, wishes.further
    used = {
        name: corpus.tagset(Batch(text.words, text.offsets, {"tag": text.column(name)}))
        + of_source.get(name, [])
        for name in COLUMNS
    }
    usual = before.get("column") or ("xpos" if used["xpos"] and not used["upos"] else "upos")
    chosen = given if given or before or any(used.values()) else further
    column = wishes.column or column_for(chosen, used, usual)
    before = before if before.get("column") == column else {}
    meanings: dict[str, str] = before.get("tags", {})
    named = sorted({*given, *before.get("named", ())})
    given = {tag: given[tag] or meanings.get(tag, "") for tag in given} or meanings
    _check_size(set(map(caseless, used[column])), column, text.names[0])
    labelled = corpus.with_tags(text, column, [*given, *meanings])
    known = [*corpus.tagset(labelled), *of_source.get(column, ())]
    if not given and further and (not known or _are_akin(further, known)):
        known += further
    known = _spaced(known, [*known, *further, *given])
    given = {_spaced([tag], known)[0]: meaning for tag, meaning in given.items()}
    tags = _with_meanings(given, known, column)
    if not tags:
        raise SimtagError("has no XPOS tags yet; name yours with --tags", file=text.names[0])
    _check_size(tags, column, text.names[0])
    notice = _notice(text, column, usual, wishes, is_treebank)
    return Offer(column, tags, named, labelled, notice)
