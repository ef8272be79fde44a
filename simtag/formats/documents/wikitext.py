"""The paragraphs that wiki markup shows.

Run as a program, this is a worker that answers pickled requests. It imports nothing of simtag, so
that it starts quickly.
"""

import html
import pickle
import re
import sys
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

FILE, CATEGORY = 6, 14  # The numbers of these namespaces in every wiki.
_BREAK = "\u2029"  # Ends a paragraph without starting a line, where markup would count.

# Like MediaWiki, first take out what the rest of the markup cannot see into. That also spares the
# parser the unclosed tags over which it takes quadratic time.
_UNSEEN = (
    "ref|references|math|chem|ce|gallery|imagemap|timeline|score|graph|hiero|syntaxhighlight|source"
    "|templatedata|templatestyles|includeonly|mapframe|maplink|inputbox|categorytree|indicator"
    "|script|style|rt|rp"
)
_OPAQUE = re.compile(rf"<(?:!--|({_UNSEEN}|nowiki|pre)(?=[\s/>])[^<>]*>)", re.IGNORECASE)
# MediaWiki's own functions that show their argument, such as a number with its separators.
_SHOWN = re.compile(
    r"\{\{\s*(?:formatnum|lc|uc|lcfirst|ucfirst)\s*:\s*([^{}|]*?)\s*(?:\|[^{}]*)?\}\}", re.I
)
_BRACES = re.compile(r"\{\{+|\}\}+")
_BLOCKS = "br|p|div|center|blockquote|poem|hr|h[1-6]|[uod]l|li|d[td]|table|caption|t[rdh]"
_STYLES = (
    "b|i|u|s|q|em|strong|small|big|su[bp]|span|font|tt|code|kbd|var|samp|abbr|cite|dfn|ins|del"
    "|strike|mark|bd[io]|wbr|time|data|ruby|rb|noinclude|onlyinclude|section|translate|nowiki"
)
_TAG = re.compile(rf"</?(?:({_BLOCKS})|{_STYLES}|{_UNSEEN})(?=[\s/>])[^<>]*>", re.IGNORECASE)
_NO_WORDS = re.compile(r"''+|__[^\W\d_]+(?:_[^\W\d_]+)*__")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_MEDIA = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf|djvu|wav|mp3)$", re.I)
_PICTURE_OPTION = re.compile(r"[\w ]+=.*|\d*x?\d+ ?\w{2,4}|\S*", re.DOTALL)
_ROW = re.compile(r"\s*(?:\{\||[|!])")  # Of a table that a template opened.
# A cell's attributes, where a template held the bar after them.
_ATTRIBUTES = re.compile(
    r'\A(?:\s*(?:\w+span|\w*color|style|class|v?align|width) ?= ?(?:"[^"]*"|\S+))+'
)
_EMPTIED = re.compile(r" ?\([\s,;:]*\)|(?<=\()[\s,;:]+")  # Brackets that held templates.
_WORD = re.compile(r"\w")
# No article has more unclosed links and tables, and each costs the parser a pass over the rest.
_MAX_UNCLOSED = 20


def _without_opaque(text: str) -> str:
    kept, position, unclosed = [], 0, set()
    while opener := _OPAQUE.search(text, position):
        kept.append(text[position : opener.start()])
        position, name = opener.end(), (opener[1] or "").lower()
        if opener[0].endswith("/>") or name in unclosed:
            continue
        closer = re.compile(rf"</{name}\s*>" if name else r"-->|\Z", re.I).search(text, position)
        if not closer:
            unclosed.add(name)
            continue
        if name in ("nowiki", "pre"):
            literal = text[position : closer.start()]
            kept.append(re.sub(r"[\[\]{}|<>'*=_]", lambda x: f"&#{ord(x[0])};", literal))
        position = closer.end()
    return "".join(kept) + text[position:]


def _without_templates(text: str) -> str:
    kept, position = [], 0
    opened: list[list[int]] = []  # For each: how much was kept before it, and its braces.
    for braces in _BRACES.finditer(text):
        kept.append(text[position : braces.start()])
        position, count = braces.end(), len(braces[0])
        if braces[0][0] == "{":
            opened.append([len(kept), count])
            continue
        while opened and count > 1:
            used = min(count, opened[-1][1])
            del kept[opened[-1][0] :]
            count, opened[-1][1] = count - used, opened[-1][1] - used
            if opened[-1][1] < 2:
                opened.pop()
    return "".join(kept) + text[position:]


def _unclosed(text: str, opener: str, closer: str) -> int:
    found = re.findall(f"{re.escape(opener)}|{re.escape(closer)}", text)
    depths = list(accumulate(map({opener: 1, closer: -1}.__getitem__, found), initial=0))
    return depths[-1] - min(depths)


class _Page:
    def __init__(self, namespaces: Mapping[str, int]) -> None:
        self.namespaces = namespaces
        self.captions: list[str] = []

    def shown(self, code: Any) -> str:
        return "".join([self._node(node) for node in code.nodes])

    def _node(self, node: Any) -> str:
        match type(node).__name__:
            case "Text":
                return node.value
            case "Wikilink":
                return self._link(node)
            case "HTMLEntity":
                return str(node)
            case "ExternalLink":
                return self.shown(node.title) if node.title else "" if node.brackets else str(node)
            case "Heading":
                return _BREAK + self.shown(node.title) + _BREAK
            case "Tag" if not node.wiki_markup:
                return self.shown(node.contents)
            case "Tag" if node.self_closing:  # An item of a list, which its line's end ends.
                return _BREAK + "\0"
            case "Tag":
                inner = self.shown(node.contents)
                if node.wiki_markup == "|" and inner.startswith("+"):  # A table's caption.
                    inner = inner[1:].rpartition("|")[2]
                return _BREAK + _ATTRIBUTES.sub("", inner) + _BREAK
        return ""

    def _link(self, link: Any) -> str:
        target = self.shown(link.title).strip()
        prefix, colon, _ = target.partition(":")
        space = self.namespaces.get(prefix.strip().lower().replace("_", " ")) if colon else None
        if space == FILE or (prefix and colon and space is None and _MEDIA.search(target)):
            # Options have names in each language, but none is several words without `=`.
            fields = self.shown(link.text).split("|") if link.text else []
            captions = [x for x in fields if not _PICTURE_OPTION.fullmatch(x.strip())]
            self.captions += captions[-1:]
            return ""
        if space == CATEGORY or (colon and not link.text and _LANGUAGE.fullmatch(prefix)):
            return ""
        return self.shown(link.text) if link.text else target.removeprefix(":")


def paragraphs(wikitext: str, namespaces: Mapping[str, int]) -> list[str]:
    """`namespaces` gives the numbers of their names, in lower case. Captions come last."""
    import mwparserfromhell

    text = _without_templates(_SHOWN.sub(r"\1", _without_opaque(wikitext)))
    text = _NO_WORDS.sub("", _TAG.sub(lambda tag: _BREAK if tag[1] else "", text))
    text = text.replace("<", "&lt;")
    for opener, closer in ("[", "]"), ("{|", "|}"):
        if _unclosed(text, opener, closer) > _MAX_UNCLOSED:
            text = text.replace(opener, " ")
    page = _Page(namespaces)
    text = _BREAK.join([page.shown(mwparserfromhell.parse(text)), *page.captions])
    # A single line break is a space, but for one that ends an item of a list.
    text = re.sub(r"\n\s*\n", _BREAK, re.sub("\0(.*)", rf"\1{_BREAK}", text)).replace("\0", "")
    found = []
    for paragraph in text.split(_BREAK):
        lines = [line for line in paragraph.split("\n") if not _ROW.match(line)]
        paragraph = html.unescape(_EMPTIED.sub("", " ".join(lines))).replace("\xad", "").strip()
        if _WORD.search(paragraph):
            found.append(paragraph)
    return found


def articles(wikitexts: list[str], namespaces: Mapping[str, int]) -> list[list[str]]:
    return [paragraphs(wikitext, namespaces) for wikitext in wikitexts]


if __name__ == "__main__":
    while True:  # Until the pipe closes.
        pickle.dump(articles(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
