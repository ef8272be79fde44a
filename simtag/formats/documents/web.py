"""Saved web pages."""

import re
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.base import CERTAIN, LIKELY, UNLIKE, Format, Jobs, Reading
from simtag.formats.documents import pieces
from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    LINE,
    LINES,
    SPACE,
    Prose,
    note_marks,
    plain_batch,
    prose_of,
    roles_by_name,
)
from simtag.formats.outline import Outline
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES, Source
from simtag.text.batch import Batch

# `head` is not hidden, since lxml leaves the body inside it where a page never closes it.
_ROLES = roles_by_name(
    (HIDDEN, "title script style template noscript noframes noembed iframe object svg math xml"),
    (HIDDEN, "canvas audio video select datalist textarea rt rp"),
    (BLOCK, "html body p div h1 h2 h3 h4 h5 h6 hgroup blockquote center address hr ul ol menu li"),
    (BLOCK, "dl dt dd table caption tr td th section article main header footer nav aside figure"),
    (BLOCK, "figcaption details summary dialog form fieldset legend"),
    (BLOCK | LINES, "pre xmp listing plaintext"),
    (LINE, "br"),
    (SPACE, "button label input"),
)
_CHARSET = re.compile(rb"""<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_PAGE = re.compile(r"\s*<!DOCTYPE\s+html", re.IGNORECASE)
_STYLING = re.compile(rb"</?(?:font|span|b|i|u|a|em|strong|small|big)\b[^<>]*>", re.IGNORECASE)
_UNSEEN_STYLE = r"display\s*:\s*none|visibility\s*:\s*hidden"
_UNSEEN_CLASS = (
    r"(?<!\S)(?:sr-only|visually-?hidden|screen-reader-text|mw-editsection|notemark|popup)(?!\S)"
)
_MARK_CLASS = r"note|verse|chapter|(?<![a-z])(?:v|vn|fn|ref|reference|[mb]\w*-backlink)(?![a-z])"
_NOTE_CLASS = r"(?<!\S)(?:footnote|sidenote|marginnote|note)(?!\S)"


def read(source: Source, reading: Reading) -> Jobs:
    page = page_bytes(source)
    if len(page) < 2 * BLOCK_BYTES:  # Other threads parse the pages of a folder.
        yield partial(_parse, source.name, page, reading)
        return
    prose, document = content(source.name, page)
    for number, part in enumerate(prose.parts(BLOCK_BYTES)):
        yield partial(plain_batch, source.name, part, reading, None if number else document)


def page_bytes(source: Source) -> bytes:
    if declared := pieces.ENCODING.match(source.start) or _CHARSET.search(source.start):
        source.declare(declared.groups()[-1].decode())
    return markup.joined(source.name, source.decoded(), limits.LINE_BYTES)


def _as_xml(name: str, page: bytes) -> bytes:
    from lxml import etree

    def attempt(page: bytes) -> bytes | None:
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
        root = etree.fromstring(page, parser)
        if any(error.level_name == "FATAL" for error in parser.error_log):
            return None
        # What follows `</html>` becomes a further root, and a browser shows it.
        roots = [] if root is None else [root, *root.itersiblings(etree.Element)]
        return b"".join(etree.tostring(x, encoding="utf-8") for x in roots)

    # Old pages open a font on every line and never close it, which nests past lxml's limit.
    if (xml := attempt(page)) is None and (xml := attempt(_STYLING.sub(b"", page))) is None:
        raise SimtagError(f"{name}: its elements nest past the limit; save the page as text")
    return xml


def _roles(outline: Outline) -> Array:
    roles = outline.by_name(_ROLES)
    elements = outline.with_attributes()
    spans = elements[outline.are("span", elements)]
    roles[outline.having(spans, "class", _NOTE_CLASS)] = ASIDE
    links = outline.having(elements[outline.are("a", elements)], "href", "#")
    inner = np.minimum(links + 1, len(outline) - 1)
    raised = outline.are("sup", inner) & (outline.parents[inner] == links)
    raised |= outline.are("sup", outline.parents[links])
    bracketed = outline.data[outline.ends[links].clip(max=len(outline.data) - 1)] == ord("[")
    marks = [
        links[raised | bracketed],
        outline.having(links, "href", r"#_?(?:ftn|edn|fn|sdfootnote|sdendnote|footnote|cite_)"),
        outline.having(links, "role", "doc-(?:noteref|backlink)"),
        outline.having(elements, "class", _MARK_CLASS),
    ]
    roles[note_marks(outline, np.unique(np.concatenate(marks)))] = HIDDEN
    # A page that hides its whole body does so only until a script has run.
    elements = elements[~outline.are("html body", elements)]
    roles[outline.having(elements, "hidden", "^(?!until-found)")] = HIDDEN
    roles[outline.having(elements, "style", _UNSEEN_STYLE)] = HIDDEN
    roles[outline.having(elements, "class", _UNSEEN_CLASS)] = HIDDEN
    if len(preformatted := outline.named("pre")):
        roles[outline.enclosing(preformatted) > 0] |= LINES
    return roles


def content(name: str, page: bytes) -> tuple[Prose, dict[str, str]]:
    piece = pieces.whole(name, _as_xml(name, page), _roles)
    outline = piece.outline
    titles = outline.named("title")
    titles = titles[~outline.are("svg", outline.parents[titles])]
    title = outline.text(titles[0]) if len(titles) else ""
    return prose_of(piece), {"title": title} if title else {}


def _parse(name: str, page: bytes, reading: Reading) -> Batch:
    prose, document = content(name, page)
    return plain_batch(name, prose, reading, document)


def _recognise(source: Source, reading: Reading) -> int:
    root = markup.root_name(source).lower()
    if root == "html" or _PAGE.match(source.head):
        return CERTAIN
    return LIKELY if root in ("meta", "body") else UNLIKE


FORMAT = Format(
    "html", (".html", ".htm", ".xhtml"), "[Web pages](documents.md#web-pages)", read, _recognise
)
