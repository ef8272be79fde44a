"""The fields of a Toolbox file. Each begins with a backslash and its marker, at a line's start."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from simtag.formats.field import roles
from simtag.formats.reading import Reading
from simtag.formats.splicing import Splice, spliced_parts
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Source

_AFTER_A_TITLE = re.compile(r"(?:[^\\\n]*\n){1,9}\\(?:_sh|id|ref|lx) ")
_MARKER = re.compile(r"\n\\([^\0- \xa0]*)")
SPACES = "".join(map(chr, range(33)))  # A no-break space is part of a value.


def first_markers(source: Source) -> list[str]:
    """Those at the start of a file that is made of fields, unless it is scripture."""
    if not source.head.lstrip().startswith("\\") and not _AFTER_A_TITLE.match(source.head):
        return []
    markers = re.findall(r"^\\(\S+)", source.head, re.MULTILINE)
    is_scripture = {"c", "v"} <= {*markers} and not {"tx", "mb", "lx"} & {*markers}
    return [] if is_scripture else markers


@dataclass(slots=True, eq=False)
class Field:
    marker: str
    value: str  # As it is spaced.
    start: int
    line: int

    @property
    def text(self) -> str:
        return " ".join(self.value.split())


class MarkedFields:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source, self.content = source, b"".join(source.decoded()).decode()
        self.newline = "\r\n" if "\r\n" in self.content[:2000] else "\n"
        self.asked = {
            role: name.lstrip("\\")
            for role, name in roles.asked_for("marker", reading.markers).items()
        }
        self.all: list[Field] = []
        self.by_marker: dict[str, list[Field]] = defaultdict(list)
        before, *parts = _MARKER.split("\n" + self.content)
        start, line = len(before), before.count("\n") + 1
        for marker, rest in zip(parts[::2], parts[1::2], strict=True):
            self.all.append(field := Field(marker, rest[1:].rstrip(SPACES), start, line))
            self.by_marker[marker].append(field)
            start, line = start + len(marker) + len(rest) + 2, line + rest.count("\n") + 1
        self.markers = [
            marker for marker in self.by_marker if marker and not marker.startswith("_")
        ]

    def usual(self, names: str) -> list[str]:
        """The file's markers that are among these, in any case, in the order of `names`."""
        order = names.split()
        found = (marker for marker in self.markers if marker.lower() in order)
        return sorted(found, key=lambda marker: order.index(marker.lower()))

    def first_of(self, markers: Iterable[str | None]) -> str | None:
        """The first of these that the file has."""
        return next((marker for marker in markers if marker in self.markers), None)

    def sample(self, marker: str) -> list[str]:
        values = (field.text for field in self.by_marker.get(marker, []) if field.value)
        return list(islice(values, roles.SAMPLE))

    def samples(self, markers: Iterable[str] | None = None) -> dict[str, list[str]]:
        return {marker: self.sample(marker) for marker in markers or self.markers[:30]}

    def unclear(self, problem: str, role: str, markers: Iterable[str] | None = None) -> SimtagError:
        return roles.unclear(
            self.source.name, problem, Option("marker", f"{role}=NAME"), self.samples(markers)
        )

    def line_end(self, field: Field) -> int:
        """Where its last line ends, before the line break."""
        end = self.content.find("\n", field.start + len(field.marker) + len(field.value) + 1)
        end = len(self.content) if end < 0 else end
        return end - self.content.endswith("\r", 0, end)

    def encoded(self, splices: list[Splice]) -> bytes:
        """A copy in the file's own encoding, which its project expects."""
        try:
            return self.source.encoded("".join(spliced_parts(self.content, splices)))
        except UnicodeEncodeError as error:
            raise SimtagError(
                f"a guess has the letter {error.object[error.start]!r}, which the file's encoding "
                "lacks; rename the tag with ",
                Option("tag_map"),
                " in training, or write another format",
                file=self.source.name,
            ) from None
