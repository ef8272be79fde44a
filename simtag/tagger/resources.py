"""What there is to learn from besides the annotation."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simtag.formats import corpus
from simtag.formats.columns import GLOSS
from simtag.formats.reading import Reading
from simtag.formats.wordlist import read_word_lists
from simtag.raw.evidence import Evidence, RawText
from simtag.raw.thesaurus import usage_of
from simtag.system.errors import log
from simtag.system.keywords import only
from simtag.system.paths import PathLike
from simtag.tagger.options import ResourceOptions
from simtag.tagger.relatives import Relative
from simtag.text.batch import Batch
from simtag.text.tokenizer import Tokenizer


@dataclass
class Resources:
    raw: RawText = field(default_factory=RawText)
    listed: Batch = field(default_factory=lambda: Batch.of([]))  # The entries of word lists.
    related: list[Relative] = field(default_factory=list)
    tag_column: str | None = None

    @property
    def has_raw(self) -> bool:
        return bool(self.raw.files or self.raw.texts or self.raw.usage)

    @cached_property
    def entries(self) -> Batch:
        """The word lists, with their tags in the column "tag", less rows that have only a gloss."""
        entries = corpus.with_tags(self.listed, self.tag_column)
        if GLOSS not in entries.columns:
            return entries
        useful = ~entries.columns["tag"].blank() | entries.columns[GLOSS].blank()
        return entries.select(np.unique(entries.sentence_of(np.flatnonzero(useful))))

    def tokenizer_like(self, annotated: Batch) -> Tokenizer | None:
        """What the annotation teaches or, if it is empty, the first relative."""
        teaching_text = annotated if len(annotated) or not self.related else self.related[0].text
        return Evidence(self.raw, teaching_text).tokenizer if len(teaching_text) else None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Resources:
        """From those of a function's options that are `ResourceOptions` or `ReadingOptions`."""
        given = only(ResourceOptions, options)
        reading = Reading.of(options).for_others()
        usage = None if given["thesaurus"] is None else usage_of(given["thesaurus"])
        if usage and (given["raw"] or given["raw_texts"]) and not options.get("vectors"):
            log.warning(
                "The thesaurus is used, and the raw text is not; build it from all the text."
            )
        column = (options.get("tag_column") or "").lower() or None
        related = given["related"] or ()
        paths = [related] if isinstance(related, str | os.PathLike) else related
        return cls(
            RawText(given["raw"] or (), given["raw_texts"], usage, reading),
            read_word_lists(given["lexicon"] or (), reading),
            [Relative(os.fspath(path), corpus.read(path, reading), column) for path in paths],
            column,
        )


def files_named(options: Mapping[str, Any]) -> list[PathLike]:
    """The files and folders that a command's options name, which its output must not replace."""
    values = (
        options.get(name) for name in (*ResourceOptions.__annotations__, "vectors", "tag_map")
    )
    items = (x for value in values for x in (value if isinstance(value, list | tuple) else [value]))
    return [x for x in items if isinstance(x, str | os.PathLike) and os.path.exists(x)]
