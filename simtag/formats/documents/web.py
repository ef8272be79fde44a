"""Saved web pages."""

import re
from functools import lru_cache, partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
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
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, Format
from simtag.formats.outline import Outline
from simtag.formats.reading import Jobs, Reading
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
_UNSEEN, _MARK, _NOTE = 1, 2, 4
_CLASSES = {
    _UNSEEN: r"(?<!\S)(sr-only|visually-?hidden|screen-reader-text"
    r"|mw-editsection|notemark|popup)(?!\S)",
    _MARK: r"note|verse|chapter|(?<![a-z])(v|vn|fn|ref|reference|backlink)(?![a-z])",
    _NOTE: r"(?<!\S)(footnote|sidenote|marginnote|note)(?!\S)",
}
_NOTE_TARGETS = "#fn", "#_ftn", "#_edn", "#sd", "#footnote"  # As editors and converters name them.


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
        parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False
        )
        root = etree.fromstring(page, parser)
        if any(error.level_name == "FATAL" for error in parser.error_log):
            return None
        # What follows `</html>` becomes a further root, and a browser shows it.
        roots = [] if root is None else [root, *root.itersiblings(etree.Element)]
        return b"".join(etree.tostring(x, encoding="utf-8") for x in roots)

    # Old pages open a font on every line and never close it, which nests past lxml's limit.
    if (xml := attempt(page)) is None and (xml := attempt(_STYLING.sub(b"", page))) is None:
        raise SimtagError("its elements nest past the limit; save the page as text", file=name)
    return xml


@lru_cache(maxsize=1 << 12)  # The pages of a site share their classes.
def _class_kind(classes: str) -> int:
    return sum(kind for kind, pattern in _CLASSES.items() if re.search(pattern, classes.lower()))


def _note_links(outline: Outline, links: Array) -> list[Array]:
    """Of links within the page, those that may be notes' marks."""
    if not len(links):
        return []
    inner = np.minimum(links + 1, len(outline) - 1)
    raised = outline.are("sup", inner) & (outline.parents[inner] == links)
    raised |= outline.are("sup", outline.parents[links])
    bracketed = outline.data.take(outline.ends[links], mode="clip") == ord("[")
    targets = outline.attribute(links, "href")
    named = np.logical_or.reduce([targets.contains(start) for start in _NOTE_TARGETS])
    return [
        links[raised | bracketed | named],
        outline.having(links, "role", "doc-(?:noteref|backlink)"),
    ]


def _roles(outline: Outline) -> Array:
    roles, elements = outline.by_name(_ROLES), outline.with_attributes()
    # A page that hides its whole body does so only until a script has run.
    elements = elements[~outline.are("html body", elements)]
    kinds = outline.judged(elements, "class", _class_kind)
    notes = elements[kinds & _NOTE > 0]
    roles[notes[outline.are("span", notes)]] = ASIDE
    links = elements[outline.are("a", elements)]
    links = links[outline.attribute(links, "href").contains("#")]
    marks = np.concatenate([elements[kinds & _MARK > 0], *_note_links(outline, links)])
    roles[note_marks(outline, marks)] = HIDDEN
    roles[elements[kinds & _UNSEEN > 0]] = HIDDEN
    roles[outline.having(elements, "hidden", "^(?!until-found)")] = HIDDEN
    roles[outline.having(elements, "style", _UNSEEN_STYLE)] = HIDDEN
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
