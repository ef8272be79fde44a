"""One model of a text, whatever its format: sentences of words, and words of morphemes.

It holds only what a person has annotated. A value that is missing, or that a tool marks as its own
guess, is None. The field readers build it, and `simtag.read` gives it for every format.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Morpheme:
    form: str  # Without the hyphen of an affix, as is its gloss.
    gloss: str | None = None
    tag: str | None = None
    is_stem: bool = True
    joint: str = "-"  # What joins it to the morpheme before: `-`, or `=` at a clitic.
    competing_tags: Sequence[str] = ()  # Where analyses disagree. Then `tag` is None.
    written: str = field(default="", repr=False, compare=False)  # As the file has it: `-ta`.
    anchor: Any = field(default=None, repr=False, compare=False)  # Its reader's way back to it.


@dataclass(slots=True)
class Word:
    form: str
    anchor: Any = field(default=None, repr=False, compare=False)
    tag: str | None = None  # Its own, or else that of its stem.
    gloss: str | None = None  # Its own, or else those of its morphemes, joined.
    morphemes: Sequence[Morpheme] = ()
    lemma: str | None = None
    feats: str | None = None
    upos: str | None = None  # These two are set where a file has CoNLL-U's columns.
    xpos: str | None = None
    competing_tags: Sequence[str] = ()
    space_after: bool = True
    is_punctuation: bool = False  # Where the file's tool sets it apart from words.


@dataclass(slots=True)
class Sentence:
    """In ELAN, an utterance; in FLEx, a phrase; in Toolbox, a record."""

    words: list[Word] = field(default_factory=list)
    text: str = ""
    translations: dict[str, str] = field(default_factory=dict)  # By language code, or under "".
    id: str | None = None
    speaker: str | None = None
    time: float | None = None  # Seconds from the start of the recording.
    end_time: float | None = None
    place: str = ""  # Where the file's own tool shows it, such as "Goats, 12, Asha".
    line: int | None = None
    anchor: Any = field(default=None, repr=False, compare=False)

    @property
    def translation(self) -> str | None:
        """The first of `translations`."""
        return next(iter(self.translations.values()), None)


@dataclass(slots=True)
class Text:
    """One document of a file."""

    sentences: list[Sentence] = field(default_factory=list)
    file: str = ""
    metadata: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str | None:
        return self.metadata.get("title")
