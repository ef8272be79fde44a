"""Counting raw text as a model or an annotation cuts and spells its words."""

import os

from simtag.formats import corpus
from simtag.formats.reading import Reading
from simtag.raw.evidence import Evidence, RawText
from simtag.raw.usage import Usage
from simtag.system import archive
from simtag.system.paths import PathLike
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings
from simtag.text.tokenizer import Tokenizer


def _tokenizer_of(model: archive.State) -> Tokenizer:
    return Tokenizer.from_state(model["tokenizer"], Spelling.from_state(model["spelling"]))


def count_like(
    raw: RawText, like: PathLike, reading: Reading, min_count: int = 1, keep_repeats: bool = False
) -> Usage:
    """The counts of the raw text, cut by the model, or as the annotation, in the file `like`."""
    if archive.is_archive(os.fspath(like)):
        tokenizer = archive.load(like, {"model": _tokenizer_of}, Strings.lines)
    else:
        tokenizer = Evidence(raw, corpus.read(like, reading.for_others())).tokenizer
    usage = raw.count(tokenizer, min_count, keep_repeats)
    usage.about["like"] = os.path.basename(like)
    return usage
