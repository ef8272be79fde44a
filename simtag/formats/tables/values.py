"""What the values in a table's column show it to be."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import pairwise

from simtag.formats.tagset import is_usual

WIDEST = 200  # Columns beyond this one are kept, but not looked at.
# Numbers, dates, times, and references such as GEN 1:1.
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*%?|\d? ?\w{1,12}[ .]?\d+[:.]\d+[\d.-]*")
# What simtag writes. A spreadsheet may have dropped zeros, or made the point a comma.
_EXTRAS = {
    "confidence": (r"[01]([.,]\d{1,3})?", r"[01][.,]\d{3}"),
    "alternatives": (r".+:[01]\.\d{3}", ".*"),
    "gloss_confidence": (r"[01]([.,]\d{1,3})?", r"[01][.,]\d{3}"),
    "gloss_alternatives": (r".+:[01]\.\d{3}", ".*"),
    "unknown": ("Yes", ".*"),
}
# Of a column that a model may write over, this share has to be its tags. Others may be slips,
# or tags that it never saw.
_OWN_TAGS = 0.5
_SENTENCE_BYTES = 45  # A longer cell is no word, even in a script without spaces.


class Column:
    def __init__(self, rows: list[list[str]], number: int) -> None:
        self.cells = [row[number] if number < len(row) else "" for row in rows]
        self.values = [cell for cell in self.cells if cell not in ("", "_")]
        self._counts = Counter(self.values)

    def share(self, test: Callable[[str], object]) -> float:
        hits = sum(count for cell, count in self._counts.items() if test(cell))
        return hits / max(len(self.values), 1)

    @property
    def variety(self) -> float:
        return len(self._counts) / max(len(self.values), 1)

    def is_numbers(self) -> bool:
        return self.share(_NUMBER.fullmatch) > 0.9

    def is_text(self, words: int = 3) -> bool:
        """Whether most cells have this many words."""
        return self.share(lambda x: x.count(" ") >= words - 1 or _is_unspaced_text(x)) > 0.5

    def ends_sentences(self) -> bool:
        return self.share(lambda x: not x[-1].isalnum() and len(x) > 1) > 0.5

    def is_capitals(self) -> bool:
        return self.share(lambda x: x == x.upper()) > 0.8 and self.share(str.isupper) > 0.3

    def is_usual_tags(self) -> bool:
        ids = self.variety > 0.9 and self.share(lambda x: x[-1].isdigit()) > 0.9
        return self.share(is_usual) > 0.5 and not ids

    def is_of(self, tagset: Collection[str]) -> bool:
        folded = {tag.upper() for tag in tagset}
        return self.share(lambda x: x.upper() in folded) >= _OWN_TAGS

    def may_be_tags(self, words: "Column") -> bool:
        """Of any tagset: not counts, verses, glosses or remarks."""
        if self.is_numbers():  # Numbered tags are few, and change from word to word.
            changes = sum(a != b for a, b in pairwise(self.values)) / len(self.values)
            return self.variety < 0.1 and changes > 0.5 and words.variety < 1
        many = len(set(self.values)) > max(40, 0.8 * len(set(words.values)))
        return self.is_usual_tags() or self.is_capitals() or not (many or self.is_text())

    def is_lemmas(self, words: "Column") -> bool:
        alike = [
            not cell.isupper() and (cell[0].lower() == word[0] or cell[:3].lower() in word)
            for word, cell in zip(map(str.lower, words.cells), self.cells, strict=True)
            if word[:1].isalpha() and cell not in ("", "_")
        ]
        return 2 * sum(alike) > len(alike)

    def is_extra(self, name: str) -> bool:
        """Whether this is what an earlier run wrote under the name, and not the user's own."""
        every, some = (re.compile(pattern).fullmatch for pattern in _EXTRAS[name])
        sure = set(self.values) <= {"1.000", "1"} and name == "confidence"
        return all(map(every, self.values)) and (sure or any(map(some, self.values)))

    def is_headed(self, tagset: Collection[str]) -> bool:
        """Whether the first cell stands apart from the others, as a heading does."""
        first, rest = self.cells[0], Column([[cell] for cell in self.cells[1:]], 0)
        if not any(map(str.isalpha, first)) or first in tagset or is_usual(first):
            return False
        if first.lower() in map(str.lower, rest.values):
            return False
        if rest.is_text():
            return " " not in first and first[-1].isalnum() and not _is_unspaced_text(first)
        if len(rest.values) < 3:
            return not rest.values and len(rest.cells) > 1 and first.istitle() and len(first) > 4
        if rest.share(_NUMBER.fullmatch) == 1:
            return not any(map(str.isdigit, first))
        if "--" in first or any(map(str.isdigit, first)):  # As in positional tags.
            return False
        capitals = all(x == x.upper() for x in rest.values) and first != first.upper()
        small = all(x == x.lower() for x in rest.values) and first != first.lower()
        tags = rest.is_usual_tags() or rest.is_of(tagset) or rest.variety < 0.5
        return (capitals and rest.is_capitals()) or (small and tags and len(first) > 3)

    def may_be_headed(self) -> bool:
        """Whether the first cell is a word that is much longer than any tag under it."""
        first, rest = self.cells[0], self.values[1:]
        wordlike = first.replace(" ", "").isalpha() and not first.isupper() and not is_usual(first)
        return wordlike and len(rest) > 2 and len(first) > max(4, *map(len, rest)) + 1


def _is_unspaced_text(cell: str) -> bool:
    return len(cell.encode()) > _SENTENCE_BYTES and not cell.isascii()
