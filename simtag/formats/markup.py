"""Opening users' XML and zip files safely. lxml is imported only when such a file is met."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from simtag.system import limits
from simtag.system.errors import SimtagError, error_at
from simtag.system.files import Source

if TYPE_CHECKING:
    from lxml.etree import _Element, _ElementTree

# Entities from outside are never read, and libxml2 refuses those that expand without bound.
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "strip_cdata": False}
_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(rf"{_PROLOG}<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL | re.IGNORECASE)


def root_name(source: Source) -> str:
    """The name of the first element without its prefix, or "" if the file begins otherwise."""
    match = _ROOT.match(source.head)
    return match[1] if match else ""


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from lxml import etree

    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.partition(", line")[0].split())
        problem = f"this is not whole XML ({cause}); export it again"
        raise error_at(name, error.lineno or 1, problem) from None


def parse(name: str, chunks: Iterable[bytes]) -> "_ElementTree":
    from lxml import etree

    with _explained(name):
        return etree.fromstring(b"".join(chunks), etree.XMLParser(**_SAFE)).getroottree()


def finished(name: str, chunks: Iterable[bytes], tags: Sequence[str]) -> Iterator["_Element"]:
    """Each element with one of these tags, as soon as it ends. Clear it to free its memory."""
    from lxml import etree

    parser: Any = etree.XMLPullParser(["end"], tag=tags, **_SAFE)
    with _explained(name):
        for chunk in chunks:
            parser.feed(chunk)
            yield from (element for _, element in parser.read_events())
        parser.close()


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    """Damage that shows while it is open is reported too."""
    try:
        with zipfile.ZipFile(io.BytesIO(b"".join(source.raw))) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.ZIP_BYTES:
                raise SimtagError(
                    f"{source.name}: unpacks to more than the limit of "
                    f"{limits.ZIP_BYTES // 10**6:,} MB; split it, or save it as text"
                )
            yield archive
    except (SimtagError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        raise SimtagError(f"{source.name}: cut off or damaged ({error}); get a new copy") from error
