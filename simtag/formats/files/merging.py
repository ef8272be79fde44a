"""Bringing what was changed in a source file into the CoNLL-U file of its labels."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simtag.formats.files.matching import NEW, Match
from simtag.formats.lines.conllu import marks
from simtag.formats.lines.conllu.cells import ANNOTATION, MISC, NO_SPACE, in_misc
from simtag.text.batch import Batch

# These stand on one sentence and speak for many, so the old ones are not carried along.
_OUTLINE = ("# newdoc", "# newpar", "# labels_for")
_EMPTY_NODE = re.compile(r"\d+\.")


class Dispute(NamedTuple):
    """A word that has one new tag among the labels, and another in the source."""

    position: int
    column: str
    source_tag: str


class Merge(NamedTuple):
    data: bytes
    disputes: list[Dispute]
    dropped: list[str]  # The labelled words that the source no longer has.


class _Lines:
    """A CoNLL-U file by its sentences. Rows count from 0."""

    def __init__(self, text: Batch) -> None:
        lines = marks.lines_of(text)
        self.all = [line.rstrip("\r") for line in lines.grid.text.decode().split("\n")]
        self.word_rows: list[int] = lines.rows.tolist()
        self.offsets: list[int] = text.offsets.tolist()
        ends = [self._end(self.word_rows[offset - 1]) for offset in self.offsets[1:]]
        self._spans = list(pairwise([0, *ends]))

    def _end(self, row: int) -> int:
        """Of the sentence whose last word is in this row."""
        row += 1
        while row < len(self.all) and _EMPTY_NODE.match(self.all[row]):
            row += 1
        return row

    def comments(self, sentence: int) -> list[str]:
        return [x for x in self.all[slice(*self._spans[sentence])] if x.startswith("#")]

    def body(self, sentence: int) -> list[int]:
        """The rows of its words, multiword tokens and empty nodes."""
        return [row for row in range(*self._spans[sentence]) if self.all[row][:1].isdigit()]

    def words(self, sentence: int) -> range:
        return range(self.offsets[sentence], self.offsets[sentence + 1])


def _key(item: str) -> str:
    return item.partition("=")[0].strip()


def _items(misc: str) -> dict[str, str]:
    return {f"{_key(item)}=": item for item in misc.split("|") if item not in ("", "_")}


def _source_tag(items: dict[str, str], column: str) -> str:
    return items.get(marks.SOURCE_KEYS[column], "=_").partition("=")[2]


def _has_own_tag(line: str) -> bool:
    cells = marks.without_guess(line)
    items = _items(cells[MISC])
    tags = {name: in_misc(cells[ANNOTATION[name]]) for name in marks.COLUMNS}
    return any(tag not in ("", "_", _source_tag(items, name)) for name, tag in tags.items())


class _Merger:
    def __init__(self, old: _Lines, new: _Lines, tag_columns: list[str]) -> None:
        self.old, self.new, self.tag_columns = old, new, tag_columns
        self.lines: list[str] = []
        self.disputes: list[Dispute] = []
        self.kept: set[int] = set()  # The old words that are still there.

    def _tag(self, position: int, column: str, own: str, before: str, now: str) -> str:
        """A tag that nobody has changed among the labels follows the source. Any other stays."""
        if in_misc(own) == before:
            return now
        if now != "_" and in_misc(now).lower() not in (before.lower(), in_misc(own).lower()):
            self.disputes.append(Dispute(position, column, now))
        return own

    def _word(self, old_word: int, new_word: int, keeps_syntax: bool) -> str:
        """Each value is the source's if it has one. Others were added by hand, and stay."""
        self.kept.add(old_word)
        old_line = self.old.all[self.old.word_rows[old_word]]
        new_line = self.new.all[self.new.word_rows[new_word]]
        if old_line == new_line:
            return old_line
        old, new = marks.without_guess(old_line), marks.without_guess(new_line)
        cells = list(new)
        for i in range(2, MISC) if keeps_syntax else ANNOTATION.values():
            cells[i] = old[i] if new[i] == "_" else new[i]
        items = _items(old[MISC])
        outdated = {f"{_key(NO_SPACE)}=", *(marks.SOURCE_KEYS[x] for x in self.tag_columns)}
        for name in self.tag_columns:
            i = ANNOTATION[name]
            cells[i] = self._tag(new_word, name, old[i], _source_tag(items, name), new[i])
        given = _items(new[MISC])
        items = {key: x for key, x in items.items() if key in given or key not in outdated}
        cells[MISC] = "|".join((items | given).values()) or "_"
        return "\t".join(cells)

    def comments(self, sentence: int, earlier: int) -> None:
        given = self.new.comments(sentence)
        keys = set(map(_key, given))
        before = self.old.comments(earlier) if earlier != NEW else []
        self.lines += given
        self.lines += [x for x in before if _key(x) not in keys and not x.startswith(_OUTLINE)]

    def as_it_was(self, earlier: int) -> None:
        self.kept.update(self.old.words(earlier))
        self.lines += [self.old.all[row] for row in self.old.body(earlier)]

    def with_same_words(self, sentence: int, earlier: int) -> None:
        """On the old lines, which may have multiword tokens and syntax that the source lacks."""
        pairs = zip(self.old.words(earlier), self.new.words(sentence), strict=True)
        by_row = {self.old.word_rows[old]: (old, new) for old, new in pairs}
        for row in self.old.body(earlier):
            line = self._word(*by_row[row], True) if row in by_row else self.old.all[row]
            self.lines.append(line)

    def with_other_words(self, sentence: int, partners: list[int]) -> None:
        pairs = zip(partners, self.new.words(sentence), strict=True)
        by_row = {self.new.word_rows[new]: (old, new) for old, new in pairs if old != NEW}
        for row in self.new.body(sentence):
            line = self._word(*by_row[row], False) if row in by_row else self.new.all[row]
            self.lines.append(line)


def merged(old: Batch, new: Batch, found: Match, is_cut: bool) -> Merge:
    """`old` is the file of labels, and `new` the source as CoNLL-U, with its tags noted.

    Unless the source `is_cut` into words itself, an unchanged sentence keeps the words that it had.
    """
    tag_columns = [name for name in marks.COLUMNS if not new.columns[name].blank().all()]
    merger = _Merger(_Lines(old), _Lines(new), tag_columns)
    words: list[int] = found.words.tolist()
    for sentence, earlier in enumerate(found.sentences.tolist()):
        partners = [words[position] for position in merger.new.words(sentence)]
        merger.comments(sentence, earlier)
        if earlier != NEW and not is_cut:
            merger.as_it_was(earlier)
        elif earlier != NEW and partners == list(merger.old.words(earlier)):
            merger.with_same_words(sentence, earlier)
        else:
            merger.with_other_words(sentence, partners)
        merger.lines.append("")
    gone = np.delete(np.arange(len(old)), list(merger.kept)).tolist()
    dropped = [x for x in gone if _has_own_tag(merger.old.all[merger.old.word_rows[x]])]
    data = "\n".join([*merger.lines, ""]).encode()
    return Merge(data, merger.disputes, list(map(old.words.at, dropped)))
