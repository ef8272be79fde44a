"""What there is to learn from besides the page's labels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simtag.annotation.serving.offering import caseless
from simtag.formats import corpus
from simtag.formats.columns import CHOICES, MORPHOLOGY, OR
from simtag.formats.lines.conllu.marks import COLUMNS
from simtag.formats.reading import Reading
from simtag.formats.wordlist import like_annotation
from simtag.methods.options import Options, complete
from simtag.system.errors import log
from simtag.system.paths import Paths
from simtag.tagger.resources import Resources
from simtag.tagger.training import all_tags
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Tokenizer


def to_learn_from(batch: Batch, tags: Strings, column: str) -> Batch:
    """With these tags in place of those of `column`, and without glosses, which take long."""
    kept = {*MORPHOLOGY, CHOICES} - {column}
    columns = {name: cells for name, cells in batch.columns.items() if name in kept}
    return replace(batch, columns=columns | {"tag": tags})


class _Tagset:
    def __init__(self, tags: Collection[str]) -> None:
        self._names = {caseless(tag): tag for tag in tags} | {tag: tag for tag in tags}

    def name(self, tag: str) -> str:
        """As the page spells it, or `_` if the page lacks it."""
        return self._names.get(tag) or self._names.get(caseless(tag), "_")

    def choices(self, cell: str) -> str:
        names = list(map(self.name, cell.split(OR)))
        return "_" if "_" in names else OR.join(names)

    def best_of(self, batch: Batch) -> Strings:
        """Those of its tags that the page has, from the column with most of them."""
        columns = [batch.column(name) for name in ("tag", *COLUMNS)]
        given = max(columns, key=lambda tags: np.count_nonzero(~tags.map(self.name).blank()))
        tags = given.map(self.name)
        if len(foreign := given[tags.blank() & ~given.blank()].distinct()[0]):
            log.warning(
                "%s: tags that the page lacks, such as %s, are not learned; --tag-map joins them "
                "to yours.",
                ", ".join(batch.names[:3]),
                ", ".join(foreign[:4].tolist()),
            )
        return tags


@dataclass
class Material:
    resources: Resources
    options: Options
    others: Batch  # Other annotation, with its tags in the column "tag".
    tokenizer: Tokenizer | None  # As that annotation teaches.

    @classmethod
    def of(cls, annotated: Paths, options: Mapping[str, Any], named: Collection[str]) -> Material:
        """The `named` tags are not taken for slips."""
        chosen, resources = complete(options), Resources.of(options)
        others = corpus.read(annotated, Reading.of(options).for_others())
        others = corpus.with_tags(others, chosen["tag_column"], named)
        resources.entries = corpus.with_tags(resources.listed, resources.tag_column, named)
        return cls(resources, chosen, others, resources.tokenizer_like(others))

    def tags(self, offered: Collection[str] = ()) -> list[str]:
        """Refuses a relative whose tags are not like those `offered`."""
        return all_tags(self.others, self.resources.entries, self.resources, list(offered))

    def within(self, offered: Collection[str], column: str) -> Material:
        """With the page's tags alone, so that no model guesses any other."""
        tagset = _Tagset(offered)
        others = to_learn_from(self.others, tagset.best_of(self.others), column)
        if CHOICES in others.columns:
            others.columns[CHOICES] = others.columns[CHOICES].map(tagset.choices)
        every_tag = Batch.of([list(offered)], tag=list(offered))
        entries = like_annotation(every_tag, self.resources.entries)
        entries = to_learn_from(entries, tagset.best_of(entries), column)
        # A word that loses one of its tags must not seem settled by those that remain.
        words = entries.words.hashes()
        is_whole = ~np.isin(words, words[entries.columns["tag"].blank()])
        resources = replace(self.resources, listed=entries.select(np.flatnonzero(is_whole)))
        resources.entries = resources.listed
        return replace(self, resources=resources, others=others)
