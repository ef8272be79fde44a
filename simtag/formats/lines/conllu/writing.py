"""Writing CoNLL-U."""

import re
from itertools import count as counting
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSSING, Columns, translations
from simtag.formats.lines.breaks import at_sentence_starts, line_ends, paragraphs
from simtag.formats.lines.conllu import cells
from simtag.formats.lines.conllu.cells import ANNOTATION, META, NO_LANGUAGE, USUAL
from simtag.formats.lines.conllu.copying import rearranged
from simtag.formats.lines.text import sentence_texts
from simtag.formats.outlines import OutlineFollower, one_line
from simtag.formats.reading import Writing
from simtag.system.errors import Option, SimtagError
from simtag.text.appending import numerals, whole_strings
from simtag.text.batch import Batch, Outline
from simtag.text.hashing import Index
from simtag.text.strings import Strings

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


def _outline_comments(outline: Outline, count: int) -> Strings:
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
    parts: list[Strings | str] = [numerals(ids), "\t", batch.words, "\t"]
    for name in ANNOTATION:
        parts += [values[name], "\t"] if name in values else [f"{parts.pop()}_\t"]
    return Strings.zip(
        count,
        at_sentence_starts(batch, heads),
        *([range_lines.spread(firsts, count)] if len(firsts) else []),
        *(*parts[:-1], f"{parts[-1]}_\t_\t_\t"),
        cells.with_extras(cells.SPACING[glued], columns),
        line_ends(batch, "\n", "\n\n"),
    ).data


def _translation_comments(code: str, texts: Strings) -> Strings:
    key = f"# text_{code or NO_LANGUAGE} = "
    filled = np.flatnonzero(~texts.blank())
    return Strings.zip(len(filled), key, texts[filled].map(one_line), "\n").spread(
        filled, len(texts)
    )


class ConlluWriter:
    """Gives each batch's bytes. CoNLL-U Plus takes the columns of its first input."""

    def __init__(self, plus: bool, writing: Writing) -> None:
        self._plus, self._writing, self._follower = plus, writing, OutlineFollower()
        self._fields: tuple[str, ...] = ()
        self._first_name, self._unfinished = "", False
        self._numbered = 0  # The ids up to this were given to sentences that had none.
        self._copied_ids, self._files, self._spare = Index(), 0, counting(1)

    def __call__(self, batch: Batch, columns: Columns) -> Array | bytes:
        own_fields = batch.copy.headings(columns) if batch.copy else USUAL
        if is_first := not self._fields:
            self._first_name, self._fields = batch.names[0], own_fields if self._plus else USUAL
        outline, head = self._follower.of(batch), ""
        self._files += (opens := 0 in outline.documents)
        text: Any
        if batch.copy:
            text = self._copied(batch.names[0], batch.copy.rewritten(columns), own_fields)
            if opens and self._writing.several and text and not _OPENS_DOCUMENT.match(text):
                head = _comments("newdoc", outline.documents[0])
        else:
            text = self._new(batch, columns, outline)
            text = text if self._fields == USUAL else rearranged(bytes(text), USUAL, self._fields)
        if self._plus and is_first and not _DECLARATION.match(text):
            names = (name.upper() if name in USUAL else name for name in self._fields)
            head = f"# global.columns = {' '.join(names)}\n{head}"
        if self._unfinished and (opens or not batch.copy):
            head = "\n" + head  # The last file lacked its blank line.
        self._unfinished = paragraphs(b"\n" + bytes(text[-3:])) < 4 and len(text) > 2
        return head.encode() + bytes(text) if head else text

    def _copied(self, name: str, text: bytes, fields: tuple[str, ...]) -> bytes:
        if self._plus and set(fields) - set(self._fields):
            raise SimtagError(
                f"has other columns than {self._first_name}; write them apart, as with ",
                Option("output", "tagged/"),
                file=name,
            )
        text, declared = rearranged(text, fields, self._fields), _DECLARATION.match(text)
        outdated = declared and declared[0].lower().partition(b"=")[2].split() != [
            x.lower().encode() for x in self._fields
        ]
        text = _DECLARATION.sub(b"", text) if outdated or self._writing.several else text
        return self._with_new_ids(text) if self._writing.several else text

    def _new(self, batch: Batch, columns: Columns, outline: Outline) -> Array:
        """What the batch has and the columns do not replace is written too."""
        count = len(batch.sizes)
        given = {k: x for k, x in batch.columns.items() if k in (*ANNOTATION, *GLOSSING)}
        if "tag" not in columns and "tag" in batch.columns:
            given["tag"] = batch.columns["tag"]
        columns = given | columns
        heads = Strings.zip(
            count,
            _outline_comments(outline, count),
            *("# sent_id = ", numerals(self._free_numbers(count))),
            *("\n# text = ", sentence_texts(batch)[0], "\n"),
            *(_translation_comments(*item) for item in translations(batch).items()),
        )
        return _compose(batch, cells.annotation(columns, self._writing.tag_column), columns, heads)

    def _free_numbers(self, count: int) -> Array:
        numbers = np.arange(1, count + 1 + self._copied_ids.size) + self._numbered
        if self._copied_ids.size:
            numbers = numbers[self._copied_ids.find(numerals(numbers).hashes()) < 0]
        self._numbered = int(numbers[count - 1]) if count else self._numbered
        return numbers[:count]

    def _with_new_ids(self, text: bytes) -> bytes:
        """A sentence id that is taken gets the number of its input after it, as in s1-2."""
        parts, again = _SENTENCE_ID.split(text), False
        ids = [part.decode() for part in parts[2::3]]
        numbered = np.array(
            [x.isascii() and x.isdigit() and float(x) <= self._numbered for x in ids], bool
        )
        wishes, open_ = Strings.of(ids), np.arange(len(ids))
        while len(open_):
            _, fresh = self._copied_ids.add(wishes.hashes())
            fresh = fresh[~numbered[open_[fresh]]]
            for position, name in zip(open_[fresh].tolist(), wishes[fresh].tolist(), strict=True):
                parts[3 * position + 2] = name.encode()
            open_, numbered[:] = np.delete(open_, fresh), False
            names = [f"{ids[x]}-{self._files}" for x in open_.tolist()]
            wishes = Strings.of([f"{x}.{next(self._spare)}" for x in names] if again else names)
            again = True
        return b"".join(parts)
