"""Scripture in USFM, a verse at a time."""

import re
from collections.abc import Iterable, Iterator

from simtag.formats import running_text
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Jobs, Reading
from simtag.formats.running_text import Paragraph
from simtag.system.files import Source

# Markers, without their levels' digits.
_UNSEEN = frozenset("ide usfm sts rem h toc toca cp cl mr sr r restore periph".split())
_HEADINGS = (
    "mt mte ms s sp sd d qa qd cd imt imte is ip ipi im imi ipq imq ipr ipc iq ib ili iot io iex ie"
)
_BLOCKS = (
    "p m po pr cls pmo pm pmc pmr pi mi pc ph b lh li lf lim lit tr th thr thc tc tcr tcc esb esbe"
)
_APART = frozenset(_HEADINGS.split())  # They belong to no verse.
_PARAGRAPHS = _APART | frozenset(_BLOCKS.split())
_RUN_ON = "q qr qc qm nb pb"  # A sentence goes on over the lines of a poem.


def _any_of(markers: Iterable[str]) -> str:
    return "|".join(sorted(markers, key=len, reverse=True))


# Cross-references, other numberings, and the origin, verse or category of a note.
_DROPPED = re.compile(
    r"\\\+?(?:(x|ex|rq|va|vp|ca|fv|fm|cat|ior|ndx|pro)\s(?:(?!\\(?:[vc]|\1)\s).){0,2000}?\\\+?\1\*"
    r"|(?:fr|xt)\s[^\\]*(?:\\\+?xt\*)?|z?[a-z]+\d?(?:-[se])?\s*(?:\|[^\\]*)?\\\*|(?:zaln|k)-s\s*\|[^\\\n]*)",
    re.DOTALL,
)
_FIGURE = re.compile(r"\\fig\s([^\\]*)\\fig\*")
_NOTE = re.compile(r"\\(f|fe|ef)\s+[^\s\\]*(.{0,5000}?)(?:\\\1\*|(?=\\[vc]\s)|\Z)", re.DOTALL)
_STRUCTURE = re.compile(
    rf"\\(?:([cv])\s+([^\s\\]+)|(id|{_any_of(_UNSEEN | _PARAGRAPHS)})(?:\d+(?:-\d+)?)?(?![\w*-]))"
)
_LINE = re.compile(rf"\\(?:{_any_of(_RUN_ON.split())})\d?(?![\w*])")
_OPTIONAL_BREAK = re.compile("//(?<!://)")
_ATTRIBUTES = re.compile(r"\|[^\\|\0]*+(?=\\\+?[\w-]*\*)")
_INLINE = re.compile(r"\\\+?[\w-]*+[*\s]?")  # The space after an opening marker is part of it.
_CAPTION_FIELD = 5  # Of the seven that a figure had before USFM 3.
_NOTE_START, _NOTE_END = "\x02", "\x03"
_SET_ASIDE = re.compile(f"{_NOTE_START}([^{_NOTE_END}]*){_NOTE_END}")


def _caption(figure: re.Match[str]) -> str:
    fields = figure[1].split("|")
    return _NOTE_START + fields[_CAPTION_FIELD if len(fields) > _CAPTION_FIELD else 0] + _NOTE_END


def _inside(note: str) -> str:
    """Without what would end it early: a figure, or a paragraph's marker."""
    return _STRUCTURE.sub(" ", note).replace(_NOTE_START, " ").replace(_NOTE_END, " ")


def _after_each_marker(text: str) -> Iterator[tuple[str, str, str, str]]:
    """`c` or `v` and its number, or else a paragraph's marker; and the plain text after that."""
    text = _FIGURE.sub(_caption, _DROPPED.sub("", text))
    text = _NOTE.sub(lambda x: _NOTE_START + _inside(x[2]) + _NOTE_END, text)
    parts = ["", "", "p", *_STRUCTURE.split(text)]
    text = _OPTIONAL_BREAK.sub(" ", _LINE.sub(" ", "\0".join(parts[3::4])))
    text = _INLINE.sub("", _ATTRIBUTES.sub("", text.replace("\r", "")))
    contents = text.replace("\n", " ").replace("~", " ").split("\0")
    return zip(parts[::4], parts[1::4], parts[2::4], contents, strict=True)


def _texts(content: str) -> list[str]:
    """A paragraph's text, and then that of its notes."""
    if _NOTE_START not in content:
        return [content]
    parts = _SET_ASIDE.split(content)
    return ["".join(parts[::2]), *parts[1::2]]


def _cut(data: bytes) -> int:
    return data.rfind(b"\n\\c ") + 1 or data.rfind(b"\n\\v ") + 1


def paragraphs_of(source: Source) -> Iterator[Paragraph]:
    document: dict[str, str] | None = {}
    place: dict[str, str] = {}
    for block in source.blocks(_cut):
        for level, number, marker, content in _after_each_marker(block.data.decode()):
            if level == "v":
                place = {**place, "verse": number}
            elif level == "c":
                place = {**{k: v for k, v in place.items() if k == "book"}, "chapter": number}
            elif marker == "id":
                book = "".join(content.split()[:1]).upper()
                document, place = {"id": book, "book": book}, {"book": book}
                continue
            elif marker in _UNSEEN:
                if marker in ("h", "toc") and document is not None:
                    document.setdefault("title", " ".join(_texts(content)[0].split()))
                continue
            about = {k: v for k, v in place.items() if k != "verse"} if marker in _APART else place
            for paragraph in _texts(content):
                if paragraph := paragraph.strip():
                    yield Paragraph(paragraph, document, about)
                    document = None


def read(source: Source, reading: Reading) -> Jobs:
    return running_text.jobs(source.name, paragraphs_of(source), reading)


def _recognise(source: Source, reading: Reading) -> int:
    head = source.head.lstrip()
    if not head.startswith("\\") or head.startswith("\\_sh"):
        return UNLIKE
    verses = re.search(r"\\c\s+\d", head) and re.search(r"\\v\s+\d", head)
    book = re.match(r"\\id [A-Z\d]{3}\s", head) and re.search(r"\\(toc\d|mt\d?|usfm|ide)\s", head)
    return CERTAIN if verses or book else UNLIKE


FORMAT = Format("usfm", (".usfm", ".sfm"), "[Scripture](documents.md#usfm)", read, _recognise)
