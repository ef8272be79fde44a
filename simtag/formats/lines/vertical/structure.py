"""The structure lines of vertical files, and their entities."""

import html
import re
from collections.abc import Iterable

import numpy as np

from simtag.formats.outlines import one_line
from simtag.text.appending import contain_any, map_special
from simtag.text.batch import Outline
from simtag.text.strings import Strings

STRUCTURE = re.compile(r"<[/?!]?([^\W\d][\w.:-]*|--)[^\t]*>")
TOKEN, OTHER, BREAK, GLUE = range(4)
DOCUMENTS = ("doc", "text", "file")
_PARAGRAPHS = ("p", "paragraph", "head", "u")
ENDS_SENTENCE = {"s", "sentence", "div", *DOCUMENTS, *_PARAGRAPHS}

_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
# Compiled when first used, since every command loads this module.
_NOT_XML = "[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
# The letters that every version of XML allows in a name.
_NOT_IN_NAME = "[^-.0-9A-Z_a-zÀ-ÖØ-öø-ıĴ-ľŁ-ňŊ-žΑ-ΡΣ-ώЁА-яё一-龥]"
# With the first byte of U+FFFE and U+FFFF.
_SPECIAL = np.isin(np.arange(256), [*b"&<>\xef", *range(9), *range(11, 32)])


def line_type(line: str) -> int:
    match = STRUCTURE.fullmatch(line)
    if not match:
        return TOKEN if line else BREAK
    name = match[1].lower()
    return GLUE if name == "g" else BREAK if name in ENDS_SENTENCE else OTHER


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def unescaped(cells: Strings) -> Strings:
    special = cells.contains("&")
    return cells.replaced(special, cells[special].map(unescape))


def _escape(text: str, quote: bool = False) -> str:
    text = html.escape(re.sub(_NOT_XML, "\ufffd", text), quote=False)
    return text.replace('"', "&quot;") if quote else text


def escaped(cells: Strings) -> Strings:
    return map_special(cells, contain_any(cells, _SPECIAL), _escape)


def attributes(tag: str) -> dict[str, str]:
    return {name: unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(tag)}


def opening(name: str, about: dict[str, str]) -> str:
    """A line that begins an element. Keys are changed as far as XML needs it."""
    named: dict[str, str] = {}
    for key, value in about.items():
        key = re.sub(_NOT_IN_NAME, "_", key)
        key = "_" + key if not key or key[0] in "-.0123456789" or key == "xmlns" else key
        while key in named:
            key += "_"
        named[key] = _escape(one_line(value), quote=True)
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in named.items()) + ">\n"


def outline_of(tags: Iterable[tuple[int, str]]) -> Outline:
    """From structure lines, each with the number of the sentence after it."""
    documents: dict[int, dict[str, str]] = {}
    paragraphs: dict[int, dict[str, str]] = {}
    for sentence, tag in tags:
        match = STRUCTURE.fullmatch(tag)
        name, closes = match[1].lower() if match else "", tag.startswith("</")
        found = documents if name in DOCUMENTS else paragraphs if name in _PARAGRAPHS else {}
        if closes:
            found.pop(sentence, None)  # It was empty.
        else:
            found[sentence] = attributes(tag) | found.get(sentence, {})
    about = {first: x for first, x in paragraphs.items() if x}
    return Outline(documents, np.array(sorted(paragraphs), np.int64), about)
