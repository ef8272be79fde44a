"""Word's and LibreOffice's documents, as they look with all tracked changes accepted."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from zipfile import ZipFile

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.documents import pieces
from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    CHARACTER,
    ENDING,
    HIDDEN,
    LINE,
    MUTE,
    SPACE,
    Piece,
    plain_batch,
    prose_of,
    roles_by_name,
)
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.outline import Outline
from simtag.formats.reading import Jobs, Reading
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES, Source

_ZIP = b"PK\x03\x04"
_ODT = b"application/vnd.oasis.opendocument.text"
_SMALL_PART = 1 << 20  # A list of parts or of properties is never larger.

_WORD_ROLES = roles_by_name(
    (0, "t"),
    # Word saves each text box twice, the second time as a fallback for older programs.
    (HIDDEN, "pPr rPr del moveFrom Fallback rt oMath sdtPr"),
    (ENDING | MUTE, "p"),
    (BLOCK | MUTE, "tc tbl"),
    (ASIDE | MUTE, "txbxContent"),
    (LINE, "br cr"),
    (SPACE, "tab ptab"),
    (CHARACTER, "noBreakHyphen sym"),
)
_WRITER_ROLES = roles_by_name(
    (HIDDEN, "meta settings scripts styles automatic-styles master-styles forms binary-data"),
    (HIDDEN, "tracked-changes annotation note-citation note-ref number ruby-text hidden-text"),
    (HIDDEN, "script desc object index-title-template"),
    (BLOCK, "p h"),
    (ASIDE, "note frame custom-shape rect ellipse g"),
    (LINE, "line-break"),
    (SPACE, "s tab"),
)


def _word_roles(outline: Outline) -> Array:
    roles, parents = outline.by_name(_WORD_ROLES, MUTE), outline.parents
    vanished = outline.named("vanish")
    vanished = vanished[~np.isin(vanished, outline.having(vanished, "val", "^(0|false|off)$"))]
    marks = outline.having(outline.named("rStyle"), "val", "(foot|end)note ?(ref|anchor)")
    # A mark that the writer chose follows its reference as ordinary text.
    own_marks = outline.named("footnoteReference endnoteReference")
    runs = np.concatenate([parents[parents[vanished]], parents[parents[marks]], parents[own_marks]])
    roles[runs[outline.are("r", runs)]] = HIDDEN
    _hide_field_codes(outline, roles)
    # A paragraph whose end was deleted runs on into the next.
    deleted = parents[outline.named("del moveFrom")]
    joined = parents[parents[deleted[outline.are("rPr", deleted)]]]
    roles[joined[outline.are("p", joined)]] = MUTE
    return roles


def _hide_field_codes(outline: Outline, roles: Array) -> None:
    """A field's code may hold other fields' results, and the result of a NOTEREF is a mark."""
    begun: list[int] = []
    for item in outline.named("fldChar").tolist():
        kind = outline.attributes(item).get("fldCharType")
        if kind == "begin":
            begun.append(item)
        elif begun and begun[-1]:
            code = outline.xml[outline.starts[begun[-1]] : outline.starts[item]]
            if kind == "end" or b"NOTEREF" not in code:
                inside = roles[begun[-1] : item]
                inside[inside == 0] = MUTE
                begun[-1] = 0
        if kind == "end" and begun:
            begun.pop()


def _word_character(spell: Callable[[str], str], written: str) -> str:
    if not written.startswith("<"):
        return spell(written)
    code = re.search(r"""char=["']([\da-fA-F]{4})["']""", written)
    character = chr(int(code[1], 16)) if code else "-" if "noBreakHyphen" in written else " "
    # A private character means something only in its font.
    return " " if unicodedata.category(character).startswith("C") else character


def _writer_roles(hidden_styles: list[str], outline: Outline) -> Array:
    """Styles stand before the text, so `hidden_styles` carries them to later pieces."""
    roles = outline.by_name(_WRITER_ROLES)
    titles = outline.named("title")
    roles[titles[~outline.are("p h span a", outline.parents[titles])]] = HIDDEN
    for item in outline.having(outline.named("text-properties"), "display", "^none$").tolist():
        hidden_styles.append(re.escape(outline.attributes(outline.parents[item]).get("name", "")))
    if hidden_styles:
        pattern = f"^(?:{'|'.join(hidden_styles)})$"
        roles[outline.having(outline.named("p h span"), "style-name", pattern)] = HIDDEN
    roles[outline.having(outline.named("section"), "display", "^none$")] = HIDDEN
    return roles


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as stream:
        yield from iter(partial(stream.read, BLOCK_BYTES), b"")


def _small_part(archive: ZipFile, part: str) -> Outline:
    small = part in archive.namelist() and archive.getinfo(part).file_size < _SMALL_PART
    return Outline(archive.read(part) if small else b"")


def _related(archive: ZipFile, part: str, kinds: str) -> list[str]:
    """The parts of these kinds that a part refers to."""
    folder, file = posixpath.split(part)
    outline = _small_part(archive, posixpath.join(folder, "_rels", f"{file}.rels"))
    links = outline.having(outline.named("Relationship"), "Type", f"/({kinds})$").tolist()
    targets = [posixpath.join("/", folder, outline.attributes(x).get("Target", "")) for x in links]
    return [x[1:] for x in map(posixpath.normpath, targets) if x[1:] in archive.namelist()]


def _title(archive: ZipFile, part: str) -> dict[str, str]:
    outline = _small_part(archive, part)
    title = "".join(map(outline.text, outline.named("title")[:1]))
    return {"title": title} if title else {}


def word_pieces(name: str, archive: ZipFile) -> Iterator[Piece]:
    main = next(iter(_related(archive, "", "officeDocument")), "word/document.xml")
    if not main.startswith("word/") or main not in archive.namelist():
        raise SimtagError("this zip file is no Word document; save it as .docx or .txt", file=name)
    notes = _related(archive, main, "(foot|end)notes") or [
        part for part in ("word/footnotes.xml", "word/endnotes.xml") if part in archive.namelist()
    ]
    for part in dict.fromkeys([main, *notes]):
        for piece in pieces.pieces(f"{name} ({part})", _chunks(archive, part), _word_roles):
            yield replace(piece, spell=partial(_word_character, piece.spell))


def writer_pieces(name: str, archive: ZipFile) -> Iterator[Piece]:
    if "content.xml" not in archive.namelist():
        raise SimtagError("this zip file is no Writer document; save it as .odt or .txt", file=name)
    if len(_small_part(archive, "META-INF/manifest.xml").named("encryption-data")):
        raise SimtagError("this document has a password; save a copy without one", file=name)
    chunks = _chunks(archive, "content.xml")
    return pieces.pieces(f"{name} (content.xml)", chunks, partial(_writer_roles, []))


def _jobs(name: str, found: Iterable[Piece], document: dict[str, str], reading: Reading) -> Jobs:
    for number, piece in enumerate(found):
        yield partial(plain_batch, name, prose_of(piece), reading, None if number else document)


def _read_word(source: Source, reading: Reading) -> Jobs:
    if source.start.startswith(b"\xd0\xcf\x11\xe0"):
        raise SimtagError(
            "this is an old Word file, or has a password; save it as .docx without one",
            file=source.name,
        )
    with markup.open_zip(source) as archive:
        document = _title(archive, "docProps/core.xml")
        yield from _jobs(source.name, word_pieces(source.name, archive), document, reading)


def _read_writer(source: Source, reading: Reading) -> Jobs:
    if markup.root_name(source):  # Saved flat, as one XML file.
        found = pieces.pieces(source.name, pieces.utf8_chunks(source), partial(_writer_roles, []))
        yield from _jobs(source.name, found, {}, reading)
        return
    with markup.open_zip(source) as archive:
        document = _title(archive, "meta.xml")
        yield from _jobs(source.name, writer_pieces(source.name, archive), document, reading)


def _is_word(source: Source, reading: Reading) -> int:
    found = source.start.startswith(_ZIP) and re.search(rb"(?s)PK\x03\x04.{26}word/", source.start)
    return CERTAIN if found else UNLIKE


def _is_writer(source: Source, reading: Reading) -> int:
    zipped = source.start.startswith(_ZIP) and _ODT in source.start[:200]
    flat = b'office:mimetype="' + _ODT in source.start and markup.root_name(source) == "document"
    return CERTAIN if zipped or flat else UNLIKE


_DOCS = "(documents.md#word-and-libreoffice)"
DOCX = Format("docx", (".docx", ".docm"), f"[Word]{_DOCS}", _read_word, _is_word)
ODT = Format("odt", (".odt", ".fodt"), f"[LibreOffice Writer]{_DOCS}", _read_writer, _is_writer)
