"""Saved web pages."""

import re
from functools import lru_cache, partial
from typing import Any

from simtag.formats import running_text, xml
from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    KEEPS_LINES,
    LINE,
    SPACE,
    Prose,
    as_document,
    is_note_mark,
    roles_by_name,
)
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, Format
from simtag.formats.reading import Jobs, Reading
from simtag.formats.running_text import Paragraph
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES, Source, joined

# `head` is not hidden, since lxml leaves the body inside it where a page never closes it.
_ROLES = roles_by_name(
    (HIDDEN, "title script style template noscript noframes noembed iframe object svg math xml"),
    (HIDDEN, "canvas audio video select datalist textarea rt rp"),
    (BLOCK, "html body p div h1 h2 h3 h4 h5 h6 hgroup blockquote center address hr ul ol menu li"),
    (BLOCK, "dl dt dd table caption tr td th section article main header footer nav aside figure"),
    (BLOCK, "figcaption details summary dialog form fieldset legend"),
    (BLOCK | KEEPS_LINES, "pre xmp listing plaintext"),
    (LINE, "br"),
    (SPACE, "button label input"),
)
_CHARSET = re.compile(rb"""(?is)<!--.*?-->|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""")
_PAGE = re.compile(r"\s*<!DOCTYPE\s+html", re.IGNORECASE)
_STYLING = re.compile(rb"</?(?:font|span|b|i|u|a|em|strong|small|big)\b[^<>]*>", re.IGNORECASE)
_UNSEEN_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_UNSEEN, _MARK, _NOTE = 1, 2, 4
_CLASSES = {
    _UNSEEN: r"(?<!\S)(sr-only|visually-?hidden|screen-reader-text"
    r"|mw-editsection|notemark|popup)(?!\S)",
    _MARK: r"note|verse|chapter|(?<![a-z])(v|vn|fn|ref|reference|backlink)(?![a-z])",
    _NOTE: r"(?<!\S)(footnote|sidenote|marginnote|note)(?!\S)",
}
_NOTE_TARGET = re.compile("#(fn|_ftn|_edn|sd|footnote)")  # As editors and converters name them.


def read(source: Source, reading: Reading) -> Jobs:
    declared = xml.ENCODING.match(source.start)
    charsets = (found[1] for found in _CHARSET.finditer(source.start) if found[1])
    if label := next(charsets, declared and declared[2]):
        source.declare(label.decode())
    page, name = joined(source.name, source.decoded(), limits.LINE_BYTES), source.name
    if len(page) < 2 * BLOCK_BYTES:  # Other threads parse the pages of a folder.
        yield partial(lambda: running_text.batch_of(name, paragraphs(name, page), reading))
    else:
        yield from running_text.jobs(name, paragraphs(name, page), reading)


def _roots(name: str, page: bytes) -> list[Any]:
    from lxml import etree

    # Old pages open a font on every line and never close it, which nests past lxml's limit.
    for simplified in (False, True):
        parser = etree.HTMLParser(
            encoding="utf-8",
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )
        root = etree.fromstring(_STYLING.sub(b"", page) if simplified else page, parser)
        if not any(error.level_name == "FATAL" for error in parser.error_log):
            # What follows `</html>` becomes a further root, and a browser shows it.
            return [] if root is None else [root, *root.itersiblings(etree.Element)]
    raise SimtagError("its elements nest past the limit; save the page as text", file=name)


@lru_cache(maxsize=1 << 12)  # The pages of a site share their classes.
def _class_meaning(classes: str) -> int:
    return sum(bit for bit, pattern in _CLASSES.items() if re.search(pattern, classes.lower()))


def _may_lead_to_note(link: Any) -> bool:
    target = link.get("href", "")
    return "#" in target and bool(
        "sup" in (link.getparent().tag, *(child.tag for child in link[:1]))
        or (link.text or "").startswith("[")
        or _NOTE_TARGET.search(target)
        or link.get("role") in ("doc-noteref", "doc-backlink")
    )


def _role(element: Any) -> int:
    name = element.tag.rpartition(":")[2]
    # A page that hides its whole body does so only until a script has run.
    if not element.keys() or name in ("html", "body"):
        return _ROLES.get(name, 0)
    meaning = _class_meaning(element.get("class", ""))
    may_be_mark = len(element) < 5 and (
        meaning & _MARK or (name == "a" and _may_lead_to_note(element))
    )
    if (
        meaning & _UNSEEN
        or element.get("hidden") not in (None, "until-found")
        or _UNSEEN_STYLE.search(element.get("style", ""))
        or (may_be_mark and is_note_mark(xml.text_of(element)))
    ):
        return HIDDEN
    return ASIDE if meaning & _NOTE and name == "span" else _ROLES.get(name, 0)


def paragraphs(name: str, page: bytes) -> list[Paragraph]:
    prose, roots = Prose(), _roots(name, page)
    for root in roots:
        prose.walk(root, _role)
    titles = (x for root in roots for x in root.iter("title") if x.getparent().tag != "svg")
    return list(as_document(prose.finished(), next(map(xml.text_of, titles), "")))


def _recognise(source: Source, reading: Reading) -> int:
    root = xml.root_name(source).lower()
    if root == "html" or _PAGE.match(source.head):
        return CERTAIN
    return LIKELY if root in ("meta", "body") else UNLIKE


FORMAT = Format(
    "html", (".html", ".htm", ".xhtml"), "[Web pages](documents.md#web-pages)", read, _recognise
)
