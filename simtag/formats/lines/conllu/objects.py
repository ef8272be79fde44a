"""Tagged sentences as the objects of the conllu library."""

from typing import TYPE_CHECKING, Any

from simtag.formats.columns import Columns
from simtag.formats.lines.conllu import cells
from simtag.formats.lines.conllu.cells import USUAL
from simtag.formats.lines.text import sentence_texts
from simtag.text.batch import Batch

if TYPE_CHECKING:
    from conllu import TokenList


def token_lists(batch: Batch, columns: Columns, tag_column: str) -> list[TokenList]:
    """The same sentences as a file holds. Tags keep their spaces."""
    from conllu import Metadata, Token, TokenList
    from conllu.parser import parse_dict_value

    (glued, tokens_glued), (firsts, sizes, forms) = cells.spacing(batch), batch.multiwords
    spans = zip(sizes.tolist(), forms.tolist(), cells.SPACING[tokens_glued].tolist(), strict=True)
    multiwords = dict(zip(firsts.tolist(), spans, strict=True))
    strings = {"form": batch.words, **cells.annotation(columns, tag_column)}
    strings |= {tag_column: columns["tag"]} if "tag" in columns else {}
    strings["misc"] = cells.with_extras(cells.SPACING[glued], columns)
    values: dict[str, list[Any]] = {name: column.tolist() for name, column in strings.items()}
    for name in values.keys() & {"upos", "xpos"}:
        values[name] = [None if value == "_" else value for value in values[name]]
    for name in values.keys() & {"feats", "misc"}:
        parsed = {value: parse_dict_value(value) for value in set(values[name])}
        values[name] = [parsed[value] and dict(parsed[value] or {}) for value in values[name]]
    empty = dict.fromkeys(USUAL)
    rows = list(enumerate(zip(*values.values(), strict=True)))
    sentences: list[TokenList] = []
    paragraphs = set(batch.outline.paragraphs.tolist() if batch.outline else ())
    for sentence, text in zip(batch.split(rows), sentence_texts(batch)[0].tolist(), strict=True):
        tokens = []
        for number, (position, row) in enumerate(sentence, 1):
            if position in multiwords:
                size, form, misc = multiwords[position]
                span = (number, "-", number + size - 1)
                tokens.append(Token(empty, id=span, form=form, misc=parse_dict_value(misc)))
            tokens.append(Token(empty, id=number))
            tokens[-1].update(zip(values, row, strict=True))
        opening = {"newpar": None} if len(sentences) in paragraphs else {}
        about = Metadata(opening, sent_id=str(len(sentences) + 1), text=text)
        sentences.append(TokenList(tokens, about))
    return sentences
