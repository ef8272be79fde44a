"""Tagged sentences as the objects of the conllu library."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
lazy from conllu import Metadata, Token, TokenList
lazy from conllu.parser import parse_dict_value

from simtag.formats.columns import Columns, value_or_none
from simtag.formats.lines.conllu import cells
from simtag.formats.lines.conllu.cells import USUAL
from simtag.formats.lines.text import sentence_texts
from simtag.text.batch import Batch
from simtag.text.strings import Strings, ranges


def _values(name: str, column: Strings) -> list[Any]:
    if name in ("feats", "misc"):  # Each token gets a dictionary of its own.
        return [items and items.copy() for items in column.shared(parse_dict_value)]
    return column.shared(value_or_none if name in ("upos", "xpos") else str)


def token_lists(batch: Batch, columns: Columns, tag_column: str) -> list[TokenList]:
    """The same sentences as a file holds. Tags keep their spaces."""
    (glued, tokens_glued), (firsts, sizes, forms) = cells.spacing(batch), batch.multiwords
    strings = {"form": batch.words, **cells.annotation(columns, tag_column)}
    strings |= {tag_column: columns["tag"]} if "tag" in columns else {}
    strings["misc"] = cells.with_extras(cells.SPACING[glued], columns)
    values: dict[str, Iterable[Any]] = dict.fromkeys(USUAL, repeat(None))
    values["id"] = ranges(np.ones_like(batch.sizes), batch.sizes).tolist()
    values |= {name: _values(name, column) for name, column in strings.items()}
    rows = zip(*values.values(), strict=False)
    tokens = batch.split(list(map(Token, map(zip, repeat(USUAL), rows))))

    owners = np.searchsorted(batch.offsets, firsts, "right") - 1
    facts = owners, firsts - batch.offsets[owners], sizes, forms, cells.SPACING[tokens_glued]
    multiwords = list(zip(*(x.tolist() for x in facts), strict=True))
    for sentence, place, size, form, misc in reversed(multiwords):
        own = {"id": (place + 1, "-", place + size), "form": form, "misc": parse_dict_value(misc)}
        tokens[sentence].insert(place, Token(dict.fromkeys(USUAL) | own))

    sentences = []
    paragraphs = set(batch.outline.paragraphs.tolist() if batch.outline else ())
    for number, text in enumerate(sentence_texts(batch)[0].tolist()):
        opening = {"newpar": None} if number in paragraphs else {}
        about = Metadata(opening, sent_id=str(number + 1), text=text)
        sentences.append(TokenList(tokens[number], about))
    return sentences
