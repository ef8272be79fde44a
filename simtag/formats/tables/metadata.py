"""Documents, paragraphs and their metadata, as columns to the right of a word and its tags.

`document` is the document's id, and `paragraph` counts from 1 within it. Their metadata stands
under headings such as `doc_title` and `par_verse`. The header is written before all is read, so
what first appears later goes into `metadata`, as JSON. Long metadata stands only on the first word.
"""

import json
import os
from contextlib import suppress

import numpy as np

from logdice.compiled import Array
from simtag.formats.outlines import is_short, short_id
from simtag.formats.tables.dialect import Dialect
from simtag.formats.tables.quoting import show
from simtag.formats.tables.table import Table, WordRows
from simtag.text.batch import NO_OUTLINE, Batch, Outline
from simtag.text.strings import Strings, byte_array

_DOCUMENT, _PARAGRAPH = "doc_", "par_"
_MOST_KEYS = 40  # Further ones go into `metadata`.


def worth_writing(batch: Batch) -> bool:
    """Whether the first batch of a lone input has more to say than the name of its file."""
    documents, _, about = batch.outline or NO_OUTLINE
    if batch.spans:
        return False
    unnamed = [{}, {"id": os.path.basename(batch.names[0])}, {"id": batch.names[0]}]
    return bool(about) or len(documents) > 1 or any(x not in unnamed for x in documents.values())


def _prefixed(prefix: str, metadata: dict[str, str]) -> dict[str, str]:
    return {_flat(prefix + key): _flat(value) for key, value in metadata.items()}


def _flat(text: str) -> str:
    return " ".join(str(text).split())


class MetadataCells:
    """Writes the cells for one batch after another."""

    def __init__(self, first: Batch) -> None:
        documents, _, about = first.outline or NO_OUTLINE
        keys = [_flat(_DOCUMENT + key) for x in documents.values() for key in x if key != "id"]
        keys += [_flat(_PARAGRAPH + key) for x in about.values() for key in x]
        self._keys = list(dict.fromkeys(keys))[:_MOST_KEYS]
        self.headings = ["document", "paragraph", *self._keys, "metadata"]
        self._documents = self._paragraphs = 0
        self._id, self._repeated = "", dict[str, str]()  # Of the document.
        self._last = f"\t1{self._end({})}"

    def cells(self, batch: Batch, dialect: Dialect) -> Strings:
        """For each word, its cells with separators between them."""
        documents, paragraphs, about = batch.outline or NO_OUTLINE
        firsts = sorted({*documents, *paragraphs.tolist()})
        texts, plain_end = [self._last], self._end(self._repeated)  # Then two for each paragraph.
        for first in firsts:
            once = self._begin(documents[first]) if first in documents else {}
            plain_end = self._end(self._repeated) if first in documents else plain_end
            self._paragraphs += 1
            own = _prefixed(_PARAGRAPH, about.get(first, {}))
            later = self._end(self._repeated | own) if own and is_short(own) else plain_end
            opening = self._end(self._repeated | once | own) if once or own else later
            texts += [f"{self._id}\t{self._paragraphs}{end}" for end in (opening, later)]
        self._last = texts[-1]
        chosen = 2 * np.searchsorted(np.array(firsts, int), np.arange(len(batch.sizes)), "right")
        chosen = np.repeat(chosen, batch.sizes)
        chosen[batch.offsets[[first for first in firsts if first < len(batch.sizes)]]] -= 1
        lines = dialect.from_tabs("\n".join([*texts, ""]).encode(errors="replace"))
        return Strings.lines(byte_array(lines.replace(b"\r\n", b"\n")))[chosen]

    def _begin(self, document: dict[str, str]) -> dict[str, str]:
        """Returns its metadata."""
        self._documents, self._paragraphs = self._documents + 1, 0
        metadata = _prefixed(_DOCUMENT, document)
        self._id = short_id(metadata.pop(f"{_DOCUMENT}id", "")) or str(self._documents)
        self._repeated = metadata if is_short(metadata) else {}
        return metadata

    def _end(self, metadata: dict[str, str]) -> str:
        """The cells after the paragraph's number."""
        late = {key: value for key, value in metadata.items() if key not in self._keys}
        cells = [metadata.get(key, "") for key in self._keys]
        return "\t".join(["", *cells, json.dumps(late, ensure_ascii=False) if late else ""])


def are_in(table: Table) -> bool:
    return bool(table.roles.columns.keys() & {"document", "paragraph"})


def columns_in(table: Table) -> set[int]:
    roles = table.roles.columns
    own = (i for i, x in enumerate(table.roles.headings) if x.startswith((_DOCUMENT, _PARAGRAPH)))
    return {*own, *(roles[x] for x in ("document", "paragraph", "metadata") if x in roles)}


def changes(labels: Strings) -> Array:
    """Where a new label begins. An empty cell goes on with the label above it."""
    labels = labels.stripped()
    named = np.flatnonzero(labels.lengths)
    return np.asarray(named[np.diff(labels[named].hashes(), prepend=0) != 0])


def outline(words: WordRows, offsets: Array, above: bytes) -> Outline:
    """`above` is the row before these, whose document and paragraph may go on."""
    table, grid, rows, _ = words
    roles, openers = table.roles.columns, rows[offsets[:-1]]
    before = [cell.strip() for cell in above.decode().split("\t")]

    def starts(role: str) -> list[int]:
        if role not in roles:
            return []
        labels = grid.cells(openers, roles[role]).stripped()
        found: list[int] = changes(labels).tolist()
        old = "".join(before[roles[role] : roles[role] + 1])
        return found[1:] if found and labels.at(found[0]) == old else found

    def metadata(prefix: str, firsts: list[int]) -> dict[int, dict[str, str]]:
        found: dict[int, dict[str, str]] = {first: {} for first in firsts}
        names = dict(enumerate(table.roles.headings))
        names |= {roles["document"]: f"{_DOCUMENT}id"} if "document" in roles else {}
        for column, name in names.items():
            if name.startswith(prefix) or column == roles.get("metadata"):
                cells = grid.cells(openers[firsts], column).stripped().tolist()
                for first, cell in zip(firsts, cells, strict=True):
                    items = {name: show(cell)} if name.startswith(prefix) else _late(cell)
                    found[first] |= {
                        key[len(prefix) :]: x
                        for key, x in items.items()
                        if x and key.startswith(prefix)
                    }
        return found

    documents = starts("document")
    paragraphs = sorted({*documents, *starts("paragraph")})
    about = {first: x for first, x in metadata(_PARAGRAPH, paragraphs).items() if x}
    return Outline(metadata(_DOCUMENT, documents), np.array(paragraphs, np.int64), about)


def _late(cell: str) -> dict[str, str]:
    if cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            return {key: str(value) for key, value in json.loads(cell).items()}
    return {}
