"""Word lists given with --lexicon: forms with their possible tags, and perhaps lemmas."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simtag import formats
from simtag.chain import FORBIDDEN
from simtag.errors import SimtagError
from simtag.files import PathLike, Source, expand
from simtag.formats.base import MORPHOLOGY, Reading
from simtag.formats.table import Table
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.words import spelling
from simtag.words.lexicon import Lexicon
from thesaurus.compiled import Array

_SEVERAL = re.compile(r"\s+|(?<=[^\W\d])[,;|/]\s*(?=[^\W\d]\w)")


def _read_table(source: Source, reading: Reading) -> Batch:
    table = Table.of(source, reading)
    roles, parts = table.roles.columns, []
    for block in source.blocks(table.cut):
        grid, rows, _ = table.rows(block)
        columns = {
            k: grid.cells(rows, roles[k]).stripped() for k in ("tag", *MORPHOLOGY) if k in roles
        }
        if table.roles.header_row < 0 and "lemma" not in roles:
            third = grid.cells(rows, roles["tag"] + 1).stripped()
            tags_seen, cells = set(columns["tag"].tolist()), third[~third.blank()].tolist()
            if 2 * sum(cell.isupper() or cell in tags_seen for cell in cells) >= len(cells):
                columns["tag"] = grid.cells(rows, roles["tag"], len(grid.data)).stripped()
            else:  # What follows the tag is no further tag, so it is the lemma.
                columns["lemma"] = third
        tags = columns.pop("tag" if "tag" in columns else "upos", Strings.repeat("", len(rows)))
        grid.refuse(rows[tags.blank()], lambda _: "a word has no tag; add one, or remove the line")
        choices = [_SEVERAL.split(cell) for cell in tags.tolist()]
        owners = np.repeat(np.arange(len(rows)), np.array([len(x) for x in choices], int))
        columns = {name: cells[owners] for name, cells in columns.items()}
        columns["tag"] = Strings.of([tag for choice in choices for tag in choice])
        words = grid.words(rows, roles["word"]).stripped()[owners]
        parts.append(Batch(words, np.arange(len(words) + 1), columns, names=[source.name]))
    if not any(map(len, parts)):
        raise SimtagError(f"{source.name}: holds no words; check the file")
    return Batch.chain(parts)


def read_word_lists(paths: PathLike | Iterable[PathLike], encoding: str) -> Batch:
    """One entry for each word and tag. A CoNLL-U or vertical corpus also serves as a list."""
    parts = []
    for path in expand(paths):
        source, reading = Source(path, encoding), Reading(encoding=encoding, annotated=True)
        name = formats.format_of(source, reading)
        if name in ("tsv", "csv", "text"):
            parts.append(_read_table(source, Reading(name)))
        else:
            parts += [job() for job in formats.read(source, name, reading)]
    return Batch.chain(parts) if parts else Batch.of([])


@dataclass
class Limits:
    """A listed word may take only the tags that the lists or the annotation give it."""

    listed: Lexicon

    def rows(self, slots: Array) -> Array:
        """For each word, its row in `penalties` inside a sentence, and at the start of one."""
        forms, keys = self.listed.forms, self.listed.keys
        exact = forms.index.find(slots[:, spelling.FORM])
        any_case = keys.index.find(slots[:, spelling.KEY])
        any_case = np.where(any_case >= 0, any_case + len(forms.counts), -1)
        # Inside a sentence, a capital may make a name of any listed word.
        capitals = slots[:, spelling.CASE] == spelling.CAPITALS
        return np.stack([np.where(capitals & (exact < 0), any_case, exact), any_case], axis=1)

    def penalties(self, rows: Array, ids: Array, offsets: Array) -> Array:
        """For each token and tag, 0 or FORBIDDEN."""
        chosen = rows[ids, 0]
        chosen[offsets[:-1]] = rows[ids[offsets[:-1]], 1]
        forms, keys = self.listed.forms.counts, self.listed.keys.counts
        by_key = chosen >= len(forms)
        counts = forms[np.where(by_key, -1, chosen)]
        counts[by_key] = keys[chosen[by_key] - len(forms)]
        return np.where((counts == 0) & (chosen >= 0)[:, None], FORBIDDEN, np.float32(0))
