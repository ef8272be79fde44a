"""The zip files in which Word, LibreOffice and Excel keep their XML."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from simtag.formats import xml
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES

if TYPE_CHECKING:
    from lxml.etree import _Element

SIGNATURE = b"PK\x03\x04"
# Prose packs to a third and the dullest markup to a hundredth; only a bomb packs much further.
_BOMB_RATIO, _BOMB_BYTES = 200, 20_000_000


class OfficeZip:
    """Its files are called parts."""

    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        self.name, self.archive, self.parts = name, archive, dict.fromkeys(archive.namelist())

    def chunks(self, part: str) -> Iterator[bytes]:
        with self.archive.open(part) as stream:
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")

    def root(self, part: str) -> _Element:
        """An empty element, if there is no such part."""
        return xml.parse(
            f"{self.name} ({part})", self.chunks(part) if part in self.parts else [b"<a/>"]
        )

    def related(self, part: str = "") -> dict[str, str]:
        """The parts that one refers to, by their ids and by their types."""
        folder, file = posixpath.split(part)
        links = self.root(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {
            key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in links.iterfind("{*}Relationship")
            for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
        }


@contextmanager
def opened(name: str, packed: bytes) -> Iterator[OfficeZip]:
    """Damage that shows while it is open is reported too."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            _refuse_bombs(name, archive.infolist())
            yield OfficeZip(name, archive)
    except SimtagError, MemoryError:
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        raise SimtagError(f"cut off or damaged ({error}); get a new copy", file=name) from error


def _refuse_bombs(name: str, members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > limits.ZIP_BYTES:
        limit = f"{limits.ZIP_BYTES // 10**6:,} MB"
        raise SimtagError(
            f"unpacks to more than the limit of {limit}; split it, or save it as text", file=name
        )
    dense = (x for x in members if x.file_size > _BOMB_RATIO * x.compress_size)
    if sum(member.file_size for member in dense) > _BOMB_BYTES:
        raise SimtagError(
            f"unpacks to over {_BOMB_RATIO} times its size, which is past the limit for a "
            "document; save it again, or as text",
            file=name,
        )
