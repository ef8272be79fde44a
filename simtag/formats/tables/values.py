"""What the values in a column, a tier or a line show it to be."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from simtag.formats.tagset import is_usual

WIDEST = 200  # Columns beyond this one are kept, but not looked at.
# Numbers, dates, times, and references such as GEN 1:1.
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*%?|\d? ?\w{1,12}[ .]?\d+[:.]\d+[\d.-]*")
# As simtag writes them, in a table without a header.
EXTRA_PATTERNS = {"confidence": r"[01]\.\d{3}", "alternatives": r".+:[01]\.\d{3}", "unknown": "Yes"}
_TICKS = {"x", "y", "n", "v"}  # Alone or as yes and no, they are no tags.
_SENTENCE_BYTES = 45  # A longer cell is no word, even in a script without spaces.


class Column:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.values = [cell for cell in cells if cell not in ("", "_")]
        self.counts = Counter(self.values)

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], number: int) -> Column:
        return cls([row[number] if number < len(row) else "" for row in rows])

    def share(self, test: Callable[[str], object]) -> float:
        hits = sum(count for cell, count in self.counts.items() if test(cell))
        return hits / max(len(self.values), 1)

    @property
    def variety(self) -> float:
        return len(self.counts) / max(len(self.values), 1)

    def is_numbers(self) -> bool:
        return self.share(_NUMBER.fullmatch) > 0.9

    def is_text(self, words: int = 3) -> bool:
        """Whether most cells have this many words."""
        return self.share(lambda x: x.count(" ") >= words - 1 or is_unspaced_text(x)) > 0.5

    def is_capitals(self) -> bool:
        return self.share(lambda x: x == x.upper()) > 0.8 and self.share(str.isupper) > 0.3

    def is_ticks(self) -> bool:
        marks = {cell.lower() for cell in self.counts}
        return marks in ({"x"}, {"y", "n"}) or (
            marks < _TICKS and len(marks) == 1 and "" in self.cells
        )

    def is_usual_tags(self) -> bool:
        ids = self.variety > 0.9 and self.share(lambda x: x[-1].isdigit()) > 0.9
        return self.share(is_usual) > 0.5 and not ids and not self.is_ticks()

    def is_of(self, tagset: Collection[str]) -> bool:
        """Half is enough: the others may be slips, or tags that the model never saw."""
        folded = {tag.upper() for tag in tagset}
        return self.share(lambda x: x.upper() in folded) >= 0.5 and not self.is_ticks()

    def may_be_tags(self, words: Column) -> bool:
        """Of any tagset: not counts, verses, glosses or remarks."""
        if self.is_numbers():  # Numbered tags are few, and change from word to word.
            changes = sum(a != b for a, b in pairwise(self.values)) / len(self.values)
            return self.variety < 0.1 and changes > 0.5 and words.variety < 1
        many = len(self.counts) > max(40, 0.8 * len(words.counts))
        return self.is_usual_tags() or self.is_capitals() or not (many or self.is_text())

    def is_lemmas(self, words: Column) -> bool:
        alike = [
            not cell.isupper() and (cell[0].lower() == word[0] or cell[:3].lower() in word)
            for word, cell in zip(map(str.lower, words.cells), self.cells, strict=True)
            if word[:1].isalpha() and cell not in ("", "_")
        ]
        return 2 * sum(alike) > len(alike)


def is_unspaced_text(cell: str) -> bool:
    return len(cell.encode()) > _SENTENCE_BYTES and not cell.isascii()
