"""Where lines and sentences end: for cutting input into blocks, and for writing them."""

import numpy as np

from logdice.compiled import Array
from simtag.system import limits
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch
from simtag.text.strings import Strings


def whole_lines(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def paragraphs(data: bytes) -> int:
    """The length up to the last blank line."""
    unix = data.rfind(b"\n\n")
    windows = data.rfind(b"\n\r\n", max(unix, 0))
    return windows + 3 if windows >= 0 else unix + 2 if unix >= 0 else 0


def or_any_line(end: int, data: bytes) -> int:
    """For a word a line: with no sentence end in sight, cut an overlong sentence anywhere."""
    return end or (whole_lines(data) if data.count(b"\n") > limits.SENTENCE_TOKENS else 0)


def sentence_offsets(word_lines: Array, break_lines: Array) -> Array:
    """Sentences from the rising positions of words and of breaks."""
    cuts = np.concatenate([[0], np.searchsorted(word_lines, break_lines), [len(word_lines)]])
    return np.asarray(cuts[np.diff(cuts, prepend=-1) > 0])


def at_sentence_starts(batch: Batch, text: Strings | str) -> Strings:
    texts = Strings.repeat(text, len(batch.sizes)) if isinstance(text, str) else text
    return texts.spread(batch.offsets[:-1], len(batch))


def line_ends(batch: Batch, ordinary: str, last: str) -> Strings:
    """What follows each word: `last` at the end of a sentence."""
    choice = np.zeros(len(batch), np.intp)
    choice[batch.offsets[1:] - 1] = 1
    return whole_strings([ordinary, last])[choice]
