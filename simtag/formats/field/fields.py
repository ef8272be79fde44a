"""The fields of a Toolbox file. Each begins with a backslash and its marker, at a line's start."""

import codecs
import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.formats.field import interlinear
from simtag.formats.field.interlinear import Layer
from simtag.formats.lines.breaks import whole_lines
from simtag.formats.reading import Reading
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Source
from simtag.text.strings import Strings, byte_array, ranges

_AFTER_A_TITLE = re.compile(r"(?:[^\\\n]*\n){1,9}\\(?:_sh|id|ref|lx) ")
ROLES = ("text", "morpheme", "tag", "lemma")
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def first_markers(source: Source) -> list[str]:
    """Those at the start of a file that is made of fields, unless it is scripture."""
    if not source.head.lstrip().startswith("\\") and not _AFTER_A_TITLE.match(source.head):
        return []
    markers = re.findall(r"^\\(\S+)", source.head, re.MULTILINE)
    is_scripture = {"c", "v"} <= {*markers} and not {"tx", "mb", "lx"} & {*markers}
    return [] if is_scripture else markers


def asked(reading: Reading) -> dict[str, str]:
    interlinear.check_roles("--marker", reading.markers, ROLES)
    return {role: name.lstrip("\\") for role, name in reading.markers.items()}


class Fields:
    """Field i is the pieces from firsts[i], which is its marker, up to firsts[i + 1]."""

    def __init__(self, source: Source) -> None:
        self.name, self._source = source.name, source
        text = b"".join(block.data for block in source.blocks(whole_lines))
        self.data = data = byte_array(text)
        self.newline = "\r\n" if b"\r\n" in text[:2000] else "\n"
        edges = np.flatnonzero(np.diff(data <= ord(" "), prepend=True, append=True))
        self.pieces = Strings(data, edges[::2].copy(), edges[1::2].copy())
        slashed = np.flatnonzero(self.pieces.first_bytes() == ord("\\"))
        starts = self.pieces.starts[slashed]
        heads = slashed[(starts == 0) | (data[starts - 1] == ord("\n"))]
        self.firsts = np.append(heads, len(self.pieces))
        self.starts, self.ends = self.pieces.starts[heads], self.pieces.ends[self.firsts[1:] - 1]
        self.inners = np.minimum(self.pieces.ends[heads] + 1, self.ends)
        distinct, self.kinds = self.pieces[heads].distinct()
        self.markers = [marker[1:] for marker in distinct.tolist()]
        self._numbers = {marker: number for number, marker in enumerate(self.markers)}

    def __len__(self) -> int:
        return len(self.kinds)

    def named(self, *markers: str | None) -> Array:
        """The fields with one of these markers."""
        wanted = np.zeros(len(self.markers), bool)
        wanted[[self._numbers[x] for x in markers if x in self._numbers]] = True
        return np.flatnonzero(wanted[self.kinds])

    def usual(self, names: str) -> list[str]:
        """The file's markers that are among these, in any case, in the order of `names`."""
        order = names.split()
        found = (marker for marker in self.markers if marker.lower() in order)
        return sorted(found, key=lambda marker: order.index(marker.lower()))

    def split(self, fields: Array) -> Layer:
        """What stands between the spaces of these fields, with each one's position in `fields`."""
        sizes = self.firsts[fields + 1] - self.firsts[fields] - 1
        pieces = self.pieces[ranges(self.firsts[fields] + 1, sizes)]
        return Layer(pieces, np.repeat(np.arange(len(fields)), sizes))

    def values(self, fields: Array) -> Strings:
        return single_spaced(Strings(self.data, self.inners[fields], self.ends[fields]))

    @cached_property
    def _breaks(self) -> Array:
        return np.flatnonzero(self.data == ord("\n"))

    def lines(self, fields: Array) -> Array:
        return np.asarray(np.searchsorted(self._breaks, self.starts[fields]) + 1)

    def line_ends(self, fields: Array) -> Array:
        """Where the last line of each field ends, before its line break."""
        ends = np.append(self._breaks, len(self.data))[
            np.searchsorted(self._breaks, self.ends[fields])
        ]
        return np.asarray(ends - (self.data[ends - 1] == ord("\r")))

    def listing(self, markers: list[str] | None = None) -> str:
        shown = [x for x in markers or self.markers if not x.startswith("_")][:30]
        return interlinear.listing({x: self.values(self.named(x)[:50]) for x in shown})

    def choice(self, problem: str, role: str, markers: list[str] | None = None) -> SimtagError:
        return SimtagError(
            f"{problem}; give ",
            Option("marker", f"{role}=NAME"),
            f" with one of these: {self.listing(markers) or 'the file has none'}",
            file=self.name,
        )

    def encoder(self) -> Callable[[Array], bytes]:
        """Back to the file's own encoding and line breaks, which its project expects."""
        start = self._source.start
        mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
        encoding, name = _MARKS.get(mark, self._source.encoding.codec_info.name), self.name
        old_mac = b"\n" not in start and b"\r" in start.rstrip()

        def encode(data: Array) -> bytes:
            text = str(data.data, "utf-8")
            try:
                return mark + (text.replace("\n", "\r") if old_mac else text).encode(encoding)
            except UnicodeEncodeError as error:
                raise SimtagError(
                    f"a tag has the letter {text[error.start]!r}, which {encoding} lacks; rename "
                    "the tag with ",
                    Option("tag_map"),
                    " in training, or write another format",
                    file=name,
                ) from None

        return encode

    @property
    def is_utf8(self) -> bool:
        return self._source.encoding.codec_info.name.startswith("utf-8")


def single_spaced(texts: Strings) -> Strings:
    distinct, numbers = texts.distinct()
    return Strings.of([" ".join(distinct.at(i).split()) for i in range(len(distinct))])[numbers]
