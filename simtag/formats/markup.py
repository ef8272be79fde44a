"""Opening users' XML and zip files safely. lxml is imported only when such a file is met."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source

if TYPE_CHECKING:
    from lxml.etree import _Element, _ElementTree

# Entities from outside are never read, and libxml2 refuses those that expand without bound.
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "strip_cdata": False}
_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(rf"{_PROLOG}<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL | re.IGNORECASE)
# Prose packs to a third and the dullest markup to a hundredth; only a bomb packs much further.
_BOMB_RATIO, _BOMB_BYTES = 200, 20_000_000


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
        if "amplification" in cause or "loop" in cause:
            problem = "its entities expand without bound; remove them"
        elif error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:  # type: ignore[attr-defined]
            problem = "this is not in the encoding that it declares; save it as UTF-8"
        else:
            problem = f"this is not whole XML ({cause}); export it again"
        raise SimtagError(problem, file=name, place=error.lineno or 1) from None


def joined(name: str, chunks: Iterable[bytes], limit: int) -> bytes:
    """For what cannot be streamed. A packed file may be far larger than it looks."""
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise SimtagError(
                f"larger than the limit of {limit // 10**6:,} MB; split it", file=name
            )
    return b"".join(held)


def parse(name: str, chunks: Iterable[bytes]) -> "_ElementTree":
    from lxml import etree

    with _explained(name):
        return etree.fromstring(
            joined(name, chunks, limits.ZIP_BYTES), etree.XMLParser(**_SAFE)
        ).getroottree()


def checked(name: str, chunks: Iterable[bytes], **options: Any) -> Iterator[bytes]:
    """The chunks, each after lxml has found no fault in it. No tree is built."""
    from lxml import etree

    nothing: Any = SimpleNamespace(close=lambda: None)
    parser = etree.XMLParser(target=nothing, **_SAFE | options)
    with _explained(name):
        for chunk in chunks:
            parser.feed(chunk)
            yield chunk
        parser.close()


def check(name: str, chunks: Iterable[bytes]) -> None:
    """Stop unless this is whole XML."""
    for _ in checked(name, chunks):
        pass


def entities(name: str, prolog: bytes) -> dict[str, str | None]:
    """Those that the UTF-8 before the root declares. One that points outside has no content."""
    from lxml import etree

    if b"<!ENTITY" not in prolog:
        return {}
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    with _explained(name):
        about: Any = etree.fromstring(prolog + b"<root/>", parser).getroottree().docinfo
    declared = about.internalDTD.entities() if about.internalDTD is not None else []
    return {entity.name: None if entity.system_url else entity.content for entity in declared}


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
    packed = joined(source.name, source.raw, limits.UNPACKED_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > limits.ZIP_BYTES:
                raise SimtagError(
                    f"unpacks to more than the limit of {limits.ZIP_BYTES // 10**6:,} MB; split "
                    "it, or save it as text",
                    file=source.name,
                )
            dense = (x for x in members if x.file_size > _BOMB_RATIO * x.compress_size)
            if sum(member.file_size for member in dense) > _BOMB_BYTES:
                raise SimtagError(
                    f"unpacks to over {_BOMB_RATIO} times its size, which is past the limit for a "
                    "document; save it again, or as text",
                    file=source.name,
                )
            yield archive
    except (SimtagError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        raise SimtagError(
            f"cut off or damaged ({error}); get a new copy", file=source.name
        ) from error
