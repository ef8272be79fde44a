"""Writing CoNLL-U."""

import re
from itertools import count as counting

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.format import Writing
from simtag.formats.lines.breaks import at_sentence_starts, line_ends, paragraphs
from simtag.formats.lines.conllu import cells
from simtag.formats.lines.conllu.reading import ANNOTATION, META, USUAL, WORD, ConlluOrigin, parse
from simtag.formats.lines.grid import Grid
from simtag.formats.lines.text import sentence_texts
from simtag.formats.outlines import OutlineFollower, one_line
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block
from simtag.text.appending import numerals, whole_strings
from simtag.text.batch import Batch, Outline
from simtag.text.hashing import Index
from simtag.text.strings import Strings, byte_array

_RESERVED = re.compile(r"(sent_id|text|newdoc|newpar|global\.|parallel_id).*")
_DECLARATION = re.compile(rb"(?m)^#[ \t]*global\.columns\b.*\n")
_SENTENCE_ID = re.compile(rb"(?m)^(#[ \t]*sent_id[ \t]*=[ \t]*)(\S+)")
_OPENS_DOCUMENT = re.compile(rb"\s*(?:#.*\n)*?#\s*newdoc\b")


def _comments(kind: str, about: dict[str, str]) -> str:
    values = {one_line(key).replace("=", "_"): one_line(value) for key, value in about.items()}
    name = values.pop("id", "")
    lines = [f"# {kind} id = {name}" if name else f"# {kind}"]
    lines += [
        f"# {META * bool(_RESERVED.match(key))}{key} = {x}"
        for key, x in values.items()
        if key and x
    ]
    return "\n".join(lines) + "\n"


def _section_comments(outline: Outline, count: int) -> Strings:
    texts, choice = ["", "# newpar\n"], np.zeros(count, np.intp)
    choice[outline.paragraphs] = 1
    for first in sorted(x for x in outline.documents.keys() | outline.about.keys() if x < count):
        text = _comments("newdoc", outline.documents[first]) if first in outline.documents else ""
        texts.append(text + _comments("newpar", outline.about.get(first, {})) * int(choice[first]))
        choice[first] = len(texts) - 1
    return whole_strings(texts)[choice]


def _compose(batch: Batch, values: Columns, columns: Columns, heads: Strings) -> Array:
    count, (firsts, sizes, forms) = len(batch), batch.multiwords
    ids = np.arange(1, count + 1) - np.repeat(batch.offsets[:-1], batch.sizes)
    glued, tokens_glued = cells.spacing(batch)
    range_lines = Strings.zip(
        len(firsts),
        *(numerals(ids[firsts]), "-", numerals(ids[firsts] + sizes - 1), "\t", forms),
        *("\t_" * 7 + "\t", cells.SPACING[tokens_glued], "\n"),
    )
    pieces: list[Strings | str] = [numerals(ids), "\t", batch.words, "\t"]
    for name in ANNOTATION:
        pieces += [values[name], "\t"] if name in values else [f"{pieces.pop()}_\t"]
    return Strings.zip(
        count,
        at_sentence_starts(batch, heads),
        *([range_lines.spread(firsts, count)] if len(firsts) else []),
        *(*pieces[:-1], f"{pieces[-1]}_\t_\t_\t"),
        cells.with_extras(cells.SPACING[glued], columns),
        line_ends(batch, "\n", "\n\n"),
    ).data


def _rearranged(origin: ConlluOrigin, fields: tuple[str, ...], offsets: Array) -> ConlluOrigin:
    """The same lines with other columns."""
    rows, lines = np.flatnonzero(origin.kinds >= WORD), origin.grid.lines()
    columns = {name: origin.cells(rows, name) for name in fields}
    if "id" in fields and "id" not in origin.fields:
        columns["id"] = numerals(
            np.arange(1, len(rows) + 1) - offsets[:-1].repeat(np.diff(offsets))
        )
    pieces = [piece for values in columns.values() for piece in ("\t", values)]
    text = lines.replaced(rows, Strings.zip(len(rows), *pieces[1:])).joined()
    grid = Grid(origin.grid.name, Block(text.tobytes(), origin.grid.first_line))
    return origin._replace(grid=grid, fields=fields)


class Renderer:
    """Gives each batch's bytes. CoNLL-U Plus takes the columns of its first input."""

    def __init__(self, plus: bool, writing: Writing) -> None:
        self._plus, self._writing, self._follower = plus, writing, OutlineFollower()
        self._fields: tuple[str, ...] = ()
        self._first_name, self._unfinished = "", False
        self._numbered = 0  # The ids up to this were given to sentences that had none.
        self._copied_ids, self._files, self._spare = Index(), 0, counting(1)

    def __call__(self, batch: Batch, columns: Columns) -> Array:
        origin, started = batch.original, bool(self._fields)
        own = isinstance(origin, ConlluOrigin)
        values = cells.annotation(columns, self._writing.tag_column)
        if not started:
            self._first_name = batch.names[0]
            self._fields = origin.fields if own and self._plus else USUAL
            wanted = [*values, *["misc"] * any(name in columns for name in cells.IN_MISC)]
            self._fields += tuple(name for name in wanted if name not in self._fields)
        outline, head = self._follower.of(batch), ""
        self._files += 0 in outline.documents
        if own:
            text = self._copy(batch, values, columns)
            if 0 in outline.documents and self._writing.several and len(text):
                opens = _OPENS_DOCUMENT.match(text.data)
                head = "" if opens else _comments("newdoc", outline.documents[0])
        else:
            text = self._new(batch, values, columns, outline)
        if self._plus and not started and not _DECLARATION.match(text.data):
            names = (name.upper() if name in USUAL else name for name in self._fields)
            head = f"# global.columns = {' '.join(names)}\n{head}"
        if self._unfinished and (not own or origin.grid.first_line == 1):
            head = "\n" + head  # The last file lacked its blank line.
        self._unfinished = paragraphs(b"\n" + text[-3:].tobytes()) < 4 and len(text) > 2
        return np.concatenate([byte_array(head.encode()), text]) if head else text

    def _copy(self, batch: Batch, values: Columns, columns: Columns) -> Array:
        origin: ConlluOrigin = batch.original
        changed = origin.fields != self._fields
        if self._plus and set(origin.fields) - set(self._fields):
            raise SimtagError(
                f"has other columns than {self._first_name}; write them apart, as with ",
                Option("output", "tagged/"),
                file=batch.names[0],
            )
        origin = _rearranged(origin, self._fields, batch.offsets) if changed else origin
        misc = old = origin.cells(origin.rows, "misc")
        misc = cells.without_extras(misc) if self._writing.guessed else misc
        if (misc := cells.with_extras(misc, columns)) is not old:
            values = {**values, "misc": misc}
        places = {self._fields.index(k): x for k, x in values.items() if k in self._fields}
        text = origin.grid.rewritten(origin.rows, places)
        if changed or self._writing.several:
            lines = _DECLARATION.sub(b"", text.tobytes())
            text = byte_array(self._with_new_ids(lines) if self._writing.several else lines)
        return text

    def _new(self, batch: Batch, values: Columns, columns: Columns, outline: Outline) -> Array:
        count, given = len(batch.sizes), {k: x for k, x in batch.columns.items() if k in ANNOTATION}
        if given.keys() - values.keys():
            values = cells.annotation({**given, **columns}, self._writing.tag_column)
        texts = sentence_texts(batch)[0]
        numbers = numerals(self._free_numbers(count))
        comments = _section_comments(outline, count)
        heads = Strings.zip(count, comments, "# sent_id = ", numbers, "\n# text = ", texts, "\n")
        text = _compose(batch, values, columns, heads)
        if self._fields == USUAL or not count:
            return text
        composed = parse(batch.names[0], Block(text.tobytes(), 1))
        return _rearranged(composed.original, self._fields, batch.offsets).grid.data

    def _free_numbers(self, count: int) -> Array:
        numbers = np.arange(1, count + 1 + self._copied_ids.size) + self._numbered
        if self._copied_ids.size:
            numbers = numbers[self._copied_ids.find(numerals(numbers).hashes()) < 0]
        self._numbered = int(numbers[count - 1]) if count else self._numbered
        return numbers[:count]

    def _with_new_ids(self, text: bytes) -> bytes:
        """A sentence id that is taken gets the number of its input after it, as in s1-2."""
        pieces, again = _SENTENCE_ID.split(text), False
        ids = [piece.decode() for piece in pieces[2::3]]
        numbered = np.array(
            [x.isascii() and x.isdigit() and float(x) <= self._numbered for x in ids], bool
        )
        wishes, open_ = Strings.of(ids), np.arange(len(ids))
        while len(open_):
            _, fresh = self._copied_ids.add(wishes.hashes())
            fresh = fresh[~numbered[open_[fresh]]]
            for position, name in zip(open_[fresh].tolist(), wishes[fresh].tolist(), strict=True):
                pieces[3 * position + 2] = name.encode()
            open_, numbered[:] = np.delete(open_, fresh), False
            names = [f"{ids[x]}-{self._files}" for x in open_.tolist()]
            wishes = Strings.of([f"{x}.{next(self._spare)}" for x in names] if again else names)
            again = True
        return b"".join(pieces)
