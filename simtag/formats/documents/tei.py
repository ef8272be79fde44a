"""TEI and other XML: which elements hold the text, and its documents."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.documents import attributes, marked, pieces, wrapping
from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    JOIN,
    LINE,
    SPACE,
    TIGHT,
    TURN,
    Piece,
    Prose,
    note_marks,
    roles_by_name,
)
from simtag.formats.field import copies
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, Format, most
from simtag.formats.outline import CLOSE, OPEN, REFERENCE, Outline
from simtag.formats.reading import Jobs, Reading
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.batch import Outline as Sections

_ROOTS = "TEI TEI.2 teiCorpus teiCorpus.2"
_HEADERS = "teiHeader header cesHeader metadata meta"
_STYLES = "hi emph b i u em strong span sup sub c g seg supplied unclear add ex am expan abbr"
_RUNNING = "p para ab l s sentence head w choice app"
_SHARED_ROLES = roles_by_name(
    (HIDDEN, "teiHeader fw del script style math formula binaryObject"),
    (BLOCK, "p ab head div lg sp item list table row cell"),
    (ASIDE, "note footnote fn figure"),
    (LINE, "s"),
    (SPACE, "l space gap pause"),
    (TURN, "lb"),
    (TIGHT, f"{marked.WORD_ELEMENTS} choice subst app rdgGrp"),
)
_TEI_ROLES = _SHARED_ROLES | roles_by_name(
    (HIDDEN, "facsimile standOff fsdDecl figDesc desc metamark index interp interpGrp span"),
    (HIDDEN, "spanGrp fs timeline wit witDetail listPerson listPlace listWit rt"),
    (BLOCK, f"{_ROOTS} text front body back group floatingText div1 div2 div3 div4 div5 div6 div7"),
    (BLOCK, "u speaker opener closer salute signed dateline byline trailer epigraph argument"),
    (BLOCK, "postscript titlePage titlePart docAuthor docImprint docEdition imprimatur castItem"),
    (BLOCK, "listBibl entry surface zone"),
    (ASIDE, "stage"),
    (SPACE, "line addrLine label vocal kinesic incident"),
)
_OTHER_ROLES = _SHARED_ROLES | roles_by_name(
    (HIDDEN, _HEADERS), (BLOCK, "para paragraph"), (LINE, "sentence br"), (SPACE, "word")
)
# Of the alternatives in a `choice` or an `app`, the reading text has the first of the best rank.
_RANKS = {"corr": 2, "reg": 2, "expan": 2, "ex": 2, "lem": 2, "note": 0, "wit": 0, "witDetail": 0}
_DOCUMENTS = "doc document article text"  # In other XML, if they have attributes.
_MIXED_LINE, _TAG_LINE = re.compile(r">[^<>\n]++</"), re.compile(r"\s*+(<[^<>]*>)?\s*")


def _roles(is_tei: bool, outline: Outline) -> Array:
    roles = outline.by_name(_TEI_ROLES if is_tei else _OTHER_ROLES)
    _find_blocks(outline, roles, is_tei)
    breaks = outline.named("lb pb cb milestone")
    roles[outline.having(breaks, "break", "^yes$")] = SPACE
    roles[outline.having(breaks, "break", "^no$")] = JOIN
    roles[outline.having(breaks, "type", "^(inWord|worddiv|nobreak)$")] = JOIN
    # Letters lost inside a word do not split it.
    roles[outline.having(outline.named("gap"), "unit", "^(char|letter)")] = 0
    if len(choices := outline.named("choice app rdgGrp")):
        offered = np.flatnonzero(np.isin(outline.parents, choices) & (outline.kinds < CLOSE))
        ranks = outline.by_name(_RANKS, 1)[offered].astype(int)
        offered = offered[np.argsort(-ranks, kind="stable")]
        _, chosen = np.unique(outline.parents[offered], return_index=True)
        roles[np.delete(offered, chosen)] = HIDDEN
    roles[note_marks(outline, _possible_marks(outline))] = HIDDEN
    return roles


def _possible_marks(outline: Outline) -> Array:
    pointers = outline.named("ref xref anchor")
    glued = outline.data[outline.starts[pointers] - 1] > ord(" ")
    marks = [
        outline.having(pointers[glued], "target", "^#"),
        outline.having(pointers, "target", "^#(fn|ftn|note|n[-_.]?\\d)"),
        outline.having(pointers, "type", "note|fn"),
        outline.having(outline.named("label num"), "type", "verse|note"),
    ]
    if len(notes := outline.named("note")):
        # A mark as it was printed: just before the note, or at its start.
        touching = notes[~outline.wordy[notes - 1] & (outline.kinds[notes - 1] == CLOSE)]
        opening = notes[~outline.wordy[notes] & (outline.partners[notes] > notes + 1)]
        near = np.append(outline.partners[touching - 1], (opening + 1).clip(max=len(outline) - 1))
        marks += [near[outline.are("label sup", near)], outline.having(near, "rend", "sup")]
        marks += [outline.having(near, "rendition", "sup")]
    return np.concatenate(marks)


def _find_blocks(outline: Outline, roles: Array, is_tei: bool) -> None:
    """An element of unknown kind is a block, unless it stands in running text."""
    texts = np.flatnonzero(outline.wordy | (outline.kinds == REFERENCE))
    running = [
        outline.holders(texts),
        outline.parents[outline.named(marked.WORD_ELEMENTS)],
        outline.named(_RUNNING + (" u item cell note" if is_tei else "")),
    ]
    inline = outline.enclosing(np.concatenate(running))[outline.parents] > 0
    roles[(outline.kinds == OPEN) & (roles == 0) & ~inline & ~outline.are(_STYLES)] = BLOCK


def _document(outline: Outline, element: int) -> dict[str, str]:
    about = outline.attributes(element)
    if outline.name(element) in _ROOTS.split():
        about = {name: about[name] for name in ("id", "n", "lang") if name in about}
    else:
        about = {k: v for k, v in about.items() if not k.lower().endswith("schemalocation")}
    return about


def _documents(piece: Piece, items: Array, is_tei: bool) -> dict[int, dict[str, str]]:
    """By the paragraph with which each begins. `items` are the paragraphs' first."""
    outline = piece.outline
    if is_tei:
        elements = outline.named(_ROOTS)
    else:
        elements = np.intersect1d(outline.named(_DOCUMENTS), outline.with_attributes())
        elements = np.union1d(elements, np.flatnonzero(outline.kinds == OPEN)[:1])
    nearest = outline.enclosing(elements)
    owners, firsts = np.unique(nearest[items], return_index=True)
    found = {x: _document(outline, x) for x in owners[owners > piece.carried].tolist()}
    fields = outline.named("title author")
    fields = fields[
        outline.enclosing(outline.named("titleStmt" if is_tei else _HEADERS))[fields] > 0
    ]
    for field, owner in zip(fields.tolist(), nearest[fields].tolist(), strict=True):
        if owner in found and (value := outline.text(field)):
            found[owner].setdefault(outline.name(field), value)
    pairs = zip(owners.tolist(), firsts.tolist(), strict=True)
    return {first: found[owner] for owner, first in pairs if owner in found}


def _about(piece: Piece, items: Array) -> dict[int, dict[str, str]]:
    """The paragraphs' ids and speakers."""
    outline, about = piece.outline, dict[int, dict[str, str]]()
    speakers = outline.enclosing(outline.named("u sp"))[items]
    for key, name, elements in ("id", "id", items), ("speaker", "who", speakers):
        known = np.flatnonzero(outline.kinds[elements] == OPEN)
        values = attributes.unescaped(outline.attribute(elements[known], name)).tolist()
        for paragraph, value in zip(known.tolist(), values, strict=True):
            if value:
                about.setdefault(paragraph, {})[key] = value.replace("#", "")
    return about


def _sections(piece: Piece, prose: Prose, owners: Array, is_tei: bool) -> Sections:
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    items, sentences = prose.items[owners[firsts]], firsts.tolist()
    return Sections(
        {sentences[x]: about for x, about in _documents(piece, items, is_tei).items()},
        firsts,
        {sentences[x]: about for x, about in _about(piece, items).items()},
    )


def _parse(name: str, piece: Piece, reading: Reading, is_tei: bool) -> Batch:
    prose, batch, owners = marked.read(name, piece, reading)
    original = batch.original and wrapping.original(batch.original)
    return replace(batch, outline=_sections(piece, prose, owners, is_tei), original=original)


def _is_tei(source: Source) -> bool:
    root = markup.root_name(source)
    return root in _ROOTS.split() or (bool(root) and "www.tei-c.org/ns/1.0" in source.head[:2000])


def pieces_of(source: Source) -> Iterator[Piece]:
    roles = partial(_roles, _is_tei(source))
    return pieces.pieces(source.name, pieces.utf8_chunks(source), roles)


def read(source: Source, reading: Reading) -> Jobs:
    is_tei = _is_tei(source)
    for piece in pieces_of(source):
        yield partial(_parse, source.name, piece, reading, is_tei)


def _is_vertical(source: Source) -> bool:
    """Whether tags stand alone on their lines, with a token on each of the others."""
    if _MIXED_LINE.search(source.head, 0, 2000) and "\t" not in source.head:
        return False
    lines = source.head.split("\n", 200)[:200]
    tokens = [line for line in lines if not _TAG_LINE.fullmatch(line)]
    columns = r"\t.*" if _is_tei(source) else r"(\t.*)?\r?"
    return len(tokens) > 1 and most(rf"[^\s<]+{columns}", tokens) and "</w>" not in source.head


def _recognise(wants_tei: bool, source: Source, reading: Reading) -> int:
    root = markup.root_name(source)
    if not root or root.lower() == "html":
        return UNLIKE
    if _is_vertical(source):
        return -CERTAIN  # Whatever its ending says.
    if wants_tei:
        return CERTAIN if _is_tei(source) else UNLIKE
    whole = source.head.rstrip().endswith(f"</{root}>") and _MIXED_LINE.search(source.head)
    return LIKELY if whole or source.head.startswith("<?xml") else UNLIKE


def _format(name: str, endings: tuple[str, ...], title: str) -> Format:
    contents = f"[{title}](documents.md#tei-and-other-xml)"
    recognise = partial(_recognise, name == "tei")
    holds = {"tag", "lemma", "feats", "confidence", "spacing", "documents"}
    return Format(name, endings, contents, read, recognise, copies.write, holds, edits_copy=True)


XML, TEI = _format("xml", (".xml",), "Other XML"), _format("tei", (".xml", ".tei"), "TEI")
