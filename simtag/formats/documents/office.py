"""Word's and LibreOffice's documents, as they look with all tracked changes accepted."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from simtag.formats import office_zips, running_text, xml
from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    LINE,
    SPACE,
    Prose,
    as_document,
    roles_by_name,
)
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.office_zips import OfficeZip
from simtag.formats.reading import Jobs, Reading
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source, joined

_ODT = b"application/vnd.oasis.opendocument.text"
_WORD_ROLES = roles_by_name(
    # Word saves each text box twice, the second time as a fallback for older programs.
    (HIDDEN, "del moveFrom Fallback rt oMath sdtPr tabs"),
    (ASIDE, "txbxContent"),
    (LINE, "br cr"),
    (SPACE, "tab ptab"),
)
_WORD_OTHERS = "p t noBreakHyphen sym vanish rStyle pStyle fldChar instrText".split()
_WORD_TAGS = [
    "{*}" + x for x in (*_WORD_ROLES, *_WORD_OTHERS, "footnoteReference", "endnoteReference")
]
_NOTE_STYLE = re.compile(r"(?i)(foot|end)note ?(ref|anchor)")
_WRITER_ROLES = roles_by_name(
    (HIDDEN, "meta settings scripts styles automatic-styles master-styles forms binary-data"),
    (HIDDEN, "tracked-changes annotation note-citation note-ref number ruby-text hidden-text"),
    (HIDDEN, "script desc object index-title-template"),
    (BLOCK, "p h"),
    (ASIDE, "note frame custom-shape rect ellipse g"),
    (LINE, "line-break"),
    (SPACE, "s tab"),
)


@cache
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _attribute(element: Any, name: str) -> str | None:
    return next((value for key, value in element.items() if _local(key) == name), None)


def _is_on(switch: Any) -> bool:
    return _attribute(switch, "val") not in ("0", "false", "off")


def _hidden_word_styles(styles: Any) -> set[str | None]:
    by_id = {_attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}

    def is_hidden(style: Any, depth: int = 0) -> bool:
        if (switch := style.find("{*}rPr/{*}vanish")) is not None:
            return _is_on(switch)
        parents = (by_id.get(_attribute(x, "val")) for x in style.iterfind("{*}basedOn"))
        return depth < 20 and any(
            parent is not None and is_hidden(parent, depth + 1) for parent in parents
        )

    return {name for name, style in by_id.items() if is_hidden(style)}


class _WordText:
    """Only `t` has text. What hides it stands before it, in its run or in its paragraph."""

    def __init__(self, hidden_styles: set[str | None]) -> None:
        self.prose, self._hidden_styles = Prose(), hidden_styles
        self._hides: dict[Any, bool] = {}  # For runs and paragraphs.
        self._fields: list[str] = []  # For each that is open: "code", "mark" or "result".
        self._runs_on: set[Any] = set()  # Paragraphs whose end was deleted.

    def add(self, paragraph: Any) -> None:
        from lxml.etree import iterwalk

        walker: Any = iterwalk(paragraph, ("start", "end"), tag=_WORD_TAGS)
        for event, element in walker:
            name, opens = _local(element.tag), event == "start"
            if name == "t":
                if opens and self._is_shown(element):
                    self.prose.add((element.text or "").replace("\n", " "))
            elif (role := _WORD_ROLES.get(name, 0)) == HIDDEN:
                if opens:
                    walker.skip_subtree()
                    self._runs_on.update(self._holder(element, "rPr", "pPr"))
            elif role == ASIDE or (role and opens):
                self.prose.edge(role, opens)
            elif opens:
                self._note(name, element)
            elif name == "p" and element not in self._runs_on:
                self.prose.edge(BLOCK, False)
        self._hides.clear()
        self._runs_on.clear()

    @staticmethod
    def _holder(element: Any, *path: str) -> list[Any]:
        """The element above this path of parents, if it has those."""
        for name in path:
            if _local((element := element.getparent()).tag) != name:
                return []
        return [element.getparent()]

    def _is_shown(self, element: Any) -> bool:
        if self._fields and set(self._fields) != {"result"}:
            return False
        above = element.iterancestors("{*}r", "{*}p") if self._hides else ()
        return not next((self._hides[x] for x in above if x in self._hides), False)

    def _note(self, name: str, element: Any) -> None:
        if name in ("rStyle", "pStyle"):
            style = _attribute(element, "val") or ""
            if style in self._hidden_styles or _NOTE_STYLE.search(style):
                self._hides |= dict.fromkeys(self._holder(element, name[0] + "Pr"), True)
        elif name == "vanish":
            self._hides |= dict.fromkeys(self._holder(element, "rPr"), _is_on(element))
        elif name.endswith("Reference") and _attribute(element, "customMarkFollows") in (
            "1",
            "true",
        ):
            self._hides[element.getparent()] = True
        elif name == "fldChar":
            kind, last = _attribute(element, "fldCharType"), self._fields[-1:]
            if kind == "begin":
                self._fields.append("code")
            else:
                self._fields[-1:] = (
                    [] if kind == "end" else ["result"] if last == ["code"] else last
                )
        elif name == "instrText" and "NOTEREF" in (element.text or "") and self._fields:
            self._fields[-1] = "mark"
        elif name in ("noBreakHyphen", "sym") and self._is_shown(element):
            self.prose.add(_symbol(element) if name == "sym" else "-")


def _symbol(element: Any) -> str:
    code = _attribute(element, "char") or ""
    character = chr(int(code, 16)) if re.fullmatch(r"[\da-fA-F]{4}", code) else " "
    # A private character means something only in its font.
    return " " if unicodedata.category(character).startswith("C") else character


def word_texts(book: OfficeZip) -> Iterator[str]:
    main = book.related().get("officeDocument", "word/document.xml")
    if not main.startswith("word/") or main not in book.parts:
        raise SimtagError(
            "this zip file is no Word document; save it as .docx or .txt", file=book.name
        )
    usual = {name: f"word/{name}.xml" for name in ("styles", "footnotes", "endnotes")}
    parts = usual | book.related(main)
    hidden_styles = _hidden_word_styles(book.root(parts["styles"]))
    for part in filter(book.parts.__contains__, [main, parts["footnotes"], parts["endnotes"]]):
        text = _WordText(hidden_styles)
        for paragraph in xml.finished(f"{book.name} ({part})", book.chunks(part), ["{*}p"]):
            above = {_local(x.tag) for x in paragraph.iterancestors()}
            if "p" not in above:  # One in a text box is read with the paragraph around it.
                if HIDDEN not in map(_WORD_ROLES.get, above):
                    text.add(paragraph)
                yield from text.prose.finished()
                xml.release(paragraph)
        text.prose.edge(BLOCK, False)
        yield from text.prose.finished()


def writer_texts(name: str, chunks: Iterable[bytes]) -> Iterator[str]:
    prose, hidden_styles = Prose(), set[str | None]()

    def role_of(element: Any) -> int:
        name = _local(element.tag)
        if name == "title":  # A picture's, unless it is a field in the text.
            return 0 if _local(element.getparent().tag) in ("p", "h", "span", "a") else HIDDEN
        styled = hidden_styles and _attribute(element, "style-name") in hidden_styles
        if styled or (name == "section" and _attribute(element, "display") == "none"):
            return HIDDEN
        return _WRITER_ROLES.get(name, 0)

    for element in xml.finished(name, chunks, ["{*}p", "{*}h", "{*}text-properties"]):
        if _local(element.tag) == "text-properties":
            if _attribute(element, "display") == "none":
                hidden_styles.add(_attribute(element.getparent(), "name") or "")
        elif next(element.iterancestors("{*}p", "{*}h"), None) is None:
            if HIDDEN not in map(role_of, element.iterancestors()):
                prose.walk(element, role_of)
            yield from prose.finished()
            xml.release(element)


def _title(book: OfficeZip, part: str) -> str:
    return next(map(xml.text_of, book.root(part).iter("{*}title")), "")


def _read_word(source: Source, reading: Reading) -> Jobs:
    if source.start.startswith(b"\xd0\xcf\x11\xe0"):
        problem = "this is an old Word file, or has a password; save it as .docx without one"
        raise SimtagError(problem, file=source.name)
    packed = joined(source.name, source.raw, limits.UNPACKED_BYTES)
    with office_zips.opened(source.name, packed) as book:
        paragraphs = as_document(word_texts(book), _title(book, "docProps/core.xml"))
        yield from running_text.jobs(source.name, paragraphs, reading)


def _read_writer(source: Source, reading: Reading) -> Jobs:
    name = source.name
    if xml.root_name(source):  # Saved flat, as one XML file.
        yield from running_text.jobs(name, as_document(writer_texts(name, source.raw), ""), reading)
        return
    with office_zips.opened(name, joined(name, source.raw, limits.UNPACKED_BYTES)) as book:
        if "content.xml" not in book.parts:
            raise SimtagError(
                "this zip file is no Writer document; save it as .odt or .txt", file=name
            )
        if book.root("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise SimtagError("this document has a password; save a copy without one", file=name)
        texts = writer_texts(f"{name} (content.xml)", book.chunks("content.xml"))
        yield from running_text.jobs(name, as_document(texts, _title(book, "meta.xml")), reading)


def _is_word(source: Source, reading: Reading) -> int:
    zipped = source.start.startswith(office_zips.SIGNATURE)
    return CERTAIN if zipped and re.search(rb"(?s)PK\x03\x04.{26}word/", source.start) else UNLIKE


def _is_writer(source: Source, reading: Reading) -> int:
    zipped = source.start.startswith(office_zips.SIGNATURE) and _ODT in source.start[:200]
    flat = b'office:mimetype="' + _ODT in source.start and xml.root_name(source) == "document"
    return CERTAIN if zipped or flat else UNLIKE


_DOCS = "(documents.md#word-and-libreoffice)"
DOCX = Format("docx", (".docx", ".docm"), f"[Word]{_DOCS}", _read_word, _is_word)
ODT = Format("odt", (".odt", ".fodt"), f"[LibreOffice Writer]{_DOCS}", _read_writer, _is_writer)
